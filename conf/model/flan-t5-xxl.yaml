# Instruction-tuned T5, 11B parameters.
id: google/flan-t5-xxl
precision: bfloat16
