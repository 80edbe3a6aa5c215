# Instruction-tuned T5, 250M parameters.
id: google/flan-t5-base
