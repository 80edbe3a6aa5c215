# The instruction that the PARROT paper gave ChatGPT and Vicuna.
defaults:
  - prompt
  - _self_

model:
  id: HuggingFaceTB/SmolLM2-1.7B-Instruct
template: |-
  Please generate a brief answer rather than a complete sentence to the following question based on the provided passage as evidence.
  Passage: {passage}
  Question: {question}
