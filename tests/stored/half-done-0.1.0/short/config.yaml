reader:
  component: tfidf
dataset:
  component: table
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
  path: quiz.csv
  split: null
  limit: null
  sample: null
