defaults:
  - _self_
  - generator: edgar

seed: 0
