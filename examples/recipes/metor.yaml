# METOR as published (section 5.1). The preset picks the rate and the cycle by encoder: 5e-5 and 3 for a transformer,
# 1e-3 and 3 for cnn, 1e-3 and 4 for rnn.
preset: paper
per_device_train_batch_size: 80
num_train_epochs: 10
temperature: 0.1
margin: 0.1
alpha: 0.7
