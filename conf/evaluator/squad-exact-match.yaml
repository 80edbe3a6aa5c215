# @package evaluator.exact-match
# Exact match as SQuAD's official script counts it.
defaults:
  - exact-match
  - _self_

normalization: squad
