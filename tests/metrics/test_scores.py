import logging
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eventive import Document, EventiveError, Relation, score
from eventive.metrics import score_by
from tests.documents.samples import annotate, comparisons, quick, with_attributes

TEXT = "Mira joined Orbis."
ENTITIES = [("Mira", "PER"), ("Orbis", "ORG")]
JOINED = ("joined", "Start-Position", [("Person", "Mira"), ("Entity", "Orbis")])
HIRING = annotate(TEXT, ENTITIES, [JOINED], [("ORG-AFF", "Mira", "Orbis")])
COUNTS = ("gold", "predicted", "correct")


def counts(entry):
    return tuple(entry[name] for name in COUNTS)


def slow_items(document, key, other):
    """What a key compares, straight from the manual's table, as a list without repeats."""

    def span(name):
        return next(node.offsets for node in document.entities + document.events if node.id == name)

    items = []
    if key == "entity":
        items = [(entity.offsets, entity.type) for entity in document.entities]
    for relation in document.relations if key == "relation" else ():
        ends = [span(relation.source), span(relation.target)]
        items.append((relation.type, set(ends) if relation.type == "A" else ends))
    for event in document.events:
        trigger, kind = event.offsets, event.type
        arguments = [(argument.role, span(argument.target)) for argument in event.arguments]
        trigger_is_right = any(twin.offsets == trigger and twin.type == kind for twin in other.events)
        items += {
            "trg_i": [trigger],
            "trg_c": [(trigger, kind)],
            "arg_i": [(kind, target) for _, target in arguments],
            "arg_c": [(kind, argument) for argument in arguments],
            "arg_i_plus": [(trigger, kind, target) for _, target in arguments],
            "arg_c_plus": [(trigger, kind, argument) for argument in arguments],
            "event": [(trigger, kind, set(arguments))],
            "arg_c_given_trigger": [(trigger, kind, argument) for argument in arguments if trigger_is_right],
            "attribute": [(trigger, kind, item) for item in event.attributes.items()],
        }.get(key, [])
    return [item for number, item in enumerate(items) if item not in items[:number]]


@quick
@given(st.tuples(comparisons("1"), comparisons("2")))
def test_every_key_agrees_with_a_slow_loop(pairs):
    scores = score([gold for gold, _ in pairs], [predicted for _, predicted in reversed(pairs)], symmetric=["A"])
    for key, entry in scores.items():
        sides = [(slow_items(gold, key, found), slow_items(found, key, gold)) for gold, found in pairs]
        gold, predicted = (sum(len(side[n]) for side in sides) for n in (0, 1))
        correct = sum(item in wanted for wanted, found in sides for item in found)
        precision, recall = correct / max(predicted, 1), correct / max(gold, 1)
        f1 = 2 * precision * recall / (precision + recall) if correct else 0
        assert counts(entry) == (gold, predicted, correct), key
        assert (entry["precision"], entry["recall"], entry["f1"]) == pytest.approx((precision, recall, f1))


def test_worked_example_of_a_right_a_missed_a_mistyped_and_an_invented_event():
    mistyped = ("joined", "Attack", [("Attacker", "Mira"), ("Target", "Orbis")])
    gold, predicted = (
        [annotate(TEXT, ENTITIES, events, id=str(n)) for n, events in enumerate(side)]
        for side in ([[JOINED], [JOINED], [JOINED], []], [[JOINED], [], [mistyped], [JOINED]])
    )
    f1 = {key: round(100 * entry["f1"], 1) for key, entry in score(gold, predicted).items()}
    assert [f1[key] for key in ("trg_i", "trg_c", "arg_i", "arg_c")] == [66.7, 33.3, 33.3, 33.3]
    assert f1["arg_c_given_trigger"] == 100


def test_the_keys_and_their_shape():
    scores = score(HIRING, replace(HIRING, entities=HIRING.entities[:1], events=(), relations=()))
    assert " ".join(scores) == "entity relation trg_i trg_c arg_i arg_c arg_i_plus arg_c_plus event arg_c_given_trigger"
    assert scores["entity"] == {"precision": 1, "recall": 0.5, "f1": 2 / 3, "gold": 2, "predicted": 1, "correct": 1}


