"""JSEEGraph's losses. Each gives its sum and the number of things summed."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from eventive.modeling.jseegraph.labels import NULL


def _masked_bce(logits: Tensor, targets: Tensor, mask: Tensor) -> Tensor:
    return (binary_cross_entropy_with_logits(logits, targets.float(), reduction="none") * mask).sum()


def node_label_loss(
    logits: Tensor, real: Tensor, matched: Tensor, labels: Tensor, gamma: float
) -> tuple[Tensor, Tensor]:
    """Focal cross-entropy of every query; one that no node was matched to should say null.

    Args:
        logits: `[batch, queries, node labels]`, of which the queries `real`, `[batch, queries]`, count.
        matched, labels: Each node's query and label, `[batch, nodes]`.
    """
    targets = torch.zeros_like(real, dtype=torch.long).scatter_add(1, matched, labels)  # padding adds null, which is 0
    log_probabilities = logits.log_softmax(-1).gather(2, targets[..., None]).squeeze(-1)
    focus = (1 - log_probabilities.exp()).clamp(min=1e-6) ** gamma
    return -(focus * log_probabilities * real).sum(), real.sum()


def anchor_loss(anchors: Tensor, matched: Tensor, labels: Tensor, decisions: Tensor) -> tuple[Tensor, Tensor]:
    """The negative log-probability of each node's span under its query.

    Args:
        anchors: Log-probabilities, `[batch, queries, nodes]`, each the result of `decisions`, `[batch]`, choices.
    """
    real = labels != NULL
    return -(anchors.gather(1, matched[:, None]).squeeze(1) * real).sum(), (real.sum(1) * decisions).sum()


def edge_presence_loss(logits: Tensor, edges: Tensor, labels: Tensor, twins: Tensor) -> tuple[Tensor, Tensor]:
    """Binary cross-entropy of all pairs of distinct nodes, and of which twins hold an edge that some twins have.

    Args:
        logits: `[batch, 1 + nodes, 1 + nodes, 2]`, the root first.
        edges: The gold labels of each pair, `[batch, 1 + nodes, 1 + nodes, edge labels]`.
        twins: A number that twin events share and other nodes do not, `[batch, nodes]`.
    """
    real = pad(labels != NULL, (1, 0), value=True)
    pairs = real[:, :, None] & real[:, None] & ~torch.eye(real.shape[1], dtype=torch.bool, device=real.device)
    groups = pad(twins, (1, 0), value=-1)
    same = ((groups[:, :, None] == groups[:, None]) & real[:, None]).float()
    linked = edges.any(-1)
    any_twin = same @ linked.float() @ same.transpose(1, 2) > 0
    has_twin = same.sum(-1) > 1
    contested = pairs & any_twin & (has_twin[:, :, None] | has_twin[:, None])
    return _masked_bce(logits[..., 0], any_twin, pairs) + _masked_bce(logits[..., 1], linked, contested), pairs.sum()


def edge_label_loss(logits: Tensor, edges: Tensor) -> tuple[Tensor, Tensor]:
    """Binary cross-entropy of every label on every gold edge. Both are `[batch, 1 + nodes, 1 + nodes, edge labels]`."""
    linked = edges.any(-1, keepdim=True)
    return _masked_bce(logits, edges, linked), linked.sum()


def attribute_loss(logits: Tensor, attributes: Tensor, triggers: Tensor) -> tuple[Tensor, Tensor]:
    """Binary cross-entropy of every attribute value, `[batch, nodes, values]`, on the triggers, `[batch, nodes]`."""
    return _masked_bce(logits, attributes, triggers[..., None]), triggers.sum()
