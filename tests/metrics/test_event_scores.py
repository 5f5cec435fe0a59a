import datasets
import evaluate
import pytest

from eventive import score
from eventive.metrics import EVALUATE_MODULE
from eventive.metrics.event_scores import EventScores
from tests.documents.samples import annotate

TEXT = "Mira met Orbis."
ENTITIES = [("Mira", "PER"), ("Orbis", "ORG")]
GOLD = [annotate(TEXT, ENTITIES, [("met", "Meet", [("Who", "Mira")])], [("R", "Mira", "Orbis")], id=n) for n in "abc"]
PREDICTED = [
    annotate(TEXT, ENTITIES, [("met", "Meet", [("Who", who)], 0.5)], [("R", "Orbis", "Mira")], id=name)
    for name, who in zip("abc", ["Mira", "Orbis", "Mira"], strict=True)
]


@pytest.fixture
def metric(tmp_path):
    return EventScores(cache_dir=str(tmp_path))


def test_the_loaded_module_gives_what_score_gives(tmp_path):
    metric = evaluate.load(EVALUATE_MODULE, cache_dir=str(tmp_path))
    metric.add_batch(predictions=PREDICTED[:2], references=[document.to_dict() for document in GOLD[:2]])
    metric.add(prediction=PREDICTED[2], reference=GOLD[2])
    result = metric.compute(symmetric=["R"])
    assert result == score(GOLD, PREDICTED, symmetric=["R"])
    assert (result["relation"]["f1"], result["arg_c"]["correct"]) == (1, 2)


def test_dataset_rows_are_read_and_each_compute_starts_afresh(metric):
    rows = datasets.Dataset.from_list([document.to_dict() for document in GOLD])
    for _ in range(2):
        assert metric.compute(predictions=PREDICTED, references=rows) == score(GOLD, PREDICTED)


def test_records_without_ids_are_numbered_across_batches(metric):
    for gold, predicted in zip(GOLD, PREDICTED, strict=True):
        metric.add_batch(predictions=[predicted.to_dict() | {"id": None}], references=[gold.to_dict() | {"id": None}])
    assert metric.compute() == score(GOLD, PREDICTED)
