# T5 v1.1, 2.8B parameters; saw no labelled data, so train it first.
id: google/t5-v1_1-xl
