"""Layers that are not particular to one head."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from transformers import initialization

from eventive.modeling.kernels import MASKED, Dropout, Linear, attention, linear, product

DISTANCE_BUCKETS = 33


def distance_buckets(distances: Tensor) -> Tensor:
    """Signed distances as indices below `DISTANCE_BUCKETS`: exact up to 8, then two buckets a doubling."""
    size = distances.abs()
    far = (2 * torch.log2(size.clamp(min=8).float() + 0.25)).long() + 2
    return torch.minimum(size, far).clamp(max=16) * distances.sign() + 16


def range_mask(starts: Tensor, ends: Tensor, length: int) -> Tensor:
    """Which of `length` positions lie in each half-open range: `[...]` to `[..., length]`."""
    positions = torch.arange(length, device=starts.device)
    return (positions >= starts[..., None]) & (positions < ends[..., None])


def gather_rows(states: Tensor, indices: Tensor) -> Tensor:
    """`states[b, indices[b, n]]`: `[batch, length, width]` and `[batch, n]` to `[batch, n, width]`."""
    return states.gather(1, indices[..., None].expand(-1, -1, states.shape[-1]))


class OwnParameters(nn.Module):
    """A module with bare parameters, which start at zero unless it says otherwise."""

    def initialize(self) -> None:
        for parameter in self.parameters(recurse=False):
            initialization.zeros_(parameter)


class LayerMix(OwnParameters):
    """A learned, softmax-weighted sum of the encoder's layers (JSEEGraph, section 4.1)."""

    def __init__(self, layers: int, width: int, dropout: float) -> None:
        super().__init__()
        self.scores = nn.Parameter(torch.empty(layers))
        self.norm = nn.LayerNorm(width)
        self.dropout = dropout

    def forward(self, layers: tuple[Tensor, ...]) -> Tensor:
        """Each layer and the result are `[batch, subwords, width]`."""
        scores = self.scores.expand(layers[0].shape[0], -1)
        if self.training and self.dropout:
            scores = scores.masked_fill(torch.rand_like(scores) < self.dropout, MASKED)
        weights = scores.softmax(-1).to(layers[0].dtype)[:, :, None, None].unbind(1)
        # The weights sum to one, so the norm's scale and shift can be applied once, to the sum.
        mixed: Any = 0
        for weight, layer in zip(weights, layers, strict=True):
            mixed = mixed + weight * nn.functional.layer_norm(layer, self.norm.normalized_shape)
        return torch.addcmul(self.norm.bias.to(mixed.dtype), mixed, self.norm.weight.to(mixed.dtype))


class SubwordAttention(nn.Module):
    """A word is the attention-weighted sum of its subwords (JSEEGraph, section 4.1)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = Linear(width, 1, bias=False)
        self.norm = nn.LayerNorm(width)

    def forward(self, subwords: Tensor, word_pieces: Tensor) -> Tensor:
        """`[batch, subwords, width]` and the ranges `[batch, words, 2]` to `[batch, words, width]`."""
        inside = range_mask(word_pieces[..., 0], word_pieces[..., 1], subwords.shape[1])
        scores = product(self.score.weight, subwords.transpose(1, 2)) / math.sqrt(subwords.shape[-1])
        return self.norm(product(torch.where(inside, scores, MASKED).softmax(-1), subwords))


class Packing:
    """Moves states between a padded batch, `[batch, length, width]`, and its real positions, `[positions, width]`."""

    def __init__(self, real: Tensor) -> None:
        self.shape = real.shape
        self.positions = real.flatten().nonzero()[:, 0]
        self.rows = (real.flatten().cumsum(0) - 1).clamp(min=0)  # padding, which nothing reads, repeats a real row

    def pack(self, states: Tensor) -> Tensor:
        return states.flatten(0, 1).index_select(0, self.positions)

    def unpack(self, rows: Tensor) -> Tensor:
        return rows.index_select(0, self.rows).unflatten(0, self.shape)


class TransformerLayer(nn.Module):
    """Pre-norm self-attention and feed-forward."""

    def __init__(self, width: int, heads: int, inner: int, dropout: float, attention_dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.attention_norm = nn.LayerNorm(width)
        self.attention_input = Linear(width, 3 * width)
        self.attention_dropout = attention_dropout
        self.attention_output = Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), Linear(width, inner), nn.ReLU(), Dropout(dropout), Linear(inner, width)
        )
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, bias: Tensor, packing: Packing | None) -> Tensor:
        """`states` is `[batch, length, width]`, or packed; `bias` broadcasts to `[batch, heads, length, length]`."""
        projected = self.attention_input(self.attention_norm(states))
        projected = packing.unpack(projected) if packing else projected
        query, key, value = (part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in projected.chunk(3, -1))
        attended = attention(query, key, value, bias, self.attention_dropout if self.training else 0.0)
        attended = attended.transpose(1, 2).flatten(2)
        states = states + self.dropout(self.attention_output(packing.pack(attended) if packing else attended))
        return states + self.dropout(self.feed_forward(states))


class Transformer(OwnParameters):
    """A stack of layers, optionally with a learned bias for the distance between two positions."""

    def __init__(
        self, layers: int, width: int, heads: int, inner: int, dropout: float, attention_dropout: float, relative: bool
    ) -> None:
        super().__init__()
        heads = math.gcd(heads, width)
        self.layers = nn.ModuleList(
            TransformerLayer(width, heads, inner, dropout, attention_dropout) for _ in range(layers)
        )
        self.distance_bias = nn.Parameter(torch.empty(DISTANCE_BUCKETS, heads)) if relative and layers else None

    def initialize(self) -> None:
        if self.distance_bias is not None:
            # Heads start out local to different degrees, half looking left and half right: small corpora learn that
            # far too slowly from zero.
            offsets = torch.arange(DISTANCE_BUCKETS)[:, None] - DISTANCE_BUCKETS // 2
            heads = torch.arange(self.distance_bias.shape[1])
            initialization.copy_(self.distance_bias, -(offsets - (heads % 2 * 2 - 1)).abs() * 2.0 / 3 ** (heads // 2))

    def forward(self, states: Tensor, real: Tensor, positions: Tensor) -> Tensor:
        """`states` is `[batch, length, width]`, `real` `[batch, length]` and `positions` `[length]`."""
        bias = torch.where(real, 0.0, MASKED)[:, None, None, :]
        if self.distance_bias is not None:
            buckets = distance_buckets(positions[None] - positions[:, None])
            bias = bias + nn.functional.embedding(buckets, self.distance_bias).permute(2, 0, 1)
        # Batches of like subwords still differ in words, by a fifth. One layer would not repay the moves, and a GPU
        # would have to wait for the count.
        packing = Packing(real) if len(self.layers) > 1 and states.is_cpu else None
        states = packing.pack(states) if packing else states
        for layer in self.layers:
            states = layer(states, bias, packing)
        return packing.unpack(states) if packing else states


class Biaffine(OwnParameters):
    """`xᵀUy + W(x ⊕ y) + b` for every pair and output (JSEEGraph, Eq. 2)."""

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.bilinear = nn.Parameter(torch.empty(outputs, width, width))
        self.left = Linear(width, outputs)
        self.right = Linear(width, outputs, bias=False)

    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        """`[batch, m, width]` and `[batch, n, width]` to `[batch, m, n, outputs]`."""
        outputs, width, _ = self.bilinear.shape
        halves = linear(right, self.bilinear).reshape(right.shape[0], -1, width)
        scores = product(left, halves.transpose(1, 2)).unflatten(-1, (-1, outputs))
        return scores + self.left(left)[:, :, None] + self.right(right)[:, None]
