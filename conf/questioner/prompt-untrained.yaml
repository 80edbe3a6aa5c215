# The prompt questioner on stock Flan-T5-base, without the adapter that was trained on FairytaleQA.
defaults:
  - prompt
  - _self_

model:
  adapter: null
