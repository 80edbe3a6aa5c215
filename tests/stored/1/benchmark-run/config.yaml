reader:
  component: tfidf
dataset:
  component: fairytaleqa
evaluator:
  rouge:
    component: rouge
    measure: f1
    stem: true
    references: max
  exact-match:
    component: exact-match
seed: 0
data:
  path: tales
  split: test
  limit: null
  sample: null
