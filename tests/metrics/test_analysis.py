import pytest
from hypothesis import given

from eventive import EventiveError, score
from eventive.metrics import calibration, error_breakdown
from tests.documents.samples import annotate, comparisons, quick

TEXT = "Mira Holt has joined Orbis and left Varga."
ENTITIES = [("Mira Holt", "PER"), ("Holt", "PER"), ("Orbis", "ORG"), ("Varga", "ORG")]


def verdicts(kind, gold, predicted):
    def document(part):
        if kind == "entity":
            return annotate(TEXT, [part])
        return annotate(TEXT, ENTITIES, **{"relations" if kind == "relation" else "events": [part]})

    return " ".join(name for name, n in error_breakdown(document(gold), document(predicted))[kind].items() if n)


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        (("Mira Holt", "PER"), "correct"),
        (("Mira Holt", "ORG"), "wrong_label"),
        (("Holt has", "PER"), "wrong_boundary"),
        ((" has", "PER"), "missed spurious"),
        (("Holt", "ORG"), "missed spurious"),
    ],
)
def test_mistakes_of_entities_and_triggers(predicted, expected):
    assert verdicts("entity", ("Mira Holt", "PER"), predicted) == expected
    assert verdicts("trigger", ("Mira Holt", "PER", []), (*predicted, [])) == expected


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        (("OWNS", "Mira Holt", "Orbis"), "wrong_label"),
        (("WORKS", "Orbis", "Mira Holt"), "wrong_label"),
        (("WORKS", "Holt", "Orbis"), "wrong_boundary"),
        (("WORKS", "Varga", "Orbis"), "missed spurious"),
        (("WORKS", "Mira Holt", "Varga"), "missed spurious"),
    ],
)
def test_mistakes_of_relations(predicted, expected):
    assert verdicts("relation", ("WORKS", "Mira Holt", "Orbis"), predicted) == expected


@pytest.mark.parametrize(
    ("trigger", "kind", "argument", "expected"),
    [
        ("joined", "Start", ("Entity", "Mira Holt"), "wrong_label"),
        ("joined", "Start", ("Person", "Holt"), "wrong_boundary"),
        ("joined", "Attack", ("Attacker", "Mira Holt"), "wrong_trigger"),
        ("has joined", "Start", ("Person", "Mira Holt"), "wrong_trigger"),
        ("left", "End", ("Person", "Mira Holt"), "wrong_trigger"),
        ("joined", "Start", ("Person", "Orbis"), "missed spurious"),
    ],
)
def test_mistakes_of_arguments(trigger, kind, argument, expected):
    gold = ("joined", "Start", [("Person", "Mira Holt")])
    assert verdicts("argument", gold, (trigger, kind, [argument])) == expected


@quick
@given(comparisons())
def test_every_annotation_has_exactly_one_verdict(pair):
    scores, errors = score(*pair, symmetric=["A"]), error_breakdown(*pair, symmetric=["A"])
    for kind, key in {"entity": "entity", "relation": "relation", "trigger": "trg_c", "argument": "arg_c_plus"}.items():
        counts, total = errors[kind], sum(errors[kind].values())
        assert counts["correct"] == scores[key]["correct"]
        assert (total - counts["spurious"], total - counts["missed"]) == (scores[key]["gold"], scores[key]["predicted"])
        assert kind == "argument" or not counts["wrong_trigger"]


def test_calibration_of_a_worked_example():
    gold = annotate(TEXT, [("Mira", "PER"), ("Orbis", "ORG")])
    guesses = [
        ("Mira", "PER", 1.0),
        ("Mira", "PER", 0.5),
        ("Holt", "PER", 0.9),
        ("Orbis", "ORG", 0.0),
        ("Varga", "ORG"),
    ]
    report = calibration(gold, annotate(TEXT, guesses))
    assert list(report) == ["entity"]
    assert report["entity"]["bins"] == [
        {"low": 0.0, "high": 0.1, "count": 1, "confidence": 0.0, "accuracy": 1.0},
        {"low": 0.9, "high": 1.0, "count": 2, "confidence": 0.95, "accuracy": 0.5},
    ]
    assert report["entity"]["ece"] == pytest.approx((1 * 1.0 + 2 * 0.45) / 3)
    assert (report["entity"]["scored"], report["entity"]["unscored"]) == (3, 1)


def test_predictions_without_scores_have_no_calibration_error():
    document = annotate(TEXT, ENTITIES)
    assert calibration(document, document)["entity"] == {"ece": None, "scored": 0, "unscored": 4, "bins": []}


def test_a_score_that_is_no_probability_is_refused():
    document = annotate(TEXT, [("Mira", "PER", 87)])
    with pytest.raises(EventiveError, match="from 0 to 1"):
        calibration(document, document)
