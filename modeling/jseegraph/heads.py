"""JSEEGraph's scorers: queries, anchors and edges."""

import math

import torch
from torch import Tensor, nn
from transformers import initialization

from eventive.modeling.jseegraph.configuration import JSEEGraphConfig
from eventive.modeling.kernels import MASKED, Dropout, Linear, linear, product
from eventive.modeling.layers import (
    DISTANCE_BUCKETS,
    Biaffine,
    OwnParameters,
    distance_buckets,
    gather_rows,
    range_mask,
)


def _projection(inputs: int, outputs: int, dropout: float) -> nn.Module:
    return nn.Sequential(Linear(inputs, outputs), nn.ELU(), Dropout(dropout))


class Queries(OwnParameters):
    """Several queries from each word, each able to become one node (section 4.1)."""

    def __init__(self, width: int, count: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(count, width, width))
        self.bias = nn.Parameter(torch.empty(count, width))

    def initialize(self) -> None:
        bound = 1 / math.sqrt(self.weight.shape[-1])
        initialization.uniform_(self.weight, -bound, bound)
        initialization.zeros_(self.bias)

    def forward(self, words: Tensor) -> Tensor:
        """`[batch, words, width]` to `[batch, queries, width]`, a word's queries side by side."""
        queries = linear(words, self.weight, self.bias.flatten()).tanh()
        return queries.reshape(words.shape[0], -1, words.shape[-1])


class Anchors(OwnParameters):
    """Where each query's node lies in the text (Eq. 3).

    Both kinds of anchor give a score for each first word and each last word, whose sum is the log-probability of that
    span. For independent memberships these are partial sums of the logits, so that the negated sum is the paper's
    binary cross-entropy.
    """

    def __init__(self, config: JSEEGraphConfig, width: int) -> None:
        super().__init__()
        assert config.anchor_size is not None and config.anchor_dropout is not None
        self.pointers = config.anchors == "pointers"
        outputs = 2 if self.pointers else 1
        self.query = _projection(width, config.anchor_size, config.anchor_dropout)
        self.word = _projection(width, config.anchor_size, config.anchor_dropout)
        self.biaffine = Biaffine(config.anchor_size, outputs)
        self.distance = Linear(config.anchor_size, DISTANCE_BUCKETS) if config.relative_positions else None

    def forward(self, queries: Tensor, words: Tensor, real: Tensor, query_words: Tensor) -> tuple[Tensor, Tensor]:
        """Scores of first and of last words, each `[batch, queries, words]`. A span holds its query's word."""
        offsets = torch.arange(words.shape[1], device=words.device) - query_words[:, None]  # [queries, words]
        queries = self.query(queries)
        logits = self.biaffine(queries, self.word(words)).float()
        if self.distance is not None:
            buckets = distance_buckets(offsets).expand(words.shape[0], -1, -1)
            nearness = self.distance(queries).float().gather(2, buckets) - offsets.abs().float().log1p()
            logits = logits + nearness[..., None]
        may_start, may_end = offsets <= 0, (offsets >= 0) & real[:, None]
        if self.pointers:
            return (
                torch.where(may_start, logits[..., 0], MASKED).log_softmax(-1),
                torch.where(may_end, logits[..., 1], MASKED).log_softmax(-1),
            )
        logits = logits[..., 0] * real[:, None]
        no_word = (nn.functional.logsigmoid(-logits) * real[:, None]).sum(-1, keepdim=True)
        totals = logits.cumsum(-1)
        return torch.where(may_start, no_word + logits - totals, MASKED), torch.where(may_end, totals, MASKED)


