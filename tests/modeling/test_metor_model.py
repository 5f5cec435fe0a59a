from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import BertConfig

from eventive import Document, EventiveError, Extractor, MetorConfig, MetorModel, Relation, Schema, score
from eventive.modeling.metor.layers import pooling_ranges, range_maxima
from tests.tiny import FAMILIES, annotated, corpus, randomize
from tests.tiny_metor import metor, roles_of


def looped(states, trigger, candidate):
    first, second = sorted((trigger[1], candidate[1]))
    pieces = states[:first], states[first:second], states[second:], states[slice(*trigger)], states[slice(*candidate)]
    return torch.stack([piece.max(0).values if len(piece) else torch.zeros(states.shape[1]) for piece in pieces])


@pytest.mark.parametrize(
    "candidate",
    [(0, 2), (7, 9), (4, 7), (2, 5), (3, 5)],
    ids=["before", "after and last", "overlapping", "ending together", "the same"],
)
def test_pooling_and_its_gradient_are_those_of_a_plain_loop(candidate):
    states = -torch.rand(2, 12, 4, generator=torch.Generator().manual_seed(0))  # below the zeros of an empty piece
    states[1, 9:] = 100  # padding
    states.requires_grad_()
    ranges = pooling_ranges(torch.tensor([[(3, 5), candidate]]), torch.tensor([9]), with_spans=True)
    found, expected = range_maxima(states, torch.tensor([1]), ranges, 12)[0], looped(states[1, :9], (3, 5), candidate)
    assert torch.equal(found, expected)
    assert torch.equal(range_maxima(states.detach(), torch.tensor([1]), ranges, 12)[0], expected)
    assert torch.equal(*(torch.autograd.grad(pooled.sum(), states)[0] for pooled in (found, expected)))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(1, 33), st.integers(0, 40), st.integers(0, 2), st.booleans())
def test_the_maximum_of_every_range_is_exact(length, spare, row, training):
    states = torch.randn(3, length, 2, generator=torch.Generator().manual_seed(length)).requires_grad_(training)
    ranges = [(start, end) for end in range(length + 1) for start in range(end + 1)]
    expected = [states[row, start:end].amax(0) if start < end else torch.zeros(2) for start, end in ranges]
    found = range_maxima(states, torch.tensor([row]), torch.tensor([ranges]), length + spare)
    assert torch.equal(found[0], torch.stack(expected))


def test_the_features_have_the_papers_sizes():
    with torch.device("meta"):
        bert = MetorModel(MetorConfig(encoder_config=BertConfig(), schema=Schema.infer(corpus()), preset="paper"))
    cnn, rnn = (metor(name, corpus()).model for name in ("cnn", "rnn"))
    assert [(m.classifier.in_features, m.config.cycle) for m in (bert, cnn, rnn)] == [(2404, 3), (1500, 3), (900, 4)]


@pytest.mark.parametrize("encoder", [*FAMILIES, "cnn", "rnn"])
def test_padding_changes_nothing(encoders, encoder):
    extractor = metor(encoders(encoder) if encoder in FAMILIES else encoder, corpus())
    model, processor = randomize(extractor.model), extractor.processor
    alone = torch.cat([model(**processor([document])).features for document in corpus()[:4]])
    assert torch.allclose(model(**processor(corpus())).features, alone, atol=1e-5)


@pytest.mark.parametrize(("markers", "passes"), [("none", 1), ("trigger", 2), ("pair", 6)])
def test_pairs_share_a_pass_and_their_ranges_hold_their_words(encoders, markers, passes):
    processor = metor(encoders(), corpus()[:1], markers=markers).processor
    examples = processor.encode(corpus()[:1])[0]
    assert len(examples) == passes and sum(len(example.pairs) for example in examples) == 6
    for example in examples:
        for pair, nodes in zip(example.pairs, example.nodes, strict=True):
            for (start, end), node, marked in zip((pair[:2], pair[2:4]), nodes, ("trigger pair", "pair"), strict=True):
                assert processor.tokenizer.tokenize(node.text) == processor.tokenizer.convert_ids_to_tokens(
                    example.inputs[start:end, 0].tolist()
                )
                if markers in marked:
                    around = [processor.labels.markers[example.inputs[at, 1]] for at in (start - 1, end)]
                    assert around == [(node.type if node is nodes[0] else None, side) for side in (0, 1)]


def test_markers_nest_where_the_candidate_holds_the_trigger(encoders):
    documents = [annotated("d", "a b", [("T1", "PER", "a b")], [("E1", "Move", "a", [("Person", "T1")])])]
    processor = metor(encoders(), documents, markers="pair").processor
    example = processor.encode(documents)[0][0]
    assert example.inputs[:, 1].tolist() == [0, 1, 3, 0, 4, 0, 2, 0] and example.pairs[0, :4].tolist() == [3, 4, 3, 6]


def test_an_event_gets_only_its_types_roles_and_events_only_where_the_schema_allows(encoders):
    extractor = metor(encoders(), corpus())
    randomize(extractor.model, 2.0)
    schema, seen = extractor.schema, set()
    for document in extractor(corpus(), threshold=0):
        for event in document.events:
            for argument in event.arguments:
                assert argument.role in schema.event_roles[event.type] and argument.target != event.id
                if argument.target.startswith("E"):
                    seen.add(argument.role)
    assert seen == {"Effect"}


