"""Scoring a model on documents during training, and choosing its thresholds there."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from accelerate.utils import gather_object

from eventive.documents import Document
from eventive.inference.extractor import Extractor
from eventive.metrics import score
from eventive.modeling.processing import EventProcessor

Scores = dict[str, dict[str, Any]]

_THRESHOLDS = (0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7)
_SCORE_OF_KIND = {"entity": "entity", "event": "trg_c", "argument": "arg_c", "relation": "relation"}
# With fewer gold items than this, a choice made on them would be noise.
LEAST_GOLD = 100


def numbered(documents: Sequence[Document]) -> list[Document]:
    """With their positions as ids, since corpora that train together may repeat each other's."""
    return [replace(document, id=str(number)) for number, document in enumerate(documents)]


def mean_f1(scores: Scores, keys: Sequence[str]) -> float:
    """Over the keys that have gold."""
    figures = [scores[key]["f1"] for key in keys if scores[key]["gold"]]
    return sum(figures) / max(len(figures), 1)


class Validation:
    """Documents tokenised once. Each process runs its share of them, and all get the same scores."""

    def __init__(self, documents: Sequence[Document], processor: EventProcessor, keys: Sequence[str]) -> None:
        self.documents, self.processor, self.keys = numbered(documents), processor, keys
        self.encoded = processor.encode(self.documents)
        self.predictions: list[list[Any]] = []

    def run(self, extractor: Extractor, processes: int, rank: int) -> None:
        floor = min(_THRESHOLDS[0], *self.processor.thresholds().values())
        share = extractor.predict(self.encoded[rank::processes], floor)
        shares = gather_object([share]) if processes > 1 else [share]
        self.predictions = [shares[index % processes][index // processes] for index in range(len(self.encoded))]

    def predicted(self, thresholds: Mapping[str, float]) -> list[Document]:
        parts = zip(self.documents, self.encoded, self.predictions, strict=True)
        return [self.processor.assemble(*part, thresholds) for part in parts]

    def scores(self, thresholds: Mapping[str, float]) -> Scores:
        symmetric = self.processor.config.schema.symmetric_relations
        return score(self.documents, self.predicted(thresholds), symmetric=symmetric)

    def tuned_thresholds(self) -> dict[str, float]:
        """Climb to the best mean F1, one kind of prediction at a time."""
        best = self.processor.thresholds()
        scores = self.scores(best)
        best_f1 = mean_f1(scores, self.keys)
        for kind in [kind for kind in best if scores[_SCORE_OF_KIND[kind]]["gold"] >= LEAST_GOLD]:
            lower, higher = [t for t in _THRESHOLDS if t < best[kind]], [t for t in _THRESHOLDS if t > best[kind]]
            for direction in (reversed(lower), higher):
                for value in direction:
                    if (f1 := mean_f1(self.scores({**best, kind: value}), self.keys)) <= best_f1:
                        break
                    best, best_f1 = {**best, kind: value}, f1
        return best
