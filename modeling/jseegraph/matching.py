"""Hungarian matching of known nodes to queries."""

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from eventive.modeling.jseegraph.labels import NULL

FORBIDDEN = -1e3


def span_log_probabilities(first_words: Tensor, last_words: Tensor, spans: Tensor) -> Tensor:
    """Of every span, `[batch, nodes, 2]`, under every query: `[batch, queries, nodes]`."""
    index = spans[:, None].expand(-1, first_words.shape[1], -1, -1)
    return first_words.gather(2, index[..., 0]) + last_words.gather(2, index[..., 1])


@torch.no_grad()
def matching_scores(
    label_logits: Tensor, anchors: Tensor, spans: Tensor, labels: Tensor, queries_per_word: int, prior: float
) -> Tensor:
    """How well each query suits each node: √(p(label) · p(not null)) times the anchor's probability.

    Args:
        label_logits: `[batch, queries, node labels]`.
        anchors: The mean log-probability of the anchor's decisions, `[batch, queries, nodes]`.
        spans, labels: The nodes, `[batch, nodes, 2]` and `[batch, nodes]`.
    Returns:
        `[batch, queries, nodes]`; `FORBIDDEN` where the query's word is outside the span.
    """
    probabilities = label_logits.softmax(-1)
    of_label = probabilities.gather(2, labels[:, None].expand(-1, probabilities.shape[1], -1))
    scores = (of_label * (1 - probabilities[..., NULL, None])).sqrt() * anchors.exp()
    queries = torch.arange(scores.shape[1], device=scores.device)[:, None]
    words, slots = queries // queries_per_word, queries % queries_per_word
    first, last = spans[:, None, :, 0], spans[:, None, :, 1]
    # The floor keeps the prior in charge while the network still gives the right answer next to no probability.
    scores = (scores.nan_to_num(0) + 0.01 * (prior < 1)) * prior ** (slots + (words != last))
    return torch.where((first <= words) & (words <= last), scores, FORBIDDEN)


def candidates(scores: Tensor, spans: Tensor, labels: Tensor) -> Tensor:
    """Each node's span, label and `scores` in one row, `[batch, nodes, 3 + queries]`, for one transfer to the host."""
    return torch.cat([spans.float(), labels[..., None].float(), scores.transpose(1, 2)], -1)


def assign(candidates: Tensor) -> Tensor:
    """The query of each node, `[batch, nodes]`, that maximises the sum of the scores.

    Nodes with one span and label score alike, so they take their queries in order: that is how twins and
    double-tagged triggers come to have a query each. Padding (label null) gets query 0.
    """
    rows = candidates.cpu().numpy()
    nodes, host_scores = rows[..., :3], rows[..., 3:]
    matched = np.zeros(rows.shape[:2], np.int64)
    for row, count in enumerate((nodes[..., 2] != NULL).sum(1).tolist()):
        matched[row, :count] = linear_sum_assignment(host_scores[row, :count], maximize=True)[1]
    keys, windows = tuple(nodes.transpose(2, 0, 1)), np.arange(len(rows))[:, None]
    matched[windows, np.lexsort(keys)] = matched[windows, np.lexsort((matched, *keys))]
    return torch.from_numpy(matched).to(candidates.device)
