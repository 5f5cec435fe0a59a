"""One document as HTML: its highlighted text beside a list of its events and relations, set against gold if given."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from html import escape

from eventive.documents.document import Document, Entity, Event, Offsets
from eventive.documents.html_text import Highlight, render_text, span_name
from eventive.documents.matching import Annotation, Claim, attribute_claims, claims_of
from eventive.documents.mistakes import Judgement, judge
from eventive.documents.rows import attribute_label

# Mistakes are told apart by sign as well as by colour.
SIGNS = {"missed": "−", "spurious": "+", "wrong_boundary": "↔", "wrong_label": "~", "wrong_trigger": "↷"}


@dataclass
class _Item:
    """An annotation to draw. With gold, it has a judgement, and may be gold's own."""

    kind: str
    claim: Claim
    annotation: Annotation
    judgement: Judgement | None = None
    from_gold: bool = False
    arguments: list["_Item"] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        return self.judgement.verdict if self.judgement else ""


class Drawing:
    """Lays out one document. `hues` gives each type its colour; against gold, colour shows the verdict instead."""

    def __init__(
        self, document: Document, gold: Document | None, hues: Mapping[str, int], symmetric: Collection[str] = ()
    ) -> None:
        self.document, self.gold, self.hues = document, gold, hues
        self.judgements = list(judge(gold, document, symmetric)) if gold else []
        self.items = self._items(document, symmetric, from_gold=False)
        self.gold_attributes: dict[Claim, set[Claim]] = defaultdict(set)
        self.found_attributes = {claim for event in document.events for claim in attribute_claims(event)}
        if gold:
            self._add_gold(self._items(gold, symmetric, from_gold=True))
        self.items.sort(key=lambda item: (item.claim.source or item.claim.span, item.claim.span, item.from_gold))

    def _items(self, document: Document, symmetric: Collection[str], from_gold: bool) -> list[_Item]:
        judged = {(j.kind, j.gold if from_gold else j.predicted): j for j in self.judgements}
        items: list[_Item] = []
        for kind, claim, annotation in claims_of(document, symmetric):
            item = _Item(kind, claim, annotation, judged.get((kind, claim)), from_gold)
            (items[-1].arguments if kind == "argument" else items).append(item)
        return items

    def _add_gold(self, wanted: list[_Item]) -> None:
        """Add what the prediction lacks. A missed argument joins the predicted event that stands for its own."""
        stand_ins = {item.judgement: item for item in reversed(self.items) if item.kind == "trigger"}
        listed = set()
        for item in wanted:
            if item.verdict != "correct":
                self.items.append(item)
            if not isinstance(item.annotation, Event):
                continue
            self.gold_attributes[item.claim].update(attribute_claims(item.annotation))
            for argument in item.arguments if item.judgement in stand_ins else ():
                if argument.verdict == "missed" and argument.claim not in listed:
                    listed.add(argument.claim)
                    stand_ins[item.judgement].arguments.append(argument)

    def html(self, hidden: bool = False, mark_attributes: bool = False) -> str:
        # Gold's half of a near miss is in the text; the list tells of it in a note on the prediction's card.
        listed = [item for item in self.items if not item.from_gold or item.verdict == "missed"]
        cards = [self._event(item, mark_attributes) for item in listed if item.kind == "trigger"]
        cards += [self._relation(item) for item in listed if item.kind == "relation"]
        cards += [self._entity(item) for item in listed if item.kind == "entity" and item.verdict in SIGNS]
        facts = f'<span class="language">{escape(self.document.language)}</span>' if self.document.language else ""
        nothing = '<p class="nothing">No events</p>'
        return (
            f"<article{' hidden' if hidden else ''}><h2><bdi>{escape(self.document.id)}</bdi>{facts}</h2>"
            f'<div class="panes">{render_text(self.document, self._highlights())}'
            f'<div class="cards">{"".join(cards) or nothing}</div></div></article>'
        )

    def _highlights(self) -> dict[Offsets, Highlight]:
        nodes = [item for item in self.items if isinstance(item.annotation, Entity | Event)]
        repeats = Counter((item.kind, item.claim) for item in nodes)
        highlights: dict[Offsets, Highlight] = {}
        # A span takes the colour of its first label: a mistake's before a right one's, a trigger's before an entity's.
        for item in sorted(nodes, key=lambda item: (item.verdict == "correct", item.from_gold, item.kind != "trigger")):
            node, span = item.annotation, item.claim.span
            assert isinstance(node, Entity | Event)
            pieces = (node.trigger if isinstance(node, Event) else node).fragments or (span,)
            highlight = highlights.setdefault(span, Highlight(pieces, self._paint(item)))
            if highlight.pieces != pieces:
                highlight.pieces = (span,)
            if count := repeats.pop((item.kind, item.claim), 0):  # twins share a label
                highlight.labels.append(self._label(item, count))
        return highlights

    def _paint(self, item: _Item) -> str:
        side = " data-gold" if item.from_gold else ""
        if item.judgement:
            return f' data-verdict="{item.verdict}"{side}'
        return f' style="--hue:{self.hues[item.claim.label]}"' if item.claim.label in self.hues else ""

    def _label(self, item: _Item, count: int) -> str:
        """Its words are drawn by the style sheet, so that copying and searching see only the document's text."""
        sign = "gold" if item.from_gold and item.verdict != "missed" else SIGNS.get(item.verdict, "")
        words = f"{sign} {item.claim.label}{f' ×{count}' if count > 1 else ''}".strip()
        score = "" if item.annotation.score is None else f' data-score="{item.annotation.score:.2f}"'
        attributes = f'{_type(item)} data-words="{escape(words)}"{score}{self._paint(item)}'
        return f'<span class="label {item.kind}" {attributes}></span>'

    def _quote(self, span: Offsets | None) -> str:
        return f"<bdi>{escape(self.document.text[slice(*span)], quote=False)}</bdi>" if span else ""

    def _remarks(self, item: _Item) -> str:
        """The score, and for a mistake its name and what gold has instead."""
        score = "" if item.annotation.score is None else f'<span class="score">{item.annotation.score:.2f}</span>'
        if not item.judgement or item.verdict == "correct":
            return score
        note, wanted = "", item.judgement.gold
        if wanted and item.verdict != "missed" and not item.from_gold:
            words = f"<bdi>{escape(wanted.label)}</bdi> “{self._quote(wanted.span)}”"
            if item.kind == "relation":
                words = f"“{self._quote(wanted.source)}” {words}"
            elif item.verdict == "wrong_trigger":
                words += f" of <bdi>{escape(wanted.event_type or '')}</bdi> “{self._quote(wanted.source)}”"
            note = f'<span class="note">gold: {words}</span>'
        return f'<span class="verdict">{SIGNS[item.verdict]} {item.verdict.replace("_", " ")}</span>{score}{note}'

    def _card(self, item: _Item, heading: str, lines: str = "") -> str:
        span = "" if item.kind == "relation" else f' data-span="{span_name(item.claim.span)}"'
        return (
            f'<button type="button" class="card" aria-pressed="false" {_type(item)}{span}{self._paint(item)}>'
            f'<span class="heading"><bdi class="type {item.kind}">{escape(item.claim.label)}</bdi>'
            f"{heading}{self._remarks(item)}</span>{lines}</button>"
        )

    def _line(self, role: str, span: Offsets, paint: str = "", remarks: str = "") -> str:
        return (
            f'<span class="line" data-span="{span_name(span)}"{paint}><bdi class="role">{escape(role)}</bdi>'
            f'<span class="filler">{self._quote(span)}{remarks}</span></span>'
        )

    def _event(self, item: _Item, mark_attributes: bool) -> str:
        lines = (
            self._line(a.claim.label, a.claim.span, self._paint(a) if a.judgement else "", self._remarks(a))
            for a in item.arguments
        )
        return self._card(item, self._quote(item.claim.span) + self._attributes(item, mark_attributes), "".join(lines))

    def _attributes(self, item: _Item, marked: bool) -> str:
        assert isinstance(item.annotation, Event)
        own = attribute_claims(item.annotation)
        wanted = self.gold_attributes.get(item.claim, set())
        verdicts = {
            claim: "missed" if item.from_gold else "correct" if claim in wanted else "spurious" for claim in own
        }
        # Among twins, gold's attribute counts as found if any of them has it.
        verdicts |= dict.fromkeys(sorted(wanted - self.found_attributes - set(own)), "missed")
        chips = []
        for claim, verdict in verdicts.items():
            paint, sign = (f' data-verdict="{verdict}"', SIGNS.get(verdict, "")) if marked else ("", "")
            words = f"{sign} {attribute_label(claim.label, claim.detail)}".strip()
            chips.append(f'<bdi class="attribute"{paint}>{escape(words)}</bdi>')
        return "".join(chips)

    def _relation(self, item: _Item) -> str:
        ends = (("from", item.claim.source or item.claim.span), ("to", item.claim.span))
        return self._card(item, "", "".join(self._line(*end) for end in ends))

    def _entity(self, item: _Item) -> str:
        return self._card(item, self._quote(item.claim.span))


def _type(item: _Item) -> str:
    return f'data-type="{item.kind}:{escape(item.claim.label)}"'
