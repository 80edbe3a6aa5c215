# @package _global_
# The paper's Figure 6: its recipe at five sizes, with LoRA above T5-large. Run it with -m.
defaults:
  - parrot-paper
  - _self_

trainer:
  gradient_checkpointing: true
cells:
  t5-base: [model=t5-base]
  t5-large: [model=t5-large]
  t5-3b: [model=t5-3b, adapter=lora]
  t5-11b: [model=t5-11b, adapter=lora, trainer.micro_batch_size=1]
  ul2: [model=ul2, adapter=lora, trainer.micro_batch_size=1]
