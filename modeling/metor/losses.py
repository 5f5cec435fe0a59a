"""The contrastive losses (Xu et al., 2023, sections 4.2 and 4.3), as pure functions of one batch.

`z` is the projections of Eq. 17, `[pairs, dim]`, of any length. Types and roles are indices, `[pairs]`.
"""

import torch
from torch import Tensor, nn

from eventive.modeling.kernels import MASKED


def _same(labels: Tensor) -> Tensor:
    return labels[:, None] == labels


def _similarities(z: Tensor) -> Tensor:
    unit = nn.functional.normalize(z, dim=-1)
    return unit @ unit.T


def _mean_over(values: Tensor, members: Tensor) -> Tensor:
    """Each row's mean over its members, or zero."""
    return (values * members).sum(1) / members.sum(1).clamp(min=1)


def same_role(roles: Tensor) -> Tensor:
    """Each anchor's positives, `[pairs, pairs]`."""
    return _same(roles) & ~torch.eye(len(roles), dtype=torch.bool, device=roles.device)


def select_positives(entity_types: Tensor, roles: Tensor) -> Tensor:
    """The positives of another entity type, or the only positive that there is (Eq. 8), `[pairs, pairs]`."""
    positives = same_role(roles)
    return positives & (~_same(entity_types) | (positives.sum(1, keepdim=True) == 1))


def cooccurrence_weights(counts: Tensor) -> Tensor:
    """ETF × IRTF (Eq. 9-11), with IRTF floored at zero. `counts` and the result are `[entity types, roles]`."""
    etf = counts / counts.sum(0).clamp(min=1)
    irtf = torch.log(counts.shape[1] / ((counts > 0).sum(1, keepdim=True).to(etf.dtype) + 1))
    return etf * irtf.clamp(min=0)


def relevance_scores(
    events: Tensor, entities: Tensor, roles: Tensor, all_types: Tensor, U: Tensor, v: Tensor
) -> Tensor:
    """How relevant each entity type is to each anchor, before the softmax (Eq. 12-14).

    Args:
        events, entities, roles: The anchors' embeddings, `[pairs, d_s]`.
        all_types: W_E, `[entity types, d_s]`.
    Returns:
        `[pairs, entity types]`.
    """
    of_entity, of_positive, of_role = U.T.chunk(3)
    anchors = (events * entities) @ of_entity + (events * roles) @ of_role
    return torch.tanh(anchors[:, None] + (events[:, None] * all_types) @ of_positive) @ v


def positive_weights(
    counts: Tensor, relevance: Tensor, entity_types: Tensor, roles: Tensor, alpha: float, among: Tensor | None = None
) -> Tensor:
    """The weight of each instance as a positive of each anchor (Eq. 15-16), `[pairs, pairs]`.

    Args:
        relevance: From `relevance_scores`.
        among: The entity types that each anchor's softmax runs over, broadcast to `[pairs, entity types]`.
    """
    learned = (relevance if among is None else relevance.masked_fill(~among, MASKED)).softmax(1)
    return (alpha * cooccurrence_weights(counts).T[roles] + (1 - alpha) * learned)[:, entity_types]


def unit_mean(weights: Tensor, positives: Tensor) -> Tensor:
    """Weights that only share the loss out among an anchor's positives, and so cannot shrink it."""
    weights = weights + 1e-6  # weights that are all zero become equal
    return weights / _mean_over(weights, positives).clamp(min=1e-6)[:, None]


def weighted_nt_xent(z: Tensor, positives: Tensor, weights: Tensor | float, temperature: float) -> Tensor:
    """Eq. 18 for each instance, `[pairs]`; zero for one with no positive.

    With `same_role` and a weight of one it is the supervised contrastive loss of Khosla et al. (2020).
    """
    itself = torch.eye(len(z), dtype=torch.bool, device=z.device)
    log_shares = (_similarities(z) / temperature).masked_fill(itself, MASKED).log_softmax(1)
    return _mean_over(-weights * log_shares, positives)


def pseudo_positive_loss(z: Tensor, entity_types: Tensor, roles: Tensor, margin: float) -> Tensor:
    """Push an instance away from other roles of its own entity type (Eq. 19-21).

    Returns:
        The loss of each instance, `[pairs]`; zero where either pseudo set is empty.
    """
    similarities, other_role, same_type = _similarities(z), ~_same(roles), _same(entity_types)
    positives, negatives = other_role & ~same_type, other_role & same_type
    gap = _mean_over(similarities, negatives) - _mean_over(similarities, positives)
    return (gap + margin).relu() * (positives.any(1) & negatives.any(1))
