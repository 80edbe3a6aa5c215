# EDGAR with no plan: each sentence answers a question about the next.
defaults:
  - edgar
  - _self_

plan: false
