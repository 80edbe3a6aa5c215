defaults:
  - _self_
  - questioner: prompt
  - dataset: table
  - evaluator: [rouge, round-trip]

seed: 0
