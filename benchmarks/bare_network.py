"""What the hardware allows: the paper's encoder and query layers in stock torch, with no heads and no text.

It runs on random ids, in length-sorted batches with the shapes of real sentences, in bfloat16 where that is faster.
"""

import time
from collections.abc import Sequence

import torch
from torch import nn
from transformers import AutoModel, PreTrainedConfig

from eventive.modeling.hardware import gains_from_bf16


def bare_rates(config: PreTrainedConfig, sizes: Sequence[tuple[int, int]], device: torch.device) -> tuple[float, float]:
    """Sentences a second in training and in inference. `sizes` holds each sentence's subwords and words."""
    width, bf16 = config.hidden_size, gains_from_bf16(device)
    encoder, to_queries = AutoModel.from_config(config), nn.Linear(width, 2 * width)
    layer = nn.TransformerEncoderLayer(width, 8, 3072, batch_first=True, norm_first=True)
    query_layers = nn.TransformerEncoder(layer, 3, enable_nested_tensor=False)
    network = nn.ModuleList([encoder, to_queries, query_layers]).to(device)
    encoder.embeddings.requires_grad_(False)
    optimizer = torch.optim.AdamW([weight for weight in network.parameters() if weight.requires_grad], fused=True)

    def run(batch: Sequence[tuple[int, int]]) -> torch.Tensor:
        subwords, words = map(max, zip(*batch, strict=True))
        states = encoder(torch.randint(5, 100, (len(batch), subwords), device=device)).last_hidden_state
        return query_layers(to_queries(states[:, :words]).tanh().reshape(len(batch), -1, width)).float().mean()

    def learn(batch: Sequence[tuple[int, int]]) -> torch.Tensor:
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
            loss = run(batch)
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return loss

    ordered, rates = sorted(sizes), []
    for step, size in ((learn, 16), (run, 32)):
        if step is run:
            network.eval().requires_grad_(False).to(torch.bfloat16 if bf16 else torch.float32)
        step(ordered[:size]).item()
        start = time.perf_counter()
        results = [step(ordered[first : first + size]) for first in range(0, len(ordered), size)]
        results[-1].item()  # waits for a GPU
        rates.append(len(ordered) / (time.perf_counter() - start))
    return rates[0], rates[1]
