"""Reading DyGIE++: a document a line, on token offsets from the document's start with an inclusive end.

The one-sentence form that EEQA derives from it, in which PHEE is published, is read too.
"""

from itertools import accumulate, pairwise
from typing import Any

from eventive.data_loaders.assembly import Record
from eventive.data_loaders.formats.tokens import Mentions, Tokens, other_keys
from eventive.documents import EventiveError

_LAYERS = {"sentences": "sentence", "ner": "ner", "relations": "relation", "events": "event"}
_KEYS = ("doc_key", "s_start", "clusters", "event_clusters", *_LAYERS, *_LAYERS.values())


def recognises(record: Record) -> bool:
    return {"doc_key", "sentences"} <= record.keys() or (isinstance(record.get("sentence"), list) and "event" in record)


def to_record(line: Record) -> Record:
    if "sentences" in line:
        layers = {key: line.get(key) or [] for key in _LAYERS}
    else:
        layers = {key: [line.get(singular) or []] for key, singular in _LAYERS.items()}
    if not all(isinstance(sentence, list) for sentence in layers["sentences"]):
        raise EventiveError('"sentences" must be a list of lists of tokens')
    tokens, mentions = Tokens([token for sentence in layers["sentences"] for token in sentence]), Mentions()
    base = line.get("s_start") or 0

    def span(first: Any, last: Any) -> Record:
        return tokens.span(first - base, last - base + 1)

    def items(key: str) -> list[Any]:
        return [item for sentence in layers[key] for item in sentence]

    for first, last, label, *_ in items("ner"):
        mentions.add(span(first, last), label)
    relations = [
        {"type": label, "source": mentions.at(span(a, b))["id"], "target": mentions.at(span(c, d))["id"]}
        for a, b, c, d, label, *_ in items("relations")
    ]
    events = []
    for (*indices, label), *arguments in items("events"):
        links = [{"role": role, "target": mentions.at(span(first, last))["id"]} for first, last, role, *_ in arguments]
        events.append({"type": label, "trigger": span(indices[0], indices[-1]), "arguments": links})
    for number, cluster in enumerate(line.get("clusters") or (), 1):
        for first, last in cluster:
            mentions.at(span(first, last))["cluster"] = f"C{number}"
    event_clusters = {
        span(first, last)["start"]: f"H{number}"
        for number, cluster in enumerate(line.get("event_clusters") or (), 1)
        for first, last in cluster
    }
    for event in events:
        event["cluster"] = event_clusters.get(event["trigger"]["start"])
    cuts = accumulate(map(len, layers["sentences"]), initial=0)
    sentences = (tokens.span(start, end) for start, end in pairwise(cuts) if start < end)
    return {
        **other_keys(line, _KEYS),
        **tokens.sentence(),
        "id": line.get("doc_key", line.get("id")),
        "sentences": [(found["start"], found["end"]) for found in sentences if found["start"] < found["end"]],
        "entities": mentions.entities,
        "relations": relations,
        "events": events,
    }
