# Instruction-tuned T5, 77M parameters.
id: google/flan-t5-small
