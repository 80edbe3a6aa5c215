# SmolLM2 for chat, 1.7B parameters.
id: HuggingFaceTB/SmolLM2-1.7B-Instruct
