defaults:
  - _self_
  - reader: prompt
  - qa: vote

seed: 0
