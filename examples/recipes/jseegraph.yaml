# JSEEGraph as published. The preset sets the network; the training values are its Table 7, spelled out to edit.
preset: paper
per_device_train_batch_size: 16
num_train_epochs: 110
learning_rate: 4.0e-6
weight_decay: 0.1
head_learning_rate: 1.0e-4
head_weight_decay: 1.2e-6
adam_beta2: 0.98
warmup_steps: 1000
