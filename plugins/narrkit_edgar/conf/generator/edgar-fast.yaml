# edgar-chain with a smaller answerer, for a quick look.
defaults:
  - edgar
  - _self_

model:
  id: HuggingFaceTB/SmolLM2-360M-Instruct
plan: false
