"""Read the inline markup that GUIDE.md describes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from eventive.data_loaders.starter.schema import ATTRIBUTE_CODES, MENTION_CODES, RELATION_CODES, SCHEMA
from eventive.documents import Argument, Document, Entity, Event, EventiveError, Relation, Span

_MARK = re.compile(
    r"""
    (?P<open>\[)
    | (?: \] | (?<!\w)(?P<word>\w[\w.'-]*)/ )
      (?: (?P<code>[A-Z]) (?P<number>\d*) (?P<relations>(?::\w+)*) (?![\w(])
        | (?P<event>[A-Z][a-z]+(?:-[A-Z][a-z]+)?) (?:\((?P<roles>[^()]*)\))? (?![\w(]) )
    | (?P<stray>[]/])
    """,
    re.VERBOSE,
)


def read_markup(path: Path) -> list[Document]:
    """The stories of one file. Their ids are `<folder>-<file>-<position>`."""
    numbered = enumerate(path.read_text(encoding="utf-8-sig").split("\n"), 1)
    lines = [(number, line.strip()) for number, line in numbered if not line.lstrip().startswith("#")]
    blocks = [list(block) for filled, block in groupby(lines, key=lambda item: bool(item[1])) if filled]
    documents = []
    for position, block in enumerate(blocks, 1):
        story = _Story()
        for number, line in block:
            try:
                story.add_sentence(line)
            except EventiveError as error:
                raise EventiveError(f"{path}, line {number}: {error}") from None
        name = f"{path.parent.name}-{path.stem}-{position}"
        documents.append(
            Document(story.text, name, tuple(story.entities), tuple(story.relations), tuple(story.events), "en")
        )
    return documents


@dataclass
class _Story:
    text: str = ""
    entities: list[Entity] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)

    def add_sentence(self, line: str) -> None:
        if self.text:
            self.text += " "
        marked = sorted(self._add_text(line), key=lambda item: item[0].start)
        mentions = [(self._add_mention(span, mark["code"]), mark) for span, mark in marked if mark["code"]]
        numbered: dict[str, Entity] = {}
        for entity, mark in mentions:
            if mark["number"] and numbered.setdefault(mark["number"], entity) is not entity:
                raise EventiveError(f"two mentions have the number {mark['number']}")
        for entity, mark in mentions:
            for link in mark["relations"].split(":")[1:]:
                code, target = _resolve(link, numbered)
                if code not in RELATION_CODES:
                    raise EventiveError(f"{code!r} is not a relation; use one of {', '.join(RELATION_CODES)}")
                self.relations.append(Relation(RELATION_CODES[code], entity.id, target.id))
        for span, mark in marked:
            if mark["event"]:
                self._add_event(span, mark["event"], (mark["roles"] or "").split(), numbered)

    def _add_text(self, line: str) -> Iterator[tuple[Span, re.Match[str]]]:
        """Append the line without its markup, and give each labelled span with its mark."""
        opened: list[int] = []
        done = 0
        for mark in _MARK.finditer(line):
            self.text += line[done : mark.start()]
            done = mark.end()
            if mark["stray"]:
                raise EventiveError(f"cannot read the label at {line[mark.start() :]!r:.30}")
            if mark["open"] or mark["word"]:
                opened.append(len(self.text))
                self.text += mark["word"] or ""
            if not mark["open"]:
                if not opened:
                    raise EventiveError(f"{mark[0]!r} closes a bracket that was never opened")
                start = opened.pop()
                words = self.text[start:]
                if not words or words != words.strip():
                    raise EventiveError(f"the span before {mark[0]!r} is empty, or starts or ends with a space")
                yield Span(start, len(self.text), words), mark
        if opened:
            raise EventiveError("a bracket is never closed")
        self.text += line[done:]

    def _add_mention(self, span: Span, code: str) -> Entity:
        if code not in MENTION_CODES:
            raise EventiveError(f"{code!r} is not a mention type; use one of {', '.join(MENTION_CODES)}")
        self.entities.append(Entity(f"T{len(self.entities) + 1}", MENTION_CODES[code], *span.offsets, span.text))
        return self.entities[-1]

    def _add_event(self, trigger: Span, kind: str, items: list[str], numbered: Mapping[str, Entity]) -> None:
        if kind not in SCHEMA.event_roles:
            raise EventiveError(f"{kind!r} is not an event type")
        arguments = []
        for role, target in (_resolve(item, numbered) for item in items if item not in ATTRIBUTE_CODES):
            if role not in SCHEMA.event_roles[kind]:
                raise EventiveError(f"{kind} has no role {role!r}; use one of {', '.join(SCHEMA.event_roles[kind])}")
            arguments.append(Argument(role, target.id, target.text))
        attributes = dict(ATTRIBUTE_CODES[item] for item in items if item in ATTRIBUTE_CODES)
        self.events.append(Event(f"E{len(self.events) + 1}", kind, trigger, tuple(arguments), attributes=attributes))


def _resolve(link: str, numbered: Mapping[str, Entity]) -> tuple[str, Entity]:
    """Split a link such as `Victim2` into its label and the mention that it names."""
    label = link.rstrip("0123456789")
    if (target := numbered.get(link.removeprefix(label))) is None:
        raise EventiveError(f"{link!r} does not end in the number of a mention on this line")
    return label, target