def test_attributes_are_scored_only_where_gold_has_them():
    negated = with_attributes(HIRING, Negation="true")
    assert "attribute" not in score(HIRING, negated)
    assert counts(score(negated, HIRING)["attribute"]) == (1, 0, 0)


def test_only_the_event_key_tells_twins_apart():
    twins = annotate(TEXT, ENTITIES, [(*JOINED[:2], [argument]) for argument in JOINED[2]])
    scores = score(twins, HIRING)
    assert scores["trg_c"]["f1"] == scores["arg_c_plus"]["f1"] == 1
    assert counts(scores["event"]) == (2, 1, 0)


@pytest.mark.parametrize(("symmetric", "f1"), [((), 0), (["ORG-AFF"], 1), ("ORG-AFF", 1), ("ORG-AFFAIR", 0)])
def test_a_reversed_relation_is_right_only_if_symmetric(symmetric, f1):
    reversed_ = replace(HIRING, relations=(Relation("ORG-AFF", "T2", "T1"),))
    assert score(HIRING, reversed_, symmetric=symmetric)["relation"]["f1"] == f1


def test_dictionaries_strings_and_generators_are_read():
    assert score(iter([HIRING.to_dict()]), [HIRING])["event"]["f1"] == 1
    assert counts(score(HIRING, [TEXT])["event"]) == (1, 0, 0)


def test_a_document_with_no_prediction_counts_against_recall(caplog):
    with caplog.at_level(logging.WARNING):
        scores = score([HIRING, replace(HIRING, id="lost")], [HIRING])
    assert (scores["trg_c"]["precision"], scores["trg_c"]["recall"]) == (1, 0.5)
    assert "1 of 2 gold documents have no prediction" in caplog.text and "lost" in caplog.text


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        ([HIRING, HIRING], [HIRING], "two gold documents have the id '1'"),
        ([HIRING], [HIRING, HIRING], "two predicted documents have the id '1'"),
        ([HIRING], [replace(HIRING, id="other")], "not in gold: 'other'"),
        ([HIRING], [Document("Mira left Orbis.")], "different text .* from character 5"),
        ([HIRING], [Document(TEXT + "\n")], "different text .* from character 18"),
        ([HIRING], [replace(HIRING, entities=())], "links to 'T1'"),
    ],
)
def test_inputs_that_cannot_be_compared_are_refused(gold, predicted, message):
    with pytest.raises(EventiveError, match=message):
        score(gold, predicted)


@quick
@given(comparisons("1"), comparisons("2"))
def test_groups_add_up_to_the_whole(first, second):
    gold, predicted = [replace(first[0], language="es"), second[0]], [first[1], second[1]]
    whole = score(gold, predicted)
    for by in ("language", "nesting", "label"):
        groups = score_by(gold, predicted, by).values()
        for key in set(whole) - ({"trg_i", "arg_i", "arg_i_plus"} if by == "label" else set()):
            assert counts(whole[key]) == tuple(sum(g[key][name] for g in groups if key in g) for name in COUNTS)


def test_by_language_and_by_label():
    gold = [replace(HIRING, language="en"), replace(HIRING, id="2")]
    predicted = [HIRING, annotate(TEXT, [("Mira", "ORG")], id="2")]
    languages, labels = score_by(gold, predicted, "language"), score_by(gold, predicted, "label")
    assert {name: scores["entity"]["f1"] for name, scores in languages.items()} == {"en": 1, "unknown": 0}
    assert {key: counts(entry) for key, entry in labels["ORG"].items()} == {"entity": (2, 2, 1)}
    assert counts(labels["Person"]["arg_c"]) == (2, 1, 1)


def test_nesting_is_decided_by_each_gold_sentence():
    text = "The Bank of Tessaly closed. Mira Holt left."
    gold = annotate(text, [("Bank of Tessaly", "ORG"), ("Tessaly", "GPE"), ("Mira Holt", "PER")])
    predicted = annotate(text, [("Tessaly", "GPE"), ("Mira Holt", "PER"), ("Holt", "PER")])
    groups = score_by(gold, predicted, "nesting")
    assert {name: counts(scores["entity"]) for name, scores in groups.items()} == {
        "nested": (2, 1, 1),
        "non-nested": (1, 2, 1),
    }


def test_an_unknown_grouping_is_refused():
    with pytest.raises(EventiveError, match="language, nesting or label"):
        score_by(HIRING, HIRING, "length")
