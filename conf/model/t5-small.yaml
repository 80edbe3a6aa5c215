# T5, 60M parameters; saw SQuAD in pre-training.
id: google-t5/t5-small
