defaults:
  - ask
  - dataset: table
  - evaluator: [rouge, exact-match]
