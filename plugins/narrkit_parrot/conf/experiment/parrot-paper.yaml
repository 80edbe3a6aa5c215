# @package _global_
# The paper's recipe: T5-base in full on NarraSum, for a machine with GPUs.
defaults:
  - override /objective: parrot
  - override /dataset: narrasum

objective:
  evidence_words: 550
  # The paper gives no thresholds. These come nearest to its 47% of pairs kept.
  sentence_precision: 1.0
  span_precision: 1.0
trainer:
  model:
    id: google-t5/t5-base
    max_input: 1024
  learning_rate: 3.0e-5
  batch_size: 512
  warmup_steps: 50
  epochs: 10 # the paper gives none; early stopping ends it
  validation_examples: 2048
