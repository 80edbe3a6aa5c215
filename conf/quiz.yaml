defaults:
  - _self_
  - questioner: prompt
  - reader: prompt

seed: 0
