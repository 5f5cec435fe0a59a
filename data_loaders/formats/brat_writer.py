"""Writing brat standoff."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from eventive.data_loaders.account import Account
from eventive.data_loaders.formats.brat import COREFERENCE, LABEL_NOTE, SUBTYPE_NOTE, spellable, split_role
from eventive.data_loaders.formats.losses import note_lost
from eventive.documents import Document, Entity, Event, Relation, Span
from eventive.documents.segmentation import encodable

_UNSAFE_IN_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]|^\.|^~')
_LONGEST_NAME = 200  # bytes; file systems allow 255
_HELD_KEYS = ("notes", "references", "number", "roles", "equivalence")


def _one_line(text: object) -> str:
    return re.sub(r"[\t\r\n\v\f\x1c-\x1e\x85\u2028\u2029]", " ", str(text))


def _records(value: Any, keys: set[str]) -> list[Mapping[str, Any]]:
    return [item for item in value if isinstance(item, Mapping) and keys <= item.keys()] if type(value) is list else []


class _Writer:
    def __init__(self, document: Document, text: str, account: Account) -> None:
        self.document, self.text, self.account = document, text, account
        self.lines: list[str] = []
        self.taken = {item.id for item in (*document.nodes().values(), *document.relations)}
        self.counters: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        self.used: set[str] = set()
        self.names = {entity.id: self.name("T", entity.id) for entity in document.entities}
        self.names |= {event.id: self.name("E", event.id) for event in document.events}

    def name(self, prefix: str, own: str | None = None) -> str:
        """The item's own id if brat allows it, and otherwise a new one."""
        if own and own not in self.used and re.fullmatch(rf"{prefix}[0-9]+", own):
            self.used.add(own)
            return own
        self.account.note("ids replaced by brat's own", self.document.id, own is not None)
        return next(name for number in self.counters[prefix] if (name := f"{prefix}{number}") not in self.taken)

    def word(self, label: str) -> str:
        self.account.note("labels with a space or colon respelled", label, spellable(label) != label)
        return spellable(label)

    def span(self, name: str, label: str, span: Entity | Span) -> None:
        fragments = span.fragments or (span.offsets,)
        offsets = ";".join(f"{start} {end}" for start, end in fragments)
        quote = " ".join(self.text[start:end] for start, end in fragments)
        self.lines.append(f"{name}\t{spellable(label)} {offsets}\t{_one_line(quote)}")

    def remarks(self, name: str, item: Entity | Event | Relation) -> None:
        for key, value in item.attributes.items():
            written = "" if value == "true" else " " + self.word(value)
            self.lines.append(f"{self.name('A')}\t{self.word(key)} {name}{written}")
        notes = [(LABEL_NOTE, item.type)] if spellable(item.type) != item.type else []
        notes += [(SUBTYPE_NOTE, item.subtype)] if item.subtype else []
        notes += [(note["type"], note["text"]) for note in _records(item.extra.get("notes"), {"type", "text"})]
        self.lines += [f"{self.name('#')}\t{self.word(str(kind))} {name}\t{_one_line(text)}" for kind, text in notes]
        for link in _records(item.extra.get("references"), {"type", "target", "text"}):
            kind, target, text = self.word(str(link["type"])), _one_line(link["target"]), _one_line(link["text"])
            self.lines.append(f"{self.name('N')}\t{kind} {name} {target}\t{text}")

    def event(self, event: Event, trigger: str) -> None:
        words, filled = [f"{spellable(event.type)}:{trigger}"], Counter[str]()
        for argument in event.arguments:
            filled[argument.role] += 1
            role, number = self.word(argument.role), argument.extra.get("number")
            number = number if type(number) is int else filled[argument.role]
            # A role such as Arg1 repeats as it is, since a number after it would make another role.
            written = f"{role}{number}" if split_role(f"{role}{number}") == (role, number) else role
            self.account.note("roles whose final digit will be read as a count", role, split_role(written)[0] != role)
            words.append(f"{written}:{self.names[argument.target]}")
        self.lines.append(f"{self.names[event.id]}\t{' '.join(words)}")
        self.remarks(self.names[event.id], event)

    def relation(self, relation: Relation) -> None:
        source, target = self.names[relation.source], self.names[relation.target]
        if relation.extra.get("equivalence"):
            self.lines.append(f"*\t{self.word(relation.type)} {source} {target}")
            return
        roles, name = relation.extra.get("roles"), self.name("R", relation.id)
        first, second = map(spellable, map(str, roles)) if type(roles) is list and len(roles) == 2 else ("Arg1", "Arg2")
        self.lines.append(f"{name}\t{spellable(relation.type)} {first}:{source} {second}:{target}")
        self.remarks(name, relation)

    def annotations(self) -> str:
        for entity in self.document.entities:
            self.span(self.names[entity.id], entity.type, entity)
            self.remarks(self.names[entity.id], entity)
        triggers: dict[tuple[str, Span], str] = {}
        for event in self.document.events:
            if (key := (event.type, event.trigger)) not in triggers:
                triggers[key] = self.name("T")
                self.span(triggers[key], *key)
            self.event(event, triggers[key])
        for relation in self.document.relations:
            self.relation(relation)
        clusters = defaultdict(list)
        for node in self.document.nodes().values():
            if node.cluster:
                clusters[type(node), node.cluster].append(self.names[node.id])
        self.lines += [f"*\t{COREFERENCE} {' '.join(names)}" for names in clusters.values() if len(names) > 1]
        return "".join(f"{line}\n" for line in self.lines)


def write_brat(documents: Iterable[Document], folder: Path, account: Account) -> None:
    """A `.txt` and an `.ann` for each document, named after its id."""
    uses: Counter[str] = Counter()
    for document in documents:
        name = _UNSAFE_IN_NAME.sub("_", document.id).encode()[:_LONGEST_NAME].decode(errors="ignore") or "_"
        while uses[(key := name.casefold())]:  # some file systems ignore case
            uses[key] += 1
            name = f"{name}-{uses[key]}"
        uses[key] += 1
        account.note("document ids changed to make file names", document.id, name != document.id)
        text = encodable(document.text).replace("\0", "\ufffd")
        account.note("texts with characters that a text file cannot hold, replaced", document.id, text != document.text)
        # Reading removes one byte-order mark, so a text that starts with one needs another.
        encoding = "utf-8-sig" if text.startswith("\ufeff") else "utf-8"
        (folder / f"{name}.txt").write_bytes(text.encode(encoding))
        (folder / f"{name}.ann").write_bytes(encodable(_Writer(document, text, account).annotations()).encode())

        arguments = [argument for event in document.events for argument in event.arguments]
        items = (*document.nodes().values(), *document.relations, *(event.trigger for event in document.events))
        note_lost([document], ("language", "doc_id", "sentences", "tokens"), document.id, account)
        note_lost(items, ("score", "head", "extent"), document.id, account, _HELD_KEYS)
        note_lost(arguments, ("score", "attributes"), document.id, account, _HELD_KEYS)
