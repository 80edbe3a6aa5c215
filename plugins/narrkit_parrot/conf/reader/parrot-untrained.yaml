# PARROT's reader on stock T5-base, without the adapter: what pre-training is measured against.
defaults:
  - parrot
  - _self_

model:
  adapter: null
