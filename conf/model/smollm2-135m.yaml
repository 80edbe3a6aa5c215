# SmolLM2 for chat, 135M parameters.
id: HuggingFaceTB/SmolLM2-135M-Instruct
