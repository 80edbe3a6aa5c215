# T5, 11B parameters; saw SQuAD in pre-training.
id: google-t5/t5-11b
precision: bfloat16
