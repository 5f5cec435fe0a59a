"""The scorer as an `evaluate` module: `evaluate.load(eventive.metrics.EVALUATE_MODULE)`, or `EventScores()`."""

import json
from collections.abc import Collection, Mapping
from typing import Any

import datasets
import evaluate

from eventive.documents import Document, DocumentLike
from eventive.documents.matching import Documents
from eventive.metrics.scores import Scores, score

_INPUTS = """
Args:
    predictions: Documents, dictionaries or dataset rows.
    references: As many gold documents. They pair with predictions by id, across all batches.
    symmetric: Relation types that match in either order.
Returns:
    What `eventive.score` returns.
"""


class EventScores(evaluate.Metric):
    """Precision, recall and F1 of entities, relations, triggers, arguments and whole events."""

    def _info(self) -> evaluate.MetricInfo:
        # Documents wait as JSON, because typed columns would coerce offsets and drop keys in silence.
        columns = {name: datasets.Value("string") for name in ("predictions", "references")}
        return evaluate.MetricInfo(
            description=EventScores.__doc__,
            citation="",
            inputs_description=_INPUTS,
            features=datasets.Features(columns),
        )

    def add_batch(self, *, predictions: Documents, references: Documents) -> None:
        """Add documents to be scored."""
        super().add_batch(predictions=_packed(predictions), references=_packed(references))

    def add(self, *, prediction: DocumentLike, reference: DocumentLike) -> None:
        """Add one document to be scored."""
        self.add_batch(predictions=[prediction], references=[reference])

    def _compute(self, predictions: list[str], references: list[str], symmetric: Collection[str] = ()) -> Scores:
        return score(map(json.loads, references), map(json.loads, predictions), symmetric=symmetric)


def _packed(documents: Documents) -> list[str]:
    """Dictionaries stay unread, so that one without an id is numbered by its place among all batches."""
    items: Any = [documents] if isinstance(documents, str | Document | Mapping) else documents
    records = (item.to_dict() if isinstance(item, Document) else item for item in items)
    return [json.dumps(dict(record) if isinstance(record, Mapping) else record, default=str) for record in records]
