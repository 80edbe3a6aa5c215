# A vote of four passages found by their words: no index to build, and under half the time.
defaults:
  - vote
  - _self_
  - override /retriever@retriever: lexical

passages: 4
