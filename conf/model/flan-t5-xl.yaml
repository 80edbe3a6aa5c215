# Instruction-tuned T5, 2.8B parameters.
id: google/flan-t5-xl
