"""Documents to and from plain dictionaries, with every offset and id checked on the way in."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from functools import cache
from typing import Any

from eventive.documents.document import Argument, Document, Entity, Event, Offsets, Relation, Span
from eventive.documents.errors import EventiveError

DocumentLike = Document | Mapping[str, Any] | str

# Typed columns cannot hold free keys, so a dataset row carries a record's unknown keys as JSON under this name.
PACKED_EXTRA = "extra_json"
_ALWAYS_WRITTEN = frozenset({"text", "entities", "relations", "events", "arguments"})


@cache
def _keys(kind: type) -> tuple[str, ...]:
    names = [field.name for field in fields(kind) if field.name != "extra"]
    return tuple(sorted(names, key=lambda name: name != "id"))


def _plain(value: Any) -> Any:
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return dict(value)
    record = {}
    kind: type = type(value)
    for key in _keys(kind):
        item = getattr(value, key)
        if item or key in _ALWAYS_WRITTEN or item == 0 or item == "":
            record[key] = _plain(item)
    for key, item in value.extra.items():
        record.setdefault(key, item)
    return record


def document_to_dict(document: Document) -> dict[str, Any]:
    return _plain(document)


def _extra(record: Mapping[str, Any], kind: type) -> dict[str, Any]:
    known = _keys(kind)
    extra = {key: value for key, value in record.items() if key not in known}
    if packed := extra.pop(PACKED_EXTRA, None):
        try:
            extra.update(json.loads(packed))
        except (TypeError, ValueError):
            raise EventiveError(f'"{PACKED_EXTRA}" must be a JSON object in a string') from None
    return extra


def _record(value: Any, what: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise EventiveError(f"{what} must be an object, not {value!r:.40}")
    return value


def _list(record: Mapping[str, Any], key: str) -> list[Any] | tuple[Any, ...]:
    value = record.get(key)
    if value is not None and not isinstance(value, list | tuple):
        raise EventiveError(f'"{key}" must be a list, not {value!r:.40}')
    return value or ()


def _optional_name(record: Mapping[str, Any], key: str, what: str) -> str | None:
    value = record.get(key)
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise EventiveError(f'{what}: "{key}" must be a string, not {value!r:.40}')
    return str(value)


def _name(record: Mapping[str, Any], key: str, what: str) -> str:
    if not (value := _optional_name(record, key, what)):
        raise EventiveError(f'{what} has no "{key}"')
    return value


def _score(record: Mapping[str, Any], what: str) -> float | None:
    value = record.get("score")
    if value is not None and not (isinstance(value, int | float) and -math.inf < value < math.inf):
        raise EventiveError(f'{what}: "score" must be a number, not {value!r:.40}')
    return value


def _attributes(record: Mapping[str, Any], what: str) -> dict[str, str]:
    value = record.get("attributes") or {}
    if isinstance(value, list):  # a dataset row: names differ between corpora, so they cannot be columns
        pairs = [_record(pair, f"an attribute of {what}") for pair in value]
        value = {_name(pair, "name", f"an attribute of {what}"): pair.get("value") for pair in pairs}
    items = _record(value, f'"attributes" of {what}').items()
    return {name: item if isinstance(item, str) else json.dumps(item) for name, item in items if item is not None}


def _offsets(pair: Any, text: str, what: str) -> Offsets:
    whole = isinstance(pair, list | tuple) and len(pair) == 2
    if not whole or not all(type(n) is int or (type(n) is float and n.is_integer()) for n in pair):
        raise EventiveError(f"{what} needs whole numbers as start and end, not {pair!r:.40}")
    start, end = int(pair[0]), int(pair[1])
    if start < 0 or end > len(text):
        raise EventiveError(f"{what} has offsets {start}-{end}, outside the text of {len(text)} characters")
    if start >= end:
        raise EventiveError(f"{what} has offsets {start}-{end}: the end must come after the start")
    return start, end


def _anchor(record: Mapping[str, Any], text: str, what: str) -> tuple[int, int, str, tuple[Offsets, ...]]:
    start, end = _offsets((record.get("start"), record.get("end")), text, what)
    fragments = tuple(_offsets(pair, text, f"a fragment of {what}") for pair in _list(record, "fragments"))
    if any(left < start or right > end for left, right in fragments):
        raise EventiveError(f"{what} has a fragment outside its own offsets {start}-{end}")
    found, quoted = text[start:end], record.get("text")
    if quoted and quoted != found and not (fragments and quoted == " ".join(text[a:b] for a, b in fragments)):
        raise EventiveError(f"{what} quotes {quoted!r:.60}, but the text at {start}-{end} is {found!r:.60}")
    return start, end, found, fragments


def _span(value: Any, text: str, what: str) -> Span:
    record = _record(value, what)
    return Span(*_anchor(record, text, what), extra=_extra(record, Span))


def _entity(record: Mapping[str, Any], number: int, text: str) -> Entity:
    name = _optional_name(record, "id", "an entity") or f"T{number}"
    what = f"entity {name}"
    start, end, found, fragments = _anchor(record, text, what)
    head, extent = (
        None if record.get(key) is None else _span(record[key], text, f"the {key} of {what}")
        for key in ("head", "extent")
    )
    return Entity(
        name,
        _name(record, "type", what),
        start,
        end,
        found,
        score=_score(record, what),
        subtype=_optional_name(record, "subtype", what),
        fragments=fragments,
        head=head,
        extent=extent,
        cluster=_optional_name(record, "cluster", what),
        attributes=_attributes(record, what),
        extra=_extra(record, Entity),
    )


def _reference(record: Mapping[str, Any], key: str, texts: Mapping[str, str], what: str) -> str:
    name = _name(record, key, what)
    if name not in texts:
        raise EventiveError(f"{what} names {name} as its {key}, but no entity or event has that id")
    return name


def _argument(value: Any, texts: Mapping[str, str], what: str) -> Argument:
    record = _record(value, what)
    role, target = _name(record, "role", what), _reference(record, "target", texts, what)
    return Argument(
        role, target, texts[target], _score(record, what), _attributes(record, what), _extra(record, Argument)
    )


def _event(record: Mapping[str, Any], name: str, trigger: Span, texts: Mapping[str, str]) -> Event:
    what = f"event {name}"
    return Event(
        name,
        _name(record, "type", what),
        trigger,
        tuple(_argument(value, texts, f"an argument of {what}") for value in _list(record, "arguments")),
        score=_score(record, what),
        subtype=_optional_name(record, "subtype", what),
        cluster=_optional_name(record, "cluster", what),
        attributes=_attributes(record, what),
        extra=_extra(record, Event),
    )


def _relation(record: Mapping[str, Any], number: int, texts: Mapping[str, str]) -> Relation:
    name = _optional_name(record, "id", "a relation")
    what = f"relation {name or number}"
    return Relation(
        _name(record, "type", what),
        _reference(record, "source", texts, what),
        _reference(record, "target", texts, what),
        score=_score(record, what),
        id=name,
        subtype=_optional_name(record, "subtype", what),
        attributes=_attributes(record, what),
        extra=_extra(record, Relation),
    )


def document_from_dict(value: Mapping[str, Any], default_id: str = "1") -> Document:
    """Read one record. Errors name the annotation; a reader adds the file and line."""
    record = _record(value, "a document")
    text = record.get("text")
    if not isinstance(text, str):
        raise EventiveError('a document needs a "text" that is a string')

    def numbered(key: str) -> list[tuple[Mapping[str, Any], int]]:
        return [(_record(item, f'an item of "{key}"'), n) for n, item in enumerate(_list(record, key), 1)]

    entities = tuple(_entity(item, n, text) for item, n in numbered("entities"))
    events = []
    for item, n in numbered("events"):
        name = _optional_name(item, "id", "an event") or f"E{n}"
        events.append((item, name, _span(item.get("trigger"), text, f"the trigger of event {name}")))
    texts: dict[str, str] = {}
    for name, found in [(entity.id, entity.text) for entity in entities] + [(e[1], e[2].text) for e in events]:
        if name in texts:
            raise EventiveError(f"the id {name} is used by two entities or events")
        texts[name] = found
    return Document(
        text,
        _optional_name(record, "id", "a document") or default_id,
        entities,
        tuple(_relation(item, n, texts) for item, n in numbered("relations")),
        tuple(_event(*event, texts) for event in events),
        language=_optional_name(record, "language", "a document"),
        doc_id=_optional_name(record, "doc_id", "a document"),
        sentences=tuple(_offsets(pair, text, "a sentence") for pair in _list(record, "sentences")),
        tokens=tuple(_offsets(pair, text, "a token") for pair in _list(record, "tokens")),
        extra=_extra(record, Document),
    )


def as_documents(items: Iterable[DocumentLike] | DocumentLike) -> Iterator[Document]:
    """Lazily read strings, dictionaries, dataset rows or documents. A missing id is the position, from 1."""
    if isinstance(items, Mapping) and items and set(items) <= {"train", "validation", "test"}:
        raise EventiveError(f"this is a whole corpus; choose a split, as in corpus[{list(items)[-1]!r}]")
    if isinstance(items, str | Document | Mapping):
        items = [items]
    for number, item in enumerate(items, 1):
        if isinstance(item, Document):
            yield item
        elif isinstance(item, str):
            yield Document(item, str(number))
        else:
            try:
                yield document_from_dict(item, str(number))
            except EventiveError as error:
                raise EventiveError(f"document {number}: {error}") from None
