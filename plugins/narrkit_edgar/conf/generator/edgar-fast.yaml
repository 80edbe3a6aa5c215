# EDGAR with a smaller answerer and half the questions, for a quick look.
defaults:
  - edgar
  - _self_

model:
  id: HuggingFaceTB/SmolLM2-360M-Instruct
inferences: 2
answerer:
  answers: 3
