generator:
  component: ImportedStories
  file: people
dataset:
  component: rocstories
evaluator:
  rouge:
    component: rouge
    measure: f1
    stem: true
    references: max
    tokenizer: unicode
  length:
    component: length
seed: 0
data:
  path: roc.csv
  split: all
  limit: null
  sample: null
