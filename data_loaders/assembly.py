"""From a record in the JSON Lines form, which every reader produces, to a checked `Document`."""

from collections.abc import Iterator
from typing import Any

from eventive.data_loaders.account import Account, Place
from eventive.data_loaders.offsets import hull
from eventive.data_loaders.placement import Claim, Fragments, place_spans
from eventive.documents import Document, EventiveError

Record = dict[str, Any]
UNTYPED = "Entity"  # the type of a span that a corpus marks only as an argument


class Located(dict[str, Any]):
    """A part of a record that has a line of its own."""

    def __init__(self, place: Place, /, **fields: Any) -> None:
        super().__init__(fields)
        self.place = place


def assemble(record: Any, place: Place, account: Account, default_id: str = "1") -> Document | None:
    """Read a record, repairing its offsets if need be. None means that the account skipped it."""
    try:
        return Document.from_dict(record, default_id)
    except EventiveError:
        pass
    if isinstance(record, dict) and isinstance(record.get("text"), str):
        prune_links(record, _place_all(record, place, account), place, account)
    try:
        return Document.from_dict(record, default_id)
    except EventiveError as error:
        account.bad("documents", place, error)
        return None


# The record is not yet checked here. Whatever is malformed is passed over, for `Document.from_dict` to name.
def _items(record: Record, key: str) -> list[Record]:
    value = record.get(key)
    return value if isinstance(value, list) and all(isinstance(item, dict) for item in value) else []


def _pairs(value: Any) -> Fragments:
    whole = isinstance(value, list) and all(
        isinstance(pair, list | tuple) and len(pair) == 2 and type(pair[0]) is type(pair[1]) is int for pair in value
    )
    return tuple((start, end) for start, end in value) if whole else ()


def _nodes(record: Record) -> Iterator[tuple[str, str, Record]]:
    for key, kind, prefix in (("entities", "entity", "T"), ("events", "event", "E")):
        for number, node in enumerate(_items(record, key), 1):
            if node.get("id") in (None, ""):
                node["id"] = f"{prefix}{number}"
            yield kind, str(node["id"]), node


def _place_all(record: Record, place: Place, account: Account) -> set[str]:
    """Put every span where it really lies. Returns the ids of the mentions that could not be placed."""
    text, claims, owners = record["text"], [], []
    for kind, name, node in _nodes(record):
        parts = {f"the {key} of {kind} {name}": node.get(key) for key in ("trigger", "head", "extent")}
        for label, span in ({f"entity {name}": node} | parts if kind == "entity" else parts).items():
            if isinstance(span, dict) and (whole := _pairs([(span.get("start"), span.get("end"))])):
                quote = span["text"] if isinstance(span.get("text"), str) else ""
                fragments = _pairs(span.get("fragments")) or whole
                claims.append(Claim(fragments, quote, label, getattr(span, "place", place)))
                owners.append((name, span))
    units = {key: pairs for key in ("sentences", "tokens") if (pairs := _pairs(record.get(key)))}
    claims += [Claim((pair,), "", f"a {key[:-1]}", place) for key, pairs in units.items() for pair in pairs]

    placed, lost = iter(place_spans(text, claims, account)), set()
    for (name, span), found in zip(owners, placed, strict=False):
        if found is None:
            lost.add(name)
        else:
            span["start"], span["end"] = hull(found)
            span.update(text="", fragments=list(found) if len(found) > 1 else None)
    for key, pairs in units.items():
        record[key] = [found[0] for _, found in zip(pairs, placed, strict=False) if found]
    return lost


def prune_links(record: Record, lost: set[str], place: Place, account: Account) -> None:
    """Remove the `lost` mentions and the links to them. A link to an id that was never there is bad."""
    known = {name for _, name, _ in _nodes(record)} - lost

    def holds(link: Record, ends: tuple[str, ...], kind: str, owner: str) -> bool:
        where = getattr(link, "place", place)
        for name in (str(link[end]) for end in ends if link.get(end) is not None):
            if name in lost:
                account.note(f"{kind} left out with their mention", where)
                return False
            if name not in known:
                account.bad(kind, where, f"{owner} names {name}, but no entity or event has that id")
                return False
        return True

    for event in _items(record, "events"):
        if str(event["id"]) in lost:
            account.note("arguments left out with their mention", place, len(_items(event, "arguments")))
        elif arguments := _items(event, "arguments"):
            owner = f"an argument of event {event['id']}"
            event["arguments"] = [link for link in arguments if holds(link, ("target",), "arguments", owner)]
    if relations := _items(record, "relations"):
        record["relations"] = [
            link for link in relations if holds(link, ("source", "target"), "relations", "a relation")
        ]
    for key in ("entities", "events"):
        if nodes := _items(record, key):
            record[key] = [node for node in nodes if str(node["id"]) not in lost]
