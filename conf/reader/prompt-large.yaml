# The prompt reader with Flan-T5-large in int8.
defaults:
  - prompt
  - _self_

model:
  id: google/flan-t5-large
  precision: int8
