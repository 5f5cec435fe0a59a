import math

import numpy as np
import pytest
import torch

from eventive.modeling.jseegraph.calibration import are_right, calibrated, contenders, fit_weights

WEIGHTS = {"entity": [0.2, 0.6, -1.0, 0.3, -2.0], "event": [-0.1, 0.5, -0.7, -1.2, -0.4]}


def by_loop(queries):
    """Each query is a label, a first word, a last word and a score."""
    for index, (label, first, last, score) in enumerate(queries):
        if score < 0.02:
            yield score
            continue
        rivals = [query for query in queries if query[3] >= 0.02 and query[:3] != (label, first, last)]
        overlapping = [s for other, a, b, s in rivals if (other == 1) == (label == 1) and a <= last and first <= b]
        alike = [s for other, _, _, s in rivals if other == label]
        repeats = any(q[:3] == (label, first, last) and (q[3], -n) > (score, -index) for n, q in enumerate(queries))
        bounded = min(score, 0.999)
        features = 1, math.log(bounded / (1 - bounded)), max(overlapping, default=0), max(alike, default=0), repeats
        yield 1 / (1 + math.exp(-np.dot(features, WEIGHTS["event" if label == 1 else "entity"])))


@pytest.mark.parametrize("seed", range(10))
def test_calibrated_scores_equal_a_plain_loop(seed):
    torch.manual_seed(seed)
    labels, spans, scores = (
        torch.randint(1, 4, (3, 9)),
        torch.randint(3, (3, 9, 2)).sort().values,
        torch.rand(3, 9) ** 3,
    )
    scores[0, 4:] = -1  # padding
    found = calibrated(labels, spans, scores, WEIGHTS)
    for row in range(3):
        queries = [(a, *b, c) for a, b, c in zip(*(t[row].tolist() for t in (labels, spans, scores)), strict=True)]
        assert found[row].tolist() == pytest.approx(list(by_loop(queries)), abs=1e-5)


def test_a_kind_without_weights_keeps_its_scores():
    scores = torch.tensor([[0.9, 0.3]])
    found = calibrated(torch.tensor([[2, 1]]), torch.zeros(1, 2, 2).long(), scores, {"event": WEIGHTS["event"]})
    assert found[0, 0] == pytest.approx(0.9)
    assert found[0, 1] != pytest.approx(0.3)


def test_a_repeated_trigger_is_right_only_if_gold_has_a_twin():
    spans = torch.tensor([[[1, 1], [1, 1], [1, 1], [2, 3]]])
    best = contenders(torch.tensor([[1, 1, 1, 2]]), spans, torch.tensor([[0.9, 0.8, 0.7, 0.6]]))
    right = are_right(best, torch.tensor([[1, 1, 0, 3]]), spans, torch.eye(4, dtype=torch.bool))
    assert right.tolist() == [[True, True, False, False]]


def test_fitting_recovers_the_weights_behind_the_outcomes():
    generator = np.random.default_rng(0)
    features = np.column_stack([np.ones(20_000), generator.normal(size=(20_000, 4))])
    right = generator.random(20_000) < 1 / (1 + np.exp(-features @ WEIGHTS["event"]))
    assert fit_weights(features, right) == pytest.approx(WEIGHTS["event"], abs=0.06)
