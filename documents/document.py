"""The data model: untouched text, with annotations on half-open character offsets.

Gold and predictions use the same frozen classes. A prediction has a `score`; gold has none.
`extra` holds keys that this package does not know, so that they survive reading and writing.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Offsets = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of text. A discontinuous one lists its `fragments`; `start`, `end` and `text` are then its hull's."""

    start: int
    end: int
    text: str = ""
    fragments: tuple[Offsets, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def offsets(self) -> Offsets:
        return self.start, self.end


@dataclass(frozen=True, slots=True)
class Entity:
    """A mention. `head` and `extent` are given where the corpus marks both; `cluster` is a coreference id."""

    id: str
    type: str
    start: int
    end: int
    text: str = ""
    score: float | None = None
    subtype: str | None = None
    fragments: tuple[Offsets, ...] = ()
    head: Span | None = None
    extent: Span | None = None
    cluster: str | None = None
    attributes: Mapping[str, str] = field(default_factory=dict, hash=False)
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def offsets(self) -> Offsets:
        return self.start, self.end


@dataclass(frozen=True, slots=True)
class Argument:
    """A role of an event. `target` is the id of an entity or an event; `text` is that mention's or trigger's."""

    role: str
    target: str
    text: str = ""
    score: float | None = None
    attributes: Mapping[str, str] = field(default_factory=dict, hash=False)
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class Event:
    """An event mention. An attribute that is only a flag, such as Negation, has the value "true"."""

    id: str
    type: str
    trigger: Span
    arguments: tuple[Argument, ...] = ()
    score: float | None = None
    subtype: str | None = None
    cluster: str | None = None
    attributes: Mapping[str, str] = field(default_factory=dict, hash=False)
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def offsets(self) -> Offsets:
        return self.trigger.start, self.trigger.end

    @property
    def text(self) -> str:
        return self.trigger.text


@dataclass(frozen=True, slots=True)
class Relation:
    """A directed link. `source` and `target` are ids of entities or events."""

    type: str
    source: str
    target: str
    score: float | None = None
    id: str | None = None
    subtype: str | None = None
    attributes: Mapping[str, str] = field(default_factory=dict, hash=False)
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class Document:
    """A text and its annotations.

    `doc_id` names the source that a sentence-level document was cut from. `sentences` are boundaries that came with
    the text, which models then keep. `tokens` are a corpus's own, kept for conversion; no model reads them.
    """

    text: str
    id: str = "1"
    entities: tuple[Entity, ...] = ()
    relations: tuple[Relation, ...] = ()
    events: tuple[Event, ...] = ()
    language: str | None = None
    doc_id: str | None = None
    sentences: tuple[Offsets, ...] = ()
    tokens: tuple[Offsets, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def nodes(self) -> dict[str, Entity | Event]:
        """Everything that a link can name, by id."""
        return {node.id: node for group in (self.entities, self.events) for node in group}

    def to_dict(self) -> dict[str, Any]:
        """The JSON Lines form."""
        from eventive.documents.serialization import document_to_dict

        return document_to_dict(self)

    def to_rows(self) -> list[dict[str, Any]]:
        """The events as flat rows, one an argument, ready for `pandas.DataFrame`."""
        from eventive.documents.rows import event_rows

        return event_rows(self)

    def _repr_html_(self) -> str:
        from eventive.documents.html import render_fragment

        return render_fragment(self)

    @classmethod
    def from_dict(cls, record: Mapping[str, Any], default_id: str = "1") -> Document:
        """Check and read the JSON Lines form, or a row of a loaded corpus."""
        from eventive.documents.serialization import document_from_dict

        return document_from_dict(record, default_id)
