import json
import math
from pathlib import Path

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from eventive.modeling.metor import losses
from tests.tiny import corpus
from tests.tiny_metor import metor

CASES = json.loads((Path(__file__).parents[1] / "fixtures" / "metor-loss-cases.json").read_text())
WEIGHTS = ("z", "event_embeddings", "entity_embeddings", "role_embeddings", "U", "v")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_losses_match_the_worked_cases_with_finite_gradients(case):
    z, events, entities, roles, U, v = weights = [
        torch.tensor(case[name], dtype=torch.float64, requires_grad=True) for name in WEIGHTS
    ]
    t, e, r = (torch.tensor(case[name]) for name in ("event_types", "entity_types", "roles"))
    relevance = losses.relevance_scores(events[t], entities[e], roles[r], entities, U, v)
    w = losses.positive_weights(torch.tensor(case["counts"], dtype=torch.float64), relevance, e, r, case["alpha"])
    positive = losses.weighted_nt_xent(z, losses.select_positives(e, r), w, case["temperature"])
    negative = losses.pseudo_positive_loss(z, e, r, case["margin"])
    assert positive.tolist() == pytest.approx(case["positive_loss_per_instance"], abs=1e-9)
    assert negative.tolist() == pytest.approx(case["negative_loss_per_instance"], abs=1e-9)
    assert all(gradient.isfinite().all() for gradient in torch.autograd.grad((positive + negative).sum(), weights))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 2), min_size=1, max_size=8))
def test_the_vanilla_loss_is_that_of_a_plain_loop(roles):
    z = torch.randn(len(roles), 3, generator=torch.Generator().manual_seed(len(roles)))
    expected = []
    for i, role in enumerate(roles):
        shares = {j: math.exp(torch.cosine_similarity(z[i], z[j], 0) / 0.5) for j in range(len(roles)) if j != i}
        terms = [-math.log(share / sum(shares.values())) for j, share in shares.items() if roles[j] == role]
        expected.append(sum(terms) / max(len(terms), 1))
    found = losses.weighted_nt_xent(z, losses.same_role(torch.tensor(roles)), 1.0, 0.5)
    assert found.tolist() == pytest.approx(expected, abs=1e-5)


def test_unit_weights_keep_their_ratios_and_cannot_shrink_the_loss():
    positives = torch.tensor([[False, True, True], [True, False, True], [False, False, False]])
    weights = losses.unit_mean(torch.tensor([[9, 0.01, 0.03], [0, 9, 0], [1, 1, 1]]), positives)
    assert weights[positives].tolist() == pytest.approx([0.5, 1.5, 1, 1], abs=1e-3)


@pytest.mark.parametrize(
    ("form", "least", "most"),
    [({}, 0.499, 0.501), ({"unit_weights": True}, 0.999, 1.001), ({"relevance": "all_types"}, 0, 0.01)],
)
def test_minimising_the_learned_weight_collapses_it_only_in_the_papers_form(encoders, form, least, most):
    model = metor(encoders(), corpus(), alpha=0.0, **form).model
    model.config.role_counts = {name: {"": 1} for name in model.labels.entity_types}
    indices = torch.tensor([[0, 1, 1], [0, 2, 1], [0, 3, 1]])
    positives = losses.select_positives(indices[:, 1], indices[:, 2])
    optimizer = torch.optim.Adam(model.contrast.parameters(), 0.02)
    for _ in range(60):
        tables = model.event_types.weight, model.entity_types.weight
        mean = model.contrast.weights(indices, positives, *tables)[positives].mean()
        optimizer.zero_grad()
        mean.backward()
        optimizer.step()
    assert least <= mean <= most


def test_the_models_loss_is_cross_entropy_and_the_weighted_term_of_the_epoch(encoders):
    extractor = metor(encoders(), corpus(), contrastive_weight=0.25, margin=2.0)
    examples = [example for group in extractor.processor.encode(corpus(), labels=True) for example in group]
    batch = extractor.processor.collate(examples)
    output = extractor.model(**batch, epoch=3)
    z = extractor.model.contrast.projection(extractor.model(**{**batch, "role_labels": None}).features)
    negative = losses.pseudo_positive_loss(z, batch["entity_types"], batch["role_labels"], 2.0).mean()
    entropy = torch.nn.functional.cross_entropy(output.logits, batch["role_labels"])
    assert negative > 0 and output.loss.item() == pytest.approx((entropy + 0.25 * negative).item(), abs=1e-5)
