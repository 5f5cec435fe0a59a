"""Measuring a trained METOR model's entity-type overdependency on annotated documents."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from eventive.documents import Document, DocumentLike, EventiveError, as_documents
from eventive.inference.extractor import Extractor
from eventive.metrics.overdependency import Clusters
from eventive.modeling.metor.encoding import PairExample
from eventive.modeling.metor.processor import MetorProcessor

# Features are wide, so only this many encoder inputs' worth are held at once.
_CHUNK = 512


def diagnose(model: Extractor | str | Path, documents: Iterable[DocumentLike]) -> dict[str, Any]:
    """The paper's Tables 2 and 3 and every cluster behind them, as `Clusters.report` describes.

    The instances are the pairs of gold triggers and gold candidates that the model reads.
    """
    extractor = model if isinstance(model, Extractor) else Extractor.from_pretrained(model)
    processor = extractor.processor
    if not isinstance(processor, MetorProcessor):
        kind = extractor.model.config.model_type
        raise EventiveError(f"the diagnosis needs a metor model, which has features for each pair; this is {kind}")
    labels, threshold = processor.labels, processor.thresholds()["argument"]
    roles = [None, *labels.roles[1:]]
    clusters = Clusters()
    encoded = ((d, example) for d in as_documents(documents) for example in processor.encode([d], labels=True)[0])
    while chunk := list(islice(encoded, _CHUNK)):
        unlabelled = [replace(example, gold=None, keeps_features=True) for _, example in chunk]
        for (document, example), found in zip(chunk, extractor.predict([unlabelled], threshold)[0], strict=True):
            assert example.gold is not None
            for pair, role in enumerate(labels.rarest(example.gold)):
                entity_type = labels.entity_types[example.pairs[pair, 5]] or "(unknown)"
                described = partial(_example, document, example, pair)
                clusters.add(entity_type, roles[role], roles[found.roles[pair]], found.features[pair], described)
    report = clusters.report()
    if not report["kinds"]["all"]["gold"]:
        raise EventiveError("the diagnosis needs gold events with arguments whose types and roles the model knows")
    return report


def _example(document: Document, example: PairExample, pair: int) -> dict[str, Any]:
    event, candidate = example.nodes[pair]
    return {
        "document": document.id,
        "sentence": document.text[example.window.starts[0] : example.window.ends[-1]],
        "event_type": event.type,
        "trigger": document.text[slice(*event.offsets)],
        "candidate": document.text[slice(*candidate.offsets)],
    }
