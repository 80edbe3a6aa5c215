defaults:
  - generate
  - dataset: endings
  - evaluator: []
  - optional defaults@_global_: eval-generator # a plugin's own defaults
