# RoBERTa trained on SQuAD 2.0, for reader=extractive.
id: deepset/roberta-base-squad2