def test_gold_comes_back_but_for_a_pairs_commoner_role_and_twins_become_one(encoders):
    processor = metor(encoders(), corpus()).processor
    processor.config.role_counts = {"ORG": {"Buyer": 2, "Beneficiary": 1}}
    documents = corpus()
    twins = documents[1].events
    documents[1] = replace(
        documents[1],
        events=(twins[0], replace(twins[1], attributes={"Negation": "true"}), twins[2]),
        relations=(Relation("Near", "E2", "T1"),),
    )
    back = processor.round_trip(documents, processor.encode(documents, labels=True))
    lost = [roles_of(gold) ^ roles_of(found) for gold, found in zip(documents, back, strict=True)]
    assert lost == [{("bought", "Buy", "Buyer", "Bank of Tarn")}, set(), set(), set(), set()]
    assert [(e.id, len(e.arguments), len(e.attributes)) for e in back[1].events] == [("E1", 2, 1), ("E3", 1, 0)]
    assert back[1].relations == (Relation("Near", "E1", "T1"),) and Document.from_dict(back[1].to_dict()) == back[1]


def test_a_long_sentence_and_a_mention_over_a_sentence_end_lose_nothing(encoders):
    text = "a " * 200 + "Jon did leave. Mira did flee Mt. Tarn"
    entities = [("T1", "PER", "Jon"), ("T2", "PER", "Mt. Tarn")]
    events = [("E1", "Move", "leave", [("Person", "T1")]), ("E2", "Move", "flee", [("Person", "T2")])]
    cuts = text.index("Mira"), text.index("Tarn")
    document = replace(annotated("d", text, entities, events), sentences=((0, cuts[0]), cuts, (cuts[1], len(text))))
    extractor = metor(encoders(), [document], markers="pair")
    back = extractor.processor.round_trip([document], extractor.processor.encode([document], labels=True))
    assert roles_of(back[0]) == roles_of(extractor(document, threshold=0)) == roles_of(document)


def test_gold_arguments_never_reach_a_prediction(encoders):
    extractor = metor(encoders(), corpus())
    bare = [replace(d, events=tuple(replace(event, arguments=()) for event in d.events)) for d in corpus()]
    found = extractor(corpus(), threshold=0)
    assert found == extractor(bare, threshold=0) and score(corpus(), found)["entity"]["f1"] == 1


@pytest.mark.parametrize("encoder", ["bert", "cnn"])
@pytest.mark.parametrize("use_entity_types", [True, False])
def test_subtypes_are_the_types_unless_types_are_turned_off(encoders, encoder, use_entity_types):
    documents = [
        replace(corpus()[2], entities=(replace(corpus()[2].entities[0], subtype=n),), relations=()) for n in "ab"
    ]
    extractor = metor(encoders() if encoder == "bert" else encoder, documents, use_entity_types=use_entity_types)
    first, second = extractor.model(**extractor.processor(documents)).features
    assert torch.allclose(first, second, atol=1e-6) != use_entity_types


def test_new_types_are_named_once(encoders, caplog):
    extractor = metor(encoders(), corpus()[2:3])
    for _ in range(2):
        found = extractor(corpus()[0])
    assert [event.arguments for event in found.events] == [(), ()]
    assert caplog.text.count("event type 'Buy'") == caplog.text.count("entity type 'GPE'") == 1


def test_a_grown_schema_keeps_what_the_model_knew(encoders, tmp_path):
    known = corpus()[2:3]
    before = metor(encoders(), known)
    randomize(before.model)
    before.save_pretrained(tmp_path)
    after = metor(tmp_path, corpus())
    assert len(after.schema.roles) > len(before.schema.roles)
    scores = [extractor.model(**extractor.processor(known)).scores for extractor in (before, after)]
    assert torch.allclose(*scores, atol=1e-5)
    assert roles_of(after(known[0], threshold=0)) == roles_of(before(known[0], threshold=0))


def test_the_model_and_its_processor_alone_give_what_the_extractor_gives(encoders):
    extractor = metor(encoders(), corpus())
    for documents in (corpus()[:1], corpus()[4:]):
        output = extractor.model(**extractor.processor(documents))
        assert extractor.processor.decode(documents, output, 0) == extractor(documents, threshold=0)


@pytest.mark.parametrize(
    ("encoder", "wrong", "message"),
    [
        ("cnn", {"markers": "pair"}, "takes no markers"),
        ("cnn", {"model": "jseegraph"}, "only a metor model"),
        ("cnn", {"word_vectors": "absent.txt"}, "no such file"),
        ("bert", {"word_vectors": "glove.txt"}, "for the encoders cnn and rnn"),
        ("bert", {"temperature": 0}, "temperature must be"),
        ("bert", {"objective": "best"}, "objective cannot be"),
    ],
)
def test_wrong_settings_are_named(encoders, encoder, wrong, message):
    name = encoders() if encoder == "bert" else encoder
    with pytest.raises(EventiveError, match=message):
        Extractor.from_encoder(name, Schema.infer(corpus()), **{"model": "metor", **wrong})
