"""The paper's two encoders without pretraining (section 5.1): DMCNN and an attentive BiLSTM. A row is one pair."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from transformers import initialization

from eventive.modeling.kernels import MASKED, Linear, product
from eventive.modeling.layers import OwnParameters, gather_rows, range_mask
from eventive.modeling.metor.layers import Table

_FARTHEST = 64


class WordEncoder(nn.Module):
    """A word's input is its embedding, its distances to trigger and candidate, and the type embeddings."""

    def __init__(self, config: Any, type_width: int) -> None:
        super().__init__()
        self.word_embeddings = Table(config.vocab_size, config.word_size)
        self.distances = Table(2 * (2 * _FARTHEST + 1), config.position_size)
        width = config.word_size + 2 * config.position_size + type_width
        self.network = (Convolution if config.network == "cnn" else AttentiveLSTM)(width, config.hidden_size)
        self.lexical_size = 6 * config.word_size if config.network == "cnn" else 0

    def get_input_embeddings(self) -> nn.Module:
        return self.word_embeddings

    def forward(self, input_ids: Tensor, real: Tensor, spans: Tensor, types: Tensor) -> tuple[Tensor, list[Tensor]]:
        """
        Args:
            input_ids, real: `[pairs, words]`.
            spans: The ranges of trigger and candidate, `[pairs, 2, 2]`.
            types: `[pairs, words, type width]`.
        Returns:
            States `[pairs, words, hidden size]` and, for the CNN, its lexical features: the mean word of each span
            with the words on either side, `[pairs, 6 × word size]`.
        """
        words = self.word_embeddings(input_ids) * real[..., None]
        starts, ends = spans.unbind(-1)
        positions = torch.arange(input_ids.shape[1], device=input_ids.device)[:, None]
        distances = (positions - starts[:, None]).clamp(max=0) + (positions - ends[:, None] + 1).clamp(min=0)
        centres = torch.tensor([_FARTHEST, 3 * _FARTHEST + 1], device=input_ids.device)
        placed = self.distances(distances.clamp(-_FARTHEST, _FARTHEST) + centres).flatten(2)
        states = self.network(torch.cat([words, placed, types], -1) * real[..., None], real)
        if not self.lexical_size:
            return states, []
        bounds = torch.stack([starts - 1, starts, ends, ends + 1], -1)
        inside = range_mask(bounds[..., :-1].flatten(1), bounds[..., 1:].flatten(1), input_ids.shape[1])
        return states, [product(inside / inside.sum(-1, keepdim=True).clamp(min=1), words).flatten(1)]


class Convolution(nn.Module):
    """Filters three words wide."""

    def __init__(self, width: int, filters: int) -> None:
        super().__init__()
        self.filters = Linear(3 * width, filters)

    def forward(self, inputs: Tensor, real: Tensor) -> Tensor:
        padded = nn.functional.pad(inputs, (0, 0, 1, 1))
        return self.filters(torch.cat([padded[:, :-2], inputs, padded[:, 2:]], -1)).relu()


class _LSTM(nn.LSTM, OwnParameters):
    def initialize(self) -> None:
        for parameter in self.parameters():
            initialization.uniform_(parameter, -(self.hidden_size**-0.5), self.hidden_size**-0.5)


class AttentiveLSTM(nn.Module):
    """A BiLSTM, to each of whose states biaffine self-attention adds the states that it attends to."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.rightward = _LSTM(width, hidden // 2, batch_first=True)
        self.leftward = _LSTM(width, hidden // 2, batch_first=True)
        self.biaffine = Linear(hidden, hidden)  # (Ux + b)ᵀy; a term in x alone would cancel in the softmax

    def forward(self, inputs: Tensor, real: Tensor) -> Tensor:
        # Each row is reversed within its own length, so that padding is read last in both directions.
        positions = torch.arange(inputs.shape[1], device=inputs.device)
        mirror = torch.where(real, real.sum(1, keepdim=True) - 1 - positions, positions)
        with torch.autocast(inputs.device.type, enabled=False):
            rightward = self.rightward(inputs)[0]
            leftward = self.leftward(gather_rows(inputs, mirror))[0]
        # The exporter takes the length of an LSTM's output as fixed; that of a gather comes from its indices.
        states = torch.cat([gather_rows(rightward, positions.expand_as(mirror)), gather_rows(leftward, mirror)], -1)
        scores = product(self.biaffine(states), states.transpose(1, 2)) / math.sqrt(self.biaffine.in_features)
        return states + product(torch.where(real[:, None], scores, MASKED).softmax(-1), states)
