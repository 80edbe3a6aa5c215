defaults:
  - _self_
  - objective: null
  - dataset: null # the objective's own, unless one is chosen
  - trainer: default
  - experiment: null

seed: 0