class PairScorer(nn.Module):
    """Edge scores from both nodes, the words between them, their distance and how many nodes intervene."""

    def __init__(self, width: int, size: int, labels: int, dropout: float) -> None:
        super().__init__()
        self.ends = Linear(width, 2 * size)
        self.between = Linear(width, size, bias=False)
        self.distance = nn.Embedding(DISTANCE_BUCKETS, size)
        self.layout = Linear(14, size, bias=False)
        self.hidden = nn.Sequential(nn.GELU(), Dropout(dropout))
        self.presence = Linear(size, 2, bias=False)
        self.label = Linear(size, labels, bias=False)
        self.root_label = Linear(width, labels, bias=False)

    def forward(self, nodes: Tensor, words: Tensor, spans: Tensor, density: Tensor) -> tuple[Tensor, Tensor]:
        """Presence and label logits, shaped as `Edges` gives them, with the root in row and column 0."""
        first, last = spans[..., 0], spans[..., 1]
        gap_start = torch.minimum(last[:, :, None], last[:, None]) + 1  # [batch, nodes, nodes]
        gap_end = torch.maximum(first[:, :, None], first[:, None])
        ahead = first[:, None] > last[:, :, None]
        behind = last[:, None] < first[:, :, None]
        gap = (gap_end - gap_start).clamp(min=0)

        inside = range_mask(gap_start, gap_end, words.shape[1]).flatten(1, 2).float()  # [batch, pairs, words]
        between = product(inside / gap.clamp(min=1).flatten(1)[..., None], self.between(words))
        intervening = product(inside, density).unflatten(1, (gap.shape[1], -1)).float()
        counts = torch.cat([intervening.log1p(), intervening.clamp(max=1)], -1)
        starts, ends = first[:, None] - first[:, :, None], last[:, None] - last[:, :, None]
        sides = torch.stack([starts < 0, starts == 0, starts > 0, ends < 0, ends == 0, ends > 0], -1)
        layout = torch.cat([sides.float(), counts * ahead[..., None], counts * behind[..., None]], -1)

        sources, targets = self.ends(nodes).chunk(2, -1)
        hidden = between.unflatten(1, (gap.shape[1], -1)) + sources[:, :, None] + targets[:, None]
        hidden = hidden + self.layout(layout.to(hidden.dtype))
        hidden = hidden + self.distance(distance_buckets((gap + 1) * (ahead.long() - behind.long()))).to(hidden.dtype)
        hidden = self.hidden(hidden)
        labels = torch.cat([self.root_label(nodes)[:, None], self.label(hidden)], 1)
        pad = nn.functional.pad
        return pad(self.presence(hidden), (0, 0, 1, 0, 1, 0)), pad(labels, (0, 0, 1, 0))


class Edges(OwnParameters):
    """Biaffine edge presence and labels between the root and the nodes (Eq. 4-6).

    Twin events, with one trigger and type, look alike. So presence has two outputs: whether any twin of the source
    links to any twin of the target, and whether this very pair does. Telling twins apart then never costs an argument.
    """

    def __init__(self, config: JSEEGraphConfig, width: int, labels: int) -> None:
        super().__init__()
        size = config.edge_size
        assert size is not None and config.presence_dropout is not None and config.edge_label_dropout is not None
        self.root = nn.Parameter(torch.empty(width))
        self.presence_ends = _projection(width, 2 * size, config.presence_dropout)
        self.presence = Biaffine(size, 2)
        self.label_ends = _projection(width, 2 * size, config.edge_label_dropout)
        self.label = Biaffine(size, labels)
        self.pairs = PairScorer(width, config.pair_size, labels, config.presence_dropout) if config.pair_size else None
        self.span = _projection(3 * width, width, config.presence_dropout) if config.pair_size else None

    def initialize(self) -> None:
        initialization.normal_(self.root)

    def forward(self, nodes: Tensor, words: Tensor, spans: Tensor, density: Tensor) -> tuple[Tensor, Tensor]:
        """
        Args:
            nodes: The nodes' query states, `[batch, nodes, width]`.
            spans: Their first and last words, `[batch, nodes, 2]`.
            density: The expected triggers and entities on each word, `[batch, words, 2]`.
        Returns:
            Logits of presence, `[batch, 1 + nodes, 1 + nodes, 2]`, and of labels, `[..., edge labels]`.
        """
        if self.span is not None:
            first, last = spans[..., 0], spans[..., 1]
            inside = range_mask(first, last + 1, words.shape[1]).float()
            mean = product(inside / inside.sum(-1, keepdim=True), words)
            nodes = nodes + self.span(torch.cat([gather_rows(words, first), gather_rows(words, last), mean], -1))
        rooted = torch.cat([self.root.to(nodes.dtype).expand(nodes.shape[0], 1, -1), nodes], 1)
        presence = self.presence(*self.presence_ends(rooted).chunk(2, -1))
        labels = self.label(*self.label_ends(rooted).chunk(2, -1))
        if self.pairs is not None:
            more_presence, more_labels = self.pairs(nodes, words, spans, density)
            presence, labels = presence + more_presence, labels + more_labels
        return presence.float(), labels.float()
