"""Reading brat and BioNLP standoff: a `.txt` with an `.ann`, or with `.a1` and `.a2`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from eventive.data_loaders.account import Account, Place
from eventive.data_loaders.assembly import Located, Record, assemble
from eventive.data_loaders.offsets import hull
from eventive.data_loaders.text_files import is_paperwork, read_lines, read_text
from eventive.documents import Document

ANNOTATION_SUFFIXES = (".ann", ".a1", ".a2")
COREFERENCE = "Equiv"
# Notes of these types carry what a brat label cannot spell.
LABEL_NOTE, SUBTYPE_NOTE = "OriginalLabel", "Subtype"

_ID = re.compile(r"(?:[TERAMN#]\d\S*|\*)(?=\s|$)|[TERAMN#]\S*(?=\t)")
_SPAN = re.compile(r"(\S+) +(-?\d{1,12} +-?\d{1,12}(?: *; *\d{1,12} +\d{1,12})*)(?:[\t ](.*))?", re.DOTALL)
_NUMBERED_ROLE = re.compile(r"(?!(?i:arg|a)\d)(.*[^\W\d_])([2-9]|[1-9]\d{1,5})")
_SHAPES = {
    "T": "T1<tab>Type start end<tab>text",
    "E": "E1<tab>Type:T1 Role:T2",
    "R": "R1<tab>Type Arg1:T1 Arg2:T2",
    "A": "A1<tab>Name E1 [value]",
    "M": "M1<tab>Name E1",
    "N": "N1<tab>Reference T1 source:id<tab>text",
    "#": "#1<tab>AnnotatorNotes T1<tab>text",
    "*": "*<tab>Equiv T1 T2",
}


def spellable(label: str) -> str:
    """The label as a standoff line can hold it."""
    return re.sub(r"[\s:]", "_", label)


def split_role(name: str) -> tuple[str, int]:
    """`Theme2` is the second Theme. `Arg2` is a role of its own."""
    match = _NUMBERED_ROLE.fullmatch(name)
    return (match[1], int(match[2])) if match else (name, 1)


def pair_files(files: Iterable[Path]) -> list[tuple[Path, ...]]:
    """Each text with its annotation files. A text that is missing still gets its name, so that reading reports it."""
    groups: dict[Path, dict[str, Path]] = defaultdict(dict)
    for path in files:
        if path.suffix.lower() in (".txt", *ANNOTATION_SUFFIXES):
            groups[path.with_suffix("")][path.suffix.lower()] = path
    pairs = []
    for stem, group in groups.items():
        annotations = [group[".ann"]] if ".ann" in group else [group[key] for key in (".a1", ".a2") if key in group]
        if annotations or not is_paperwork(group[".txt"]):
            pairs.append((group.get(".txt", Path(f"{stem}.txt")), *annotations))
    return pairs


def siblings(path: Path) -> list[Path]:
    """The files of the document that this file is part of."""
    others = (path.with_suffix(suffix) for suffix in (".txt", *ANNOTATION_SUFFIXES))
    return [*(other for other in others if other.is_file()), path]


def _id_order(name: str) -> tuple[int, str]:
    return len(name), name


def _links(words: Sequence[str]) -> list[tuple[str, str]]:
    links = [(name, target) for name, _, target in (word.rpartition(":") for word in words)]
    if not all(name and target for name, target in links):
        raise ValueError
    return links


class _Standoff:
    """The lines of one document. They come in any order, so ids are looked up only in `record`."""

    def __init__(self, account: Account) -> None:
        self.account = account
        self.spans: dict[str, Located] = {}
        self.events: dict[str, Located] = {}
        self.relations: list[Located] = []
        self.remarks: list[Located] = []
        self.equivalents: list[tuple[Place, list[str]]] = []
        self.seen: dict[str, list[str]] = {}

    def add(self, line: str, place: Place) -> None:
        match = _ID.match(line)
        if not match:
            self.account.note("stray lines skipped", place)
            return
        name, body = match[0], line[match.end() :].lstrip()
        if name[0] in "TER":
            if self.seen.get(name) == body.split():
                self.account.note("repeated lines skipped", place)
                return
            if name in self.seen:
                self.account.bad("lines", place, f"the id {name} is used twice")
                return
            self.seen[name] = body.split()
        parse = {"T": self._span, "E": self._event, "R": self._relation, "*": self._equivalence}
        try:
            parse.get(name[0], self._remark)(name, body, place)
        except ValueError:
            self.account.bad("lines", place, f"expected {_SHAPES[name[0]]!r}, not {line[:60]!r}")

    def _span(self, name: str, body: str, place: Place) -> None:
        if not (match := _SPAN.fullmatch(body)):
            raise ValueError
        fragments = [(int(start), int(end)) for start, end in map(str.split, match[2].split(";"))]
        start, end = hull(fragments)
        self.spans[name] = Located(place, id=name, type=match[1], start=start, end=end, text=match[3] or "")
        if len(fragments) > 1:
            self.spans[name]["fragments"] = fragments

    def _event(self, name: str, body: str, place: Place) -> None:
        (label, trigger), *links = _links(body.split())
        arguments, filled = [], Counter[str]()
        numbered = {role for role, number in (split_role(written) for written, _ in links) if number > 1}
        for written, target in links:
            role, number = split_role(written)
            filled[role] += 1
            # The number is kept where order does not give it: Site2 belongs to Theme2 even with no Site before it.
            kept = {"number": number} if role in numbered and number != filled[role] else {}
            arguments.append(Located(place, role=role, target=target, **kept))
        self.events[name] = Located(place, id=name, type=label, trigger=trigger, arguments=arguments)

    def _relation(self, name: str, body: str, place: Place) -> None:
        label, *words = body.split()
        links = _links(words)
        roles = [role for role, _ in links]
        (_, source), (_, target) = links[::-1] if roles == ["Arg2", "Arg1"] else links
        kept = {} if set(roles) == {"Arg1", "Arg2"} else {"roles": roles}
        self.relations.append(Located(place, id=name, type=label, source=source, target=target, **kept))

    def _equivalence(self, _: str, body: str, place: Place) -> None:
        label, first, second, *others = body.split()
        if label.lower() == COREFERENCE.lower():
            self.equivalents.append((place, [first, second, *others]))
        else:
            self.relations += [
                Located(place, type=label, source=first, target=other, equivalence=True) for other in (second, *others)
            ]

    def _remark(self, name: str, body: str, place: Place) -> None:
        label, target, *rest = body.split(None, 2)
        self.remarks.append(Located(place, kind=name[0], type=label, target=target, text="".join(rest).strip()))

    def record(self) -> Record:
        bearers: dict[str, list[Located]] = defaultdict(list)
        for name, event in list(self.events.items()):
            if (span := self.spans.get(event["trigger"])) is None:
                problem = f"event {name} names {event['trigger']} as its trigger, but no span has that id"
                self.account.bad("events", event.place, problem)
                del self.events[name]
                continue
            bearers[span["id"]].append(event)
            event["trigger"] = Located(span.place, **{key: span[key] for key in span if key not in ("id", "type")})
        entities = [span for name, span in self.spans.items() if name not in bearers]
        events = list(self.events.values())
        for link in (*self.relations, *(argument for event in events for argument in event["arguments"])):
            for end in ("source", "target"):
                if link.get(end) in bearers:  # a trigger stands for its event, as in GENIA's coreference
                    link[end] = min((event["id"] for event in bearers[link[end]]), key=_id_order)
        bearers.update({item["id"]: [item] for item in (*entities, *events, *self.relations) if "id" in item})

        def named(target: str, place: Place) -> list[Located]:
            if target not in bearers:
                self.account.bad("lines", place, f"the line names {target}, but nothing has that id")
            return bearers.get(target, [])

        for remark in self.remarks:
            for item in named(remark["target"], remark.place):
                _attach(remark, item)
        _cluster([[item for name in names for item in named(name, place)] for place, names in self.equivalents])
        return {"entities": entities, "events": events, "relations": self.relations}


def _attach(remark: Record, item: Record) -> None:
    label, text = remark["type"], remark["text"]
    if remark["kind"] in "AM":
        item.setdefault("attributes", {})[label] = text or "true"
    elif remark["kind"] == "N":
        target, *name = text.split(None, 1) or [""]
        item.setdefault("references", []).append({"type": label, "target": target, "text": "".join(name)})
    elif label == SUBTYPE_NOTE:
        item["subtype"] = text
    elif label == LABEL_NOTE and spellable(text) == item["type"]:  # unless someone has relabelled it since
        item["type"] = text
    else:
        item.setdefault("notes", []).append({"type": label, "text": text})


def _cluster(groups: list[list[Located]]) -> None:
    """Join groups that share a member. A cluster is named after its lowest id."""
    clusters: dict[int, list[Located]] = {}
    for group in filter(None, groups):
        for item in group:
            smaller, larger = sorted((clusters.setdefault(id(i), [i]) for i in (item, group[0])), key=len)
            if smaller is not larger:
                larger += smaller
                clusters.update({id(member): larger for member in smaller})
    for members in {id(members): members for members in clusters.values()}.values():
        name = min((member["id"] for member in members), key=_id_order)
        for member in members:
            member["cluster"] = name


def read_brat(paths: Sequence[Path], name: str, account: Account) -> Document | None:
    text_file, *annotation_files = paths
    if not text_file.is_file():
        account.bad("documents", annotation_files[0], f"its text, {text_file.name}, is missing")
        return None
    with account.whole_document():
        text, standoff = read_text(text_file), _Standoff(account)
        account.note("texts with no annotation file, read as having no mentions", text_file, not annotation_files)
        for path in annotation_files:
            for number, line in enumerate(read_lines(path), 1):
                if line.strip():
                    standoff.add(line.lstrip("\ufeff \t").rstrip("\r\n"), Place(str(path), number))
        return assemble({"id": name, "text": text, **standoff.record()}, Place(str(paths[-1])), account)
    return None
