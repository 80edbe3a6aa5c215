generator:
  component: Prefacing
  event: A fox came.
seed: 0
