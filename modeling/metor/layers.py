"""Embedding tables and dynamic multi-pooling."""

import torch
from torch import Tensor, nn
from transformers import initialization

from eventive.modeling.layers import OwnParameters, range_mask


class Table(OwnParameters):
    """Embeddings that start at a given spread. With `blank`, index 0 stands for nothing and gives zeros."""

    def __init__(self, rows: int, width: int, spread: float = 0.3, blank: bool = False) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(rows, width))
        self.spread, self.blank = spread, blank

    def initialize(self) -> None:
        initialization.normal_(self.weight, std=self.spread)

    def forward(self, indices: Tensor) -> Tensor:
        rows = nn.functional.embedding(indices, self.weight)
        return rows * (indices != 0)[..., None] if self.blank else rows


def pooling_ranges(spans: Tensor, lengths: Tensor, with_spans: bool) -> Tensor:
    """The three pieces of Eq. 4-6, cut after the end of each span, and optionally the spans themselves.

    Args:
        spans: The half-open ranges of trigger and candidate, `[pairs, 2, 2]`.
        lengths: The unpadded length of each pair's input, `[pairs]`.
    Returns:
        Half-open ranges, `[pairs, 3 or 5, 2]`.
    """
    ends = spans[:, 0, 1], spans[:, 1, 1]
    cuts = torch.stack([torch.zeros_like(lengths), torch.minimum(*ends), torch.maximum(*ends), lengths], 1)
    pieces = torch.stack([cuts[:, :-1], cuts[:, 1:]], -1)
    return torch.cat([pieces, spans], 1) if with_spans else pieces


def range_maxima(states: Tensor, rows: Tensor, ranges: Tensor, longest: int) -> Tensor:
    """The maximum over each range, or zeros for an empty one, without a copy of the states for each pair.

    Args:
        states: `[batch, subwords, width]`.
        rows: Each pair's row of `states`, `[pairs]`.
        ranges: `[pairs, ranges, 2]`, none longer than `longest`.
    Returns:
        `[pairs, ranges, width]`.
    """
    return _by_bags(states, rows, ranges) if states.requires_grad else _by_blocks(states, rows, ranges, longest)


def _by_bags(states: Tensor, rows: Tensor, ranges: Tensor) -> Tensor:
    """A range is a bag of positions. The backward pass touches only the maxima, so this is the faster way to train."""
    length = states.shape[1]
    positions = 1 + rows[:, None, None] * length + torch.arange(length, device=states.device)
    bags = positions * range_mask(ranges[..., 0], ranges[..., 1], length)
    table = nn.functional.pad(states.flatten(0, 1), (0, 0, 1, 0))
    return nn.functional.embedding_bag(bags.flatten(0, 1), table, mode="max", padding_idx=0).unflatten(
        0, bags.shape[:2]
    )


def _by_blocks(states: Tensor, rows: Tensor, ranges: Tensor, longest: int) -> Tensor:
    """A range is two blocks of 1, 2, 4, ... positions, whose maxima are tabulated. Faster forward, and it exports."""
    sizes = [2**level for level in range(max(longest - 1, 1).bit_length())]
    flat = states.flatten(0, 1)
    # Blocks that run into padding or into the next row are never looked up.
    blocks = [nn.functional.pad(flat, (0, 0, 0, sizes[-1]))]
    for size in sizes[:-1]:
        blocks.append(torch.maximum(blocks[-1][:-size], blocks[-1][size:]))
    starts, lengths = ranges[..., 0], ranges[..., 1] - ranges[..., 0]
    size_of = torch.tensor(sizes, device=states.device)
    level = (lengths[..., None] > size_of[1:]).sum(-1)
    size = size_of[level]
    # Each level is shorter than the one before by that one's block size.
    first = level * (flat.shape[0] + sizes[-1] + 1) - (size - 1) + rows[:, None] * states.shape[1] + starts
    table = torch.cat(blocks)
    left, right = (nn.functional.embedding(at, table) for at in (first, first + (lengths - size).clamp(min=0)))
    return torch.maximum(left, right).masked_fill(lengths[..., None] == 0, 0)
