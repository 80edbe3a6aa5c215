# GPT-2, 124M parameters.
id: openai-community/gpt2
