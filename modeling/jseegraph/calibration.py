"""Turning the network's overconfident node scores into probabilities, by logistic regression on held-out data.

A query decides alone, so two words can both claim an event that only one can have, or share it so that neither
passes the threshold. The regression therefore also sees each candidate's rivals.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit
from torch import Tensor

from eventive.modeling.jseegraph.labels import NULL, TRIGGER
from eventive.modeling.layers import gather_rows

# A query that scores less is nobody's rival, and keeps its score.
_LEAST_SCORE = 0.02
# The weights that leave a score as it is.
UNCHANGED = (0.0, 1.0, 0.0, 0.0, 0.0)


class Contenders(NamedTuple):
    """Each window's best queries, best first, `[batch, contenders, ...]`.

    Attributes:
        labels: Null for padding.
        repeats: How many better queries give the same span and label.
        features: One, the score's logit, the best score of an overlapping rival, that of any rival with the same
            label, and whether it repeats a better query.
    """

    queries: Tensor
    labels: Tensor
    spans: Tensor
    repeats: Tensor
    features: Tensor


def contenders(labels: Tensor, spans: Tensor, scores: Tensor) -> Contenders:
    """From what `read_queries` gives."""
    count = max(int((scores >= _LEAST_SCORE).sum(1).max()), 1)
    scores, queries = (part[:, :count] for part in scores.sort(dim=1, descending=True, stable=True))
    scores = scores * (scores >= _LEAST_SCORE)
    labels, spans = labels.gather(1, queries) * (scores > 0), gather_rows(spans, queries)

    same_label = labels[:, :, None] == labels[:, None]  # [batch, contenders, contenders]
    same_kind = (labels == TRIGGER)[:, :, None] == (labels == TRIGGER)[:, None]
    same = same_label & (spans[:, :, None] == spans[:, None]).all(-1)
    reaches = spans[:, :, None, 1] >= spans[:, None, :, 0]
    rivals = [same_kind & reaches & reaches.transpose(1, 2), same_label]
    best_rivals = [((rival & ~same) * scores[:, None]).amax(-1) for rival in rivals]
    repeats = same.tril(-1).sum(-1)
    features = [torch.ones_like(scores), scores.logit(1e-3), *best_rivals, (repeats > 0).float()]
    return Contenders(queries, labels, spans, repeats, torch.stack(features, -1))


def calibrated(labels: Tensor, spans: Tensor, scores: Tensor, weights: Mapping[str, Sequence[float]]) -> Tensor:
    """The new scores, `[batch, queries]`. `weights` may have a row for "entity" and for "event"."""
    best = contenders(labels, spans, scores)
    table = scores.new_tensor([weights.get(kind, UNCHANGED) for kind in ("entity", "event")])
    new = (best.features * table[(best.labels == TRIGGER).long()]).sum(-1).sigmoid()
    return scores.scatter(1, best.queries, torch.where(best.labels != NULL, new, scores.gather(1, best.queries)))


def are_right(best: Contenders, gold_labels: Tensor, gold_spans: Tensor, same_type: Tensor) -> Tensor:
    """Whether gold has a node for each contender, `[batch, contenders]`. A repeat needs a twin of its own."""
    alike = same_type[best.labels[:, :, None], gold_labels[:, None]]
    return (alike & (best.spans[:, :, None] == gold_spans[:, None]).all(-1)).sum(-1) > best.repeats


def fit_weights(features: np.ndarray, right: np.ndarray) -> list[float]:
    """Logistic regression on `[contenders, features]`, drawn slightly towards changing nothing."""

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, change = features @ weights, weights - UNCHANGED
        loss = (np.logaddexp(0, logits) - right * logits).sum() + change @ change / 2
        return loss, features.T @ (expit(logits) - right) + change

    return minimize(loss_and_gradient, np.array(UNCHANGED), jac=True).x.round(3).tolist()
