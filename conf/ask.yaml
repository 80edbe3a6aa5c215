defaults:
  - _self_
  - reader: prompt
  - qa: best-passage

seed: 0
