generator:
  component: Prefacing
  event: Rain fell.
seed: 0
