# Joined to every command, so that an experiment can say `- override /model: NAME` as a user says model=NAME.
defaults:
  - model: null
  - backend: null
  - retriever: null
