defaults:
  - generate
  - dataset: endings
  - evaluator: [repetition, contradiction, cast, ending-lift]
