# SmolLM2 for chat, 360M parameters.
id: HuggingFaceTB/SmolLM2-360M-Instruct
