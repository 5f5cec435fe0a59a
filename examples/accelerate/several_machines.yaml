# Launch on every machine, adding its own --machine_rank and the first machine's --main_process_ip.
# The data and the output folder must be on a disk that the machines share.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
mixed_precision: bf16
gpu_ids: all
num_machines: 2
num_processes: 8 # on all machines together
machine_rank: 0
main_process_ip: 127.0.0.1
main_process_port: 29500
rdzv_backend: static
same_network: true
