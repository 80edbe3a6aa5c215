defaults:
  - _self_
  - generator: prompt
  - optional defaults: generate # a plugin's own defaults

seed: 0
