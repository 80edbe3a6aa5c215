# A copy of the model on each GPU. Give their number with `accelerate launch --num_processes N`.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_processes: 2
