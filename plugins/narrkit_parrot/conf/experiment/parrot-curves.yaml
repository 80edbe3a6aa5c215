# @package _global_
# Single against parallel reading as the examples grow, on T5-small with LoRA, which a CPU can train. Run it with -m.
defaults:
  - override /objective: parrot

objective:
  evidence_words: 120
  event_overlap: 0.15
trainer:
  model:
    id: google-t5/t5-small
    adapter: lora
  learning_rate: 1.0e-3
  batch_size: 8
  micro_batch_size: 1
  dropout: 0
  patience: null
  validation_examples: 0
cells:
  parallel: [objective.reading=parallel, "eval.evaluator=[rouge,length]"]
  single: [objective.reading=single, "eval.evaluator=[rouge,length]"]
hydra:
  sweeper:
    params:
      trainer.max_examples: 500,2000,8000,null
