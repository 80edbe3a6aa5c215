# Instruction-tuned T5, 780M parameters.
id: google/flan-t5-large
