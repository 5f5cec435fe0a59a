import math
from itertools import permutations

import pytest
import torch

from eventive import Schema
from eventive.modeling.jseegraph import losses
from eventive.modeling.jseegraph.matching import FORBIDDEN, assign, candidates, matching_scores
from tests.tiny import FAMILIES, annotated, corpus, jseegraph, labelled, randomize

INPUTS = ("input_ids", "attention_mask", "word_pieces", "word_shapes")


@pytest.mark.parametrize("seed", range(20))
def test_matching_equals_brute_force(seed):
    torch.manual_seed(seed)
    count = 1 + seed % 4
    scores = torch.rand(1, 6, 4)
    labels = (torch.arange(4) < count).long()[None]
    matched = assign(candidates(scores, torch.arange(8).view(1, 4, 2), labels))[0, :count].tolist()
    best = max(permutations(range(6), count), key=lambda queries: sum(scores[0, q, n] for n, q in enumerate(queries)))
    assert matched == list(best)


def test_nodes_that_look_alike_take_their_queries_in_order():
    scores = torch.tensor([[[0.1, 0.1, 0.1], [0.9, 0.9, 0.0], [0.0, 0.0, 0.9], [1.0, 1.0, 0.0]]])
    spans, labels = torch.tensor([[[0, 1], [0, 1], [1, 1]]]), torch.tensor([[1, 1, 2]])
    assert assign(candidates(scores, spans, labels)).tolist() == [[1, 3, 2]]


def test_matching_scores_follow_the_formula():
    logits, anchors = torch.randn(1, 6, 3), -torch.rand(1, 6, 1)
    scores = matching_scores(logits, anchors, torch.tensor([[[1, 2]]]), torch.tensor([[2]]), 2, prior=1.0)[0, :, 0]
    for query, p in enumerate(logits[0].softmax(-1)):
        expected = math.sqrt(p[2] * (1 - p[0])) * math.exp(anchors[0, query, 0]) if query >= 2 else FORBIDDEN
        assert scores[query].item() == pytest.approx(expected, rel=1e-5)


def test_membership_anchors_are_the_papers_independent_decisions(encoders):
    anchors = randomize(jseegraph(encoders(), corpus(), preset="paper").model).anchors
    queries, words, real = torch.randn(1, 5, 32), torch.randn(1, 5, 32), torch.arange(5)[None] < 4
    first, last = anchors(queries, words, real, torch.arange(5))
    inside = anchors.biaffine(anchors.query(queries), anchors.word(words))[0, 2, :, 0].sigmoid().tolist()
    for start in range(3):
        for end in range(2, 4):
            expected = sum(math.log(inside[word] if start <= word <= end else 1 - inside[word]) for word in range(4))
            assert (first[0, 2, start] + last[0, 2, end]).item() == pytest.approx(expected, abs=1e-4)


def test_focal_loss_equals_a_loop():
    logits, real = torch.randn(1, 4, 3), torch.tensor([[True, True, True, False]])
    total, count = losses.node_label_loss(logits, real, torch.tensor([[0, 2, 0]]), torch.tensor([[1, 2, 0]]), 2.0)
    right = [logits[0, query].softmax(0)[label].item() for query, label in enumerate([1, 0, 2])]
    assert (total.item(), count) == (pytest.approx(-sum((1 - p) ** 2 * math.log(p) for p in right)), 3)


def test_twins_share_presence_and_differ_in_membership():
    # Nodes 1 and 2 are twins, of which only the first links to node 3. Node 4 is padding.
    logits, edges = torch.randn(1, 5, 5, 2), torch.zeros(1, 5, 5, 1, dtype=torch.bool)
    edges[0, 1, 3] = True
    total, count = losses.edge_presence_loss(logits, edges, torch.tensor([[1, 1, 2, 0]]), torch.tensor([[0, 0, 2, 0]]))
    p = logits[0].sigmoid()
    pairs = list(permutations(range(4), 2))
    expected = -sum(math.log(p[s, t, 0] if (s, t) in [(1, 3), (2, 3)] else 1 - p[s, t, 0]) for s, t in pairs)
    expected -= math.log(p[1, 3, 1]) + math.log(1 - p[2, 3, 1])
    assert (total.item(), count) == (pytest.approx(expected, rel=1e-5), 12)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_sentence_does_not_depend_on_its_batch(encoders, family, preset):
    extractor = jseegraph(encoders(family), corpus(), preset=preset)
    model = randomize(extractor.model)

    def scores(documents):
        batch = labelled(extractor, documents)
        words, queries, labels, first, last = model.score_queries(*(batch[name] for name in INPUTS))
        presence, edges, _ = model.score_edges(
            words, queries, labels, 2 * batch["node_spans"][..., 1], batch["node_spans"]
        )
        return labels[0, :14], first[0, :14, :7], last[0, :14, :7], presence[0, :4, :4], edges[0, :4, :4]

    longer = annotated(
        "long", "The Bank of Tarn " * 3, [(f"T{n}", "ORG", w) for n, w in enumerate(["The", "Bank", "of", "Tarn"])]
    )
    torch.testing.assert_close(scores([corpus()[2]]), scores([corpus()[2], longer]), atol=2e-3, rtol=1e-3)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("bf16", [False, True])
def test_every_weight_gets_a_finite_gradient_even_with_no_node(encoders, preset, bf16):
    extractor = jseegraph(encoders(), corpus(), preset=preset)
    for documents in (corpus(), corpus()[-1:]):
        extractor.model.train().zero_grad()
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            output = extractor.model(**labelled(extractor, documents))
        output.loss.backward()
        assert {"label", "anchor", "edge_presence", "edge_label"} <= set(output.losses)
        assert all(weight.grad.isfinite().all() for weight in extractor.model.parameters())


def test_decoding_obeys_the_schema_whatever_the_weights(encoders):
    extractor = jseegraph(encoders(), corpus())
    schema = extractor.schema
    with torch.no_grad():
        randomize(extractor.model).node_label.bias[1] += 2  # enough triggers
    links = 0
    for document in extractor(corpus(), threshold=0.0):
        nodes, events = document.nodes(), {event.id for event in document.events}
        assert len({(entity.offsets, entity.type) for entity in document.entities}) == len(document.entities)
        for event in document.events:
            for argument in event.arguments:
                assert argument.role in schema.event_roles[event.type] and argument.text == nodes[argument.target].text
                assert argument.target not in events or argument.role == "Effect"
                links += 1
        for relation in document.relations:
            assert relation.target not in events and (relation.source not in events or relation.type == "When")
    assert links > 20


def test_known_labels_keep_their_logits_when_the_schema_and_queries_grow(encoders):
    extractor = jseegraph(encoders(), corpus())
    model, inputs = randomize(extractor.model), extractor.processor(corpus())
    before, old_nodes, old_edges = model.score_queries(**inputs)[2], model.labels.nodes, model.labels.edges
    old_bilinear = model.edges.label.bilinear.clone()
    model.reconfigure(
        schema=extractor.schema.join(Schema(["AAA"], event_roles={"Arrest": ["Agent"]})), queries_per_word=3
    )
    after = model.score_queries(**inputs)[2].unflatten(1, (-1, 3))[:, :, :2].flatten(1, 2)
    torch.testing.assert_close(after[..., [model.labels.nodes.index(label) for label in old_nodes]], before)
    assert torch.equal(
        model.edges.label.bilinear[[model.labels.edge_index[label] for label in old_edges]], old_bilinear
    )
