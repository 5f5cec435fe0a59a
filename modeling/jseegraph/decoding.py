"""From scores to the nodes and edges that are worth sending to the host. Everything here is batched."""

from dataclasses import dataclass

import torch
from torch import Tensor
from transformers.utils import ModelOutput

from eventive.modeling.jseegraph.labels import NULL, TRIGGER, GraphLabels


@dataclass
class JSEEGraphOutput(ModelOutput):
    """With labels, the loss and its terms; without, the candidate graphs of all windows as flat lists.

    Attributes:
        nodes: Window, place among the window's nodes, first word, last word, label and event type, `[nodes, 6]`.
        node_scores: The node's probability, then those of its attribute values, `[nodes, 1 + values]`.
        edges: Window, source place, target place and label, `[edges, 4]`.
        edge_scores: The probability of the edge, given its nodes, and that it joins these very twins, `[edges, 2]`.
    """

    loss: Tensor | None = None
    losses: dict[str, Tensor] | None = None
    nodes: Tensor | None = None
    node_scores: Tensor | None = None
    edges: Tensor | None = None
    edge_scores: Tensor | None = None


def read_queries(
    label_logits: Tensor, first_words: Tensor, last_words: Tensor, real: Tensor, labels: GraphLabels
) -> tuple[Tensor, Tensor, Tensor]:
    """Each query's best label, `[batch, queries]`, best span, `[batch, queries, 2]`, and score, `[batch, queries]`.

    Queries on padding, where `real`, `[batch, words]`, is false, score below zero.
    """
    probabilities = label_logits.softmax(-1)
    of_type = probabilities @ torch.as_tensor(labels.same_type, dtype=torch.float32, device=probabilities.device)
    # The best type first, and within it the best subtype.
    best = (of_type + 1e-3 * probabilities)[..., NULL + 1 :].argmax(-1) + 1
    (first_score, first), (last_score, last) = first_words.max(-1), last_words.max(-1)
    if labels.config.joint_scores:
        scores = of_type.gather(2, best[..., None]).squeeze(-1) * (first_score + last_score).exp()
    else:
        scores = 1 - probabilities[..., NULL]
    scores = torch.where(real.repeat_interleave(labels.config.queries, 1), scores.clamp(max=1), -1.0)
    return best, torch.stack([first, last], -1), scores


def read_edges(
    presence_logits: Tensor, label_logits: Tensor, node_labels: Tensor, labels: GraphLabels, floor: float
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Constrained decoding (section 4.4): a trigger has one type, and an edge a set of labels that the schema allows.

    Args:
        presence_logits, label_logits: `[batch, 1 + nodes, 1 + nodes, ...]`, the root first.
        node_labels: `[batch, nodes]`, null for padding.
    Returns:
        Each node's event type and its probability (1 for an entity), `[batch, nodes]`; then `edges` and `edge_scores`.
    """
    triggers, real = node_labels == TRIGGER, node_labels != NULL
    type_logits, event_types = label_logits[:, 0, 1:, : max(len(labels.event_types), 1)].max(-1)
    type_scores = torch.where(triggers, type_logits.sigmoid(), 1.0)
    presence = presence_logits[:, 1:, 1:].sigmoid()
    distinct = ~torch.eye(real.shape[1], dtype=torch.bool, device=real.device)
    row, source, target = (real[:, :, None] & real[:, None] & distinct & (presence[..., 0] >= floor)).nonzero().T

    table = torch.as_tensor(labels.allowed, device=real.device)
    allowed = table[((event_types + 1) * triggers)[row, source], triggers[row, target].long()]  # [pairs, edge labels]
    probabilities = torch.where(allowed, label_logits[row, source + 1, target + 1].sigmoid(), -1.0)
    best = probabilities == probabilities.amax(-1, keepdim=True)
    pair, label = (allowed & (best | (probabilities >= (floor if labels.config.joint_scores else 0.5)))).nonzero().T
    edge_scores = presence[row, source, target][pair]
    if labels.config.joint_scores:
        edge_scores[:, 0] *= probabilities[pair, label]
    else:
        type_scores = torch.ones_like(type_scores)
    return event_types, type_scores, torch.stack([row[pair], source[pair], target[pair], label], -1), edge_scores
