defaults:
  - generate
  - dataset: endings
  - evaluator: []
  - _self_

evaluator: {}
