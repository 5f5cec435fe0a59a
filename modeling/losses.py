"""Normalising losses over the batch of all processes."""

import torch
from torch import Tensor, distributed


def batch_means(sums: dict[str, tuple[Tensor, Tensor]], across_processes: bool) -> dict[str, Tensor]:
    """Divide each term's sum by its count. An empty term is zero.

    Gradients are averaged over processes, so dividing by the processes' mean count gives those of one large batch.
    """
    counts = torch.stack([count.float() for _, count in sums.values()])
    processes = distributed.get_world_size() if across_processes and distributed.is_initialized() else 1
    if processes > 1:
        distributed.all_reduce(counts)
    counts = counts.clamp(min=1) / processes
    return {name: total / count for (name, (total, _)), count in zip(sums.items(), counts, strict=True)}
