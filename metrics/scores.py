"""Precision, recall and F1, micro-averaged over the sets of claims of each document."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import Any

from eventive.documents.document import Document, Event
from eventive.documents.errors import EventiveError
from eventive.documents.matching import KINDS, Claim, Documents, attribute_claims, claims_of, fractions, pair_documents
from eventive.documents.nesting import nested_sentences

Scores = dict[str, dict[str, Any]]

KEYS = (
    "entity",
    "relation",
    "trg_i",
    "trg_c",
    "arg_i",
    "arg_c",
    "arg_i_plus",
    "arg_c_plus",
    "event",
    "arg_c_given_trigger",
    "attribute",
)
GROUPINGS = ("language", "nesting", "label")


def score(gold: Documents, predicted: Documents, *, symmetric: Collection[str] = ()) -> Scores:
    """Score predictions against gold, pairing documents by id.

    Args:
        gold: Documents, dictionaries or dataset rows.
        predicted: The same. A gold document that is absent here counts against recall.
        symmetric: Relation types that match in either order.
    Returns:
        For each of `KEYS`: `precision`, `recall` and `f1` from 0 to 1, and the counts `gold`, `predicted` and
        `correct`. `attribute` is there only if gold has event attributes.
    """
    pairs = pair_documents(gold, predicted)
    counts = {key: [0, 0, 0] for key in _keys_for(pairs)}
    for pair in pairs:
        wanted, found = _compared_sets(*pair, symmetric)
        for key, count in counts.items():
            count[0] += len(wanted[key])
            count[1] += len(found[key])
            count[2] += len(wanted[key] & found[key])
    return {key: fractions(*count) for key, count in counts.items()}


def score_by(gold: Documents, predicted: Documents, by: str, *, symmetric: Collection[str] = ()) -> dict[str, Scores]:
    """What `score` gives, for each group. The counts of the groups add up to the whole.

    Args:
        by: "language" (the gold document's), "nesting" (whether the gold sentence has nested spans) or "label".
            A label has only the keys that compare it: a role has `arg_c` but no `entity` or `arg_i`.
    """
    if by not in GROUPINGS:
        raise EventiveError(f"scores are grouped by {', '.join(GROUPINGS[:-1])} or {GROUPINGS[-1]}, not by {by!r}")
    pairs = pair_documents(gold, predicted)
    keys = _keys_for(pairs)
    counts: dict[str, dict[str, Counter[int]]] = defaultdict(lambda: defaultdict(Counter))
    for document, prediction in pairs:
        groups, group_of = _grouping(document, by)
        for group in groups:
            counts.setdefault(group, {key: Counter() for key in keys})
        wanted, found = _compared_sets(document, prediction, symmetric)
        for key in keys:
            for column, claims in enumerate((wanted[key], found[key], wanted[key] & found[key])):
                for group in filter(None, map(group_of, claims)):
                    counts[group][key][column] += 1
    return {
        group: {key: fractions(table[key][0], table[key][1], table[key][2]) for key in keys if key in table}
        for group, table in sorted(counts.items())
    }


def _grouping(document: Document, by: str) -> tuple[list[str], Callable[[Claim], str]]:
    """The groups that get every key, even with nothing to count, and the group of a claim."""
    if by == "label":
        return [], lambda claim: claim.label
    if by == "language":
        language = document.language or "unknown"
        return [language], lambda claim: language
    # An offset lies in a nested sentence when an odd number of these edges come before it.
    edges = [offset for sentence, nested in nested_sentences(document).items() if nested for offset in sentence]
    names = ["non-nested", "nested"]
    return names, lambda claim: names[bisect_right(edges, claim.span[0]) % 2]


def _keys_for(pairs: list[tuple[Document, Document]]) -> tuple[str, ...]:
    has_attributes = any(event.attributes for document, _ in pairs for event in document.events)
    return KEYS if has_attributes else KEYS[:-1]


def _compared_sets(gold: Document, predicted: Document, symmetric: Collection[str]) -> Iterator[dict[str, set[Claim]]]:
    """The claims that each key compares: gold's, then the prediction's."""
    sides = _sets(gold, symmetric), _sets(predicted, symmetric)
    right = {(claim.label, claim.span) for claim in sides[0]["trg_c"] & sides[1]["trg_c"]}
    for sets in sides:
        sets["arg_c_given_trigger"] = {c for c in sets["arg_c_plus"] if (c.event_type, c.source) in right}
        yield sets


def _sets(document: Document, symmetric: Collection[str]) -> dict[str, set[Claim]]:
    sets: dict[str, set[Claim]] = {key: set() for key in KEYS}
    events: list[tuple[Event, list[Claim]]] = []
    for kind, claim, annotation in claims_of(document, symmetric):
        sets[KINDS[kind]].add(claim)
        if isinstance(annotation, Event):
            events.append((annotation, []))
        elif kind == "argument":
            events[-1][1].append(claim)
    for event, arguments in events:
        trigger = event.offsets
        sets["trg_i"].add(Claim("", trigger))
        sets["event"].add(Claim(event.type, trigger, detail=frozenset(arguments)))
        sets["attribute"].update(attribute_claims(event))
    for role, span, source, event_type, _ in sets["arg_c_plus"]:
        sets["arg_i"].add(Claim("", span, None, event_type))
        sets["arg_c"].add(Claim(role, span, None, event_type))
        sets["arg_i_plus"].add(Claim("", span, source, event_type))
    return sets
