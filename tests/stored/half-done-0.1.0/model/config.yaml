reader:
  component: prompt
  model:
    id: ./checkpoint
    revision: null
    backend:
      component: auto
    precision: float32
    adapter: null
    max_input: null
    prefix: ''
  template: null
  max_tokens: 4
  beams: 1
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
