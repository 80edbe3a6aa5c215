# T5 v1.1, 11B parameters; saw no labelled data, so train it first.
id: google/t5-v1_1-xxl
precision: bfloat16
