# T5, 2.9B parameters; saw SQuAD in pre-training.
id: google-t5/t5-3b
