generator:
  component: edgar
  model:
    id: HuggingFaceTB/SmolLM3-3B
    revision: null
    backend:
      component: auto
    precision: int4
    adapter: null
    max_input: null
    prefix: ''
    device: null
  inferrer:
    component: prompted
    model:
      id: HuggingFaceTB/SmolLM2-360M-Instruct
      revision: null
      backend:
        component: auto
      precision: auto
      adapter: null
      max_input: null
      prefix: ''
      device: null
  reader:
    component: extractive
    model:
      id: deepset/roberta-base-squad2
      revision: null
      backend:
        component: auto
      precision: auto
      adapter: null
      max_input: null
      prefix: ''
      device: null
    max_tokens: 64
  answerer:
    component: instructed
    answers: 6
    max_tokens: 26
    temperature: 0.7
    horizon_ngram: 0
  ranker:
    component: cross-encoder
    model:
      id: cross-encoder/nli-deberta-v3-base
      revision: null
      backend:
        component: auto
      precision: float32
      adapter: ranker-deberta-v3-base
      max_input: null
      prefix: ''
      device: null
  steps: 3
  inferences: 1
  window: 5
  wording: repaired
  tries: 6
  screen:
    component: words
  ask_directly: true
  plan: true
  drafts: 4
  temperature: 0.6
seed: 0
