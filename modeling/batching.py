"""Grouping examples of like length, and padding them."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch


def pad(arrays: Sequence[np.ndarray], fill: int = 0, least: int = 1) -> torch.Tensor:
    """Stack arrays that differ in their first axis: each `[n, ...]` to `[batch, max(n, least), ...]`."""
    padded = np.full((len(arrays), max(least, *map(len, arrays)), *arrays[0].shape[1:]), fill, arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return torch.from_numpy(padded)


def batches_by_length(lengths: Sequence[int], budget: int, most: int | None = None) -> Iterator[list[int]]:
    """Indices, longest first, in batches of at most `budget` padded positions and `most` examples."""
    order = np.argsort(-np.asarray(lengths), kind="stable").tolist()
    start = 0
    while start < len(order):
        size = max(1, min(budget // lengths[order[start]], most or budget))
        yield order[start : start + size]
        start += size
