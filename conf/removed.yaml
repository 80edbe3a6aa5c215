# What earlier releases had and this one lacks, so that the configs that they saved still load.
# A plugin's config folder may have a file like this one.

# KIND/NAME: the component that takes its place. null leaves an evaluator out.
components:
  evaluator/model-entropy: null
  qa/best-passage: vote

# KIND/NAME: each removed setting, with the value that did what the component does now.
settings:
  chooser/agreement: {non_person: 1.0, merge_names: false, screen: false, nearness: 0}
  qa/vote: {stop_early: false}
  qa/thorough: {stop_early: false}
  retriever/lexical: {stem_letters: null}
