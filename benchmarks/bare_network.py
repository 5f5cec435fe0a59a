"""What the hardware allows: the paper's encoder and query layers in stock torch, with no heads and no text.

It runs on random ids, in length-sorted batches with the shapes of real sentences, in bfloat16 where that is faster.
On a GPU each training step is a CUDA graph. Warming up and capturing are not timed.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedConfig

from eventive.modeling.hardware import gains_from_bf16

_TIMED_BATCHES = 24


def bare_rates(config: PreTrainedConfig, sizes: Sequence[tuple[int, int]], device: torch.device) -> tuple[float, float]:
    """Sentences a second in training and in inference. `sizes` holds each sentence's subwords and words."""
    width, bf16, gpu = config.hidden_size, gains_from_bf16(device), device.type == "cuda"
    with device:
        encoder, to_queries = AutoModel.from_config(config), nn.Linear(width, 2 * width)
        layer = nn.TransformerEncoderLayer(width, 8, 3072, batch_first=True, norm_first=True)
    query_layers = nn.TransformerEncoder(layer, 3, enable_nested_tensor=False)
    network = nn.ModuleList([encoder, to_queries, query_layers])
    encoder.embeddings.requires_grad_(False)
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, 1e-6, fused=True, capturable=gpu)

    def run(ids: Tensor, words: int) -> Tensor:
        states = encoder(ids).last_hidden_state[:, :words]
        return query_layers(to_queries(states).tanh().reshape(len(ids), -1, width)).float().mean()

    def learn(ids: Tensor, words: int) -> None:
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
            loss = run(ids, words)
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()

    def rate(work: Callable[[Tensor, int], object], size: int, graphed: bool = False) -> float:
        ordered = np.array(sorted(sizes))
        batches = np.array_split(ordered, -(-len(ordered) // size))
        count = min(len(batches), _TIMED_BATCHES)
        batches = [batches[(2 * number + 1) * len(batches) // (2 * count)] for number in range(count)]
        steps: Any = [
            partial(work, torch.randint(5, 100, (len(batch), batch[:, 0].max()), device=device), batch[:, 1].max())
            for batch in batches
        ]
        timed = _as_graphs(steps) if graphed else steps
        for _ in range(2):  # the first round warms up
            start = time.perf_counter()
            for step in timed:
                step()
            if gpu:
                torch.cuda.synchronize()
        return sum(map(len, batches)) / (time.perf_counter() - start)

    training = rate(learn, 16, graphed=gpu)
    network.eval().requires_grad_(False).to(torch.bfloat16 if bf16 else torch.float32)
    return training, rate(run, 256 if gpu else 32)


def _as_graphs(steps: Sequence[Callable[[], object]]) -> list[Callable[[], None]]:
    stream, pool, replays = torch.cuda.Stream(), torch.cuda.graph_pool_handle(), []
    for step in steps:
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            step()
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), pool, stream):
            step()
        replays.append(graph.replay)
    return replays
