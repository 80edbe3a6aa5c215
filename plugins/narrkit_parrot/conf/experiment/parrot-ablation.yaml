# @package _global_
# The paper's Table 4, each source of spans added in turn, and single against parallel reading. Run it with -m.
defaults:
  - parrot-paper
  - _self_

cells:
  none: [trainer.max_steps=0]
  random: [objective.random_spans=true]
  entities: ["objective.roles=[]", "objective.phrases=[]"]
  roles: ["objective.phrases=[]"]
  phrases: []
  single: [objective.reading=single]
