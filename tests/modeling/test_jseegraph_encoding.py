from dataclasses import replace
from itertools import combinations, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eventive import Argument, Document, Entity, Event, Relation, Schema, Span, score
from eventive.modeling.jseegraph.encoding import seated
from tests.tiny import FAMILIES, annotated, corpus, graph_of, jseegraph


def round_trip(encoder, documents, **options):
    processor = jseegraph(encoder, documents, **options).processor
    return processor.round_trip(documents, processor.encode(documents, labels=True))


@pytest.mark.parametrize("family", FAMILIES)
def test_gold_comes_back(encoders, family):
    assert list(map(graph_of, round_trip(encoders(family), corpus()))) == list(map(graph_of, corpus()))


@st.composite
def graphs(draw):
    """On seven one-letter words. Every event has an argument, and arguments point backwards."""
    text = "a b c d e f g"
    spans = st.tuples(st.integers(0, 6), st.integers(0, 2)).map(lambda s: (2 * s[0], min(2 * sum(s) + 1, 13)))
    mentions = draw(st.lists(st.tuples(spans, st.sampled_from("PQ")), min_size=1, max_size=5, unique=True))
    entities = tuple(Entity(f"T{n}", kind, *span, text[slice(*span)]) for n, (span, kind) in enumerate(mentions))
    names, events = [entity.id for entity in entities], []
    for number in range(draw(st.integers(0, 4))):
        links = st.lists(st.tuples(st.sampled_from("rs"), st.sampled_from(names)), min_size=1, max_size=3, unique=True)
        arguments = tuple(Argument(*link) for link in draw(links))
        trigger = Span(*draw(st.sampled_from([(0, 1), (4, 7)])))
        events.append(Event(f"E{number}", draw(st.sampled_from("XY")), trigger, arguments))
        names.append(f"E{number}")
    ends = st.lists(st.sampled_from(names[: len(entities)]), min_size=2, max_size=2)
    relations = tuple(Relation("near", *pair) for pair in draw(st.lists(ends, max_size=3)) if pair[0] != pair[1])
    return Document(text, "d", entities, relations, tuple(events))


def test_any_graph_comes_back(encoders):
    processor = jseegraph(encoders(), corpus(), queries_per_word=9).processor

    @settings(max_examples=200, derandomize=True, deadline=None)
    @given(graphs())
    def check(document):
        processor.config.schema = Schema.infer([document])
        (decoded,) = processor.round_trip([document], processor.encode([document], labels=True))
        assert graph_of(decoded) == graph_of(document)

    check()


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 1)).map(lambda s: (s[0], sum(s))), max_size=5))
def test_as_many_nodes_are_seated_as_brute_force_can(spans):
    def fits(chosen):
        seatings = permutations(range(4), len(chosen))
        return any(all(a <= word <= b for (a, b), word in zip(chosen, words, strict=True)) for words in seatings)

    kept = [spans[index] for index in seated(spans, 1)]
    assert fits(kept) and not any(fits(more) for more in combinations(spans, len(kept) + 1))


def test_links_across_sentences_need_context_and_otherwise_count_as_lost(encoders):
    events = [("E1", "Move", "left", [("Person", "T1")])]
    documents = [annotated("d", "Mira woke. She left. Jon ran.", [("T1", "PER", "Mira")], events)]
    assert score(documents, round_trip(encoders(), documents))["arg_c"]["recall"] == 0
    (decoded,) = round_trip(encoders(), documents, context_sentences=1)
    assert graph_of(decoded) == graph_of(documents[0]) and len(decoded.entities) == len(decoded.events) == 1


def test_overlapping_windows_give_each_annotation_once(encoders):
    text = "a b " * 50
    entities = tuple(Entity(f"T{n}", "P", 4 * n, 4 * n + 1) for n in range(50))
    events = tuple(Event(f"E{n}", "X", Span(4 * n + 2, 4 * n + 3), (Argument("r", f"T{n}"),)) for n in range(50))
    document = Document(text, "d", entities, (), events)
    (decoded,) = round_trip(encoders(), [document], window_size=16)
    assert graph_of(decoded) == graph_of(document) and len(decoded.entities) == len(decoded.events) == 50


def test_a_span_inside_a_word_grows_to_it(encoders):
    (decoded,) = round_trip(encoders(), [annotated("d", "antiviral drugs", [("T1", "P", "viral")])])
    assert [entity.text for entity in decoded.entities] == ["antiviral"]


def test_events_only_keeps_untyped_arguments_and_no_relations(encoders):
    decoded = round_trip(encoders(), corpus(), events_only=True)
    assert [(e.type, e.text) for e in decoded[0].entities] == [("Entity", "Bank of Tarn"), ("Entity", "Orbis")]
    assert not decoded[0].relations and score(corpus(), decoded)["event"]["f1"] == 1


def test_subtypes_come_back_unless_the_labels_are_types(encoders):
    document = Document("Mira", "d", (Entity("T1", "PER", 0, 4, subtype="Individual"),))
    assert round_trip(encoders(), [document])[0].entities[0].subtype == "Individual"
    assert round_trip(encoders(), [document], entity_labels="types")[0].entities[0].subtype is None


def test_a_symmetric_relation_is_trained_both_ways_and_decoded_once(encoders):
    document = corpus()[0]
    processor = jseegraph(encoders(), [document]).processor
    processor.config.schema = replace(processor.config.schema, symmetric_relations=["Based"])
    encoded = processor.encode([document], labels=True)
    assert (encoded[0][0].edges[:, 2] == processor.labels.edge_index["relation", "Based"]).sum() == 2
    assert len(processor.round_trip([document], encoded)[0].relations) == 1
