# SmolLM3 for chat, 3B parameters.
id: HuggingFaceTB/SmolLM3-3B
