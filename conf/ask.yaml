defaults:
  - _self_
  - reader: prompt

seed: 0
