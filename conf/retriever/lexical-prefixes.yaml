# The search of narrkit 0.1, which matches words by their first five letters.
defaults:
  - lexical
  - _self_

stem_letters: 5
