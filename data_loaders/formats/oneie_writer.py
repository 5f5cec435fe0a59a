"""Writing OneIE's JSON Lines: a sentence a line, on tokens that are cut at the edges of mentions."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from eventive.data_loaders.account import Account
from eventive.data_loaders.assembly import Record
from eventive.data_loaders.formats.losses import note_lost
from eventive.data_loaders.offsets import trim
from eventive.documents import Document, Entity, Event, Offsets
from eventive.documents.segmentation import sentences_of, split_words


def _sentences(document: Document, spans: list[Offsets], line_breaks: bool) -> list[Offsets]:
    """The sentences, joined wherever a mention runs from one into the next."""
    joined: list[Offsets] = []
    for start, end in sorted([*sentences_of(document, line_breaks), *spans]):
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined or [(0, len(document.text))]


def _tokens(document: Document, spans: list[Offsets]) -> list[Offsets]:
    words = document.tokens or split_words(document.text)
    cuts = sorted({0, len(document.text), *(edge for span in (*words, *spans) for edge in span)})
    return [(start, end) for start, end in (trim(document.text, piece) for piece in pairwise(cuts)) if start < end]


def _set(**fields: object) -> Record:
    return {key: value for key, value in fields.items() if value is not None}


def oneie_lines(document: Document, line_breaks: bool, account: Account) -> Iterator[Record]:
    text, name, nodes = document.text, document.id, document.nodes()
    spans = {key: span for key, node in nodes.items() if (span := trim(text, node.offsets))[0] < span[1]}
    account.note("mentions of nothing but space not written", name, len(nodes) - len(spans))
    sentences = _sentences(document, list(spans.values()), line_breaks)
    tokens = _tokens(document, [*spans.values(), *sentences])
    token_starts, sentence_starts = [start for start, _ in tokens], [start for start, _ in sentences]
    home = {key: bisect_right(sentence_starts, start) - 1 for key, (start, _) in spans.items()}
    lines: list[Record] = [
        {
            "doc_id": document.doc_id or name,
            "sent_id": name if len(sentences) == 1 and document.sentences else f"{name}-{number}",
            **_set(lang=document.language),
            "sentence": text[start:end],
            "tokens": [text[a:b] for a, b in tokens[bisect_left(token_starts, start) : bisect_left(token_starts, end)]],
            "entity_mentions": [],
            "relation_mentions": [],
            "event_mentions": [],
        }
        for number, (start, end) in enumerate(sentences)
    ]

    def anchor(key: str) -> Record:
        first = bisect_left(token_starts, sentence_starts[home[key]])
        start, end = (bisect_left(token_starts, edge) - first for edge in spans[key])
        return {"text": text[slice(*spans[key])], "start": start, "end": end}

    def holds(kind: str, source: str, *ends: str) -> bool:
        if any(isinstance(nodes[end], Event) for end in ends):
            account.note(f"{kind} that link to an event not written", name)
        elif any(end not in home or home[end] != home.get(source) for end in ends):
            account.note(f"{kind} across sentences not written", name)
        else:
            return True
        return False

    def link(key: str, role: str) -> Record:
        return {"entity_id": key, "text": text[slice(*spans[key])], "role": role}

    for key in spans:
        node, line = nodes[key], lines[home[key]]
        attributes = dict(node.attributes)
        if isinstance(node, Entity):
            labels = _set(entity_subtype=node.subtype, mention_type=attributes.pop("mention_type", None))
            line["entity_mentions"].append({"id": key, "entity_type": node.type, **labels, **anchor(key)})
        else:
            arguments = [link(a.target, a.role) for a in node.arguments if holds("arguments", key, a.target)]
            labels = _set(event_type=node.type, event_subtype=node.subtype)
            line["event_mentions"].append({"id": key, **labels, "trigger": anchor(key), "arguments": arguments})
        account.note("attributes not written", name, len(attributes))
    for number, relation in enumerate(document.relations, 1):
        if holds("relations", relation.source, relation.source, relation.target):
            labels = _set(
                id=relation.id or f"R{number}", relation_type=relation.type, relation_subtype=relation.subtype
            )
            ends = [link(relation.source, "Arg-1"), link(relation.target, "Arg-2")]
            lines[home[relation.source]]["relation_mentions"].append({**labels, "arguments": ends})

    mentions = (*nodes.values(), *(event.trigger for event in document.events))
    links = (*document.relations, *(argument for event in document.events for argument in event.arguments))
    note_lost([document, *mentions], ("score", "fragments", "head", "extent", "cluster"), name, account)
    note_lost(links, ("score", "attributes"), name, account)
    yield from lines
