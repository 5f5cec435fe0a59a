"""A corpus in the terms of the JSEEGraph paper's Tables 1 to 3: sizes, label inventories and nesting."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from eventive.data_loaders.ldc import published
from eventive.data_loaders.ldc.variants import ON_HEADS
from eventive.data_loaders.split_names import SPLITS
from eventive.documents import Document, Event, Offsets
from eventive.documents.nesting import nested_pairs, nested_sentences
from eventive.documents.segmentation import infer_line_breaks

SIZES = ("documents", *published.COLUMNS, "cross_sentence_links")
NESTING = published.NESTING_COLUMNS
_PAIR_KINDS = ("entity_entity", "trigger_entity", "trigger_trigger")  # by the number of triggers in the pair


def _cross_sentence_links(document: Document, sentences: Sequence[Offsets]) -> int:
    starts = [start for start, _ in sentences]
    home = {name: bisect_right(starts, node.offsets[0]) for name, node in document.nodes().items()}
    links = [(relation.source, relation.target) for relation in document.relations]
    links += [(event.id, argument.target) for event in document.events for argument in event.arguments]
    return sum(home[source] != home[target] for source, target in links)


def _counts(document: Document, line_breaks: bool) -> Counter[str]:
    sentences = nested_sentences(document, line_breaks)
    counts = Counter(_PAIR_KINDS[sum(isinstance(node, Event) for node in pair)] for pair in nested_pairs(document))
    counts.update(
        documents=1,
        sentences=len(sentences),
        nested_sentences=sum(sentences.values()),
        events=len(document.events),
        arguments=sum(len(event.arguments) for event in document.events),
        entities=len(document.entities),
        relations=len(document.relations),
        cross_sentence_links=_cross_sentence_links(document, list(sentences)),
    )
    return counts


def _labels(documents: Sequence[Document]) -> dict[str, dict[str, int]]:
    events = [event for document in documents for event in document.events]
    found = {
        "event_types": Counter(event.type for event in events),
        "roles": Counter(argument.role for event in events for argument in event.arguments),
        "entity_types": Counter(entity.type for document in documents for entity in document.entities),
        "relation_types": Counter(relation.type for document in documents for relation in document.relations),
    }
    return {kind: dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))) for kind, counts in found.items()}


def describe(corpus: Mapping[str, Sequence[Document]]) -> dict[str, Any]:
    """Counts by split, labels and nesting; and counts and nesting again for each language that documents name."""
    documents = [document for part in corpus.values() for document in part]
    line_breaks = infer_line_breaks(documents)
    totals: dict[str | None, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for split, part in corpus.items():
        for document in part:
            counts = _counts(document, line_breaks)
            for language in {None, document.language}:
                totals[language][split].update(counts)

    def tables(splits: Mapping[str, Counter[str]]) -> dict[str, Any]:
        return {
            "splits": {split: {key: counts[key] for key in SIZES} for split, counts in splits.items()},
            "nesting": {key: sum(counts[key] for counts in splits.values()) for key in NESTING},
        }

    labels = _labels(documents)
    return {
        **tables(totals.pop(None)),
        "inventory": {kind: len(counts) for kind, counts in labels.items()},
        "labels": labels,
        "languages": {language: tables(totals[language]) for language in sorted(map(str, totals))},
    }


def published_counts(format: str, variant: str) -> dict[str, Any] | None:
    """The paper's figures in the shape of `describe`, if the corpus is one of the paper's."""
    if format not in published.COUNTS:
        return None
    setting = "e+" if variant in ON_HEADS else "e++"
    languages = {
        language: {
            "splits": {
                split: dict(zip(published.COLUMNS, row, strict=True)) for split, row in zip(SPLITS, rows, strict=True)
            },
            "nesting": dict(zip(NESTING, published.NESTING[format, setting][language], strict=True)),
        }
        for language, rows in published.COUNTS[format].items()
    }
    return {"variant": setting, "inventory": published.INVENTORY[format], "languages": languages}
