defaults:
  - _self_
  - judge: pairwise

seed: 0
