# UL2, 19B parameters. Its prefix chooses the mode that fills in short spans.
id: google/ul2
precision: bfloat16
prefix: "[NLU] "
