# For another number of GPUs, add --num_processes N to `accelerate launch`.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
mixed_precision: bf16
gpu_ids: all
num_machines: 1
num_processes: 2
