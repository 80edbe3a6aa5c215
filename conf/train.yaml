defaults:
  - _self_
  - objective: null
  - dataset: null # the objective's own, unless one is chosen
  - trainer: default

seed: 0
