"""What the tokenised formats share: a text for the tokens, and character offsets for token offsets."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import regex

from eventive.data_loaders.assembly import UNTYPED, Record
from eventive.data_loaders.placement import without_space
from eventive.documents import EventiveError, Offsets

HAN = regex.compile(r"\p{Han}")
_TREEBANK = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_QUOTES = {"``": '"“', "''": '"”', "`": "'‘", "'": "’"}


def other_keys(record: Mapping[str, Any], known: Collection[str]) -> Record:
    """The keys that a format does not define, which come through unchanged."""
    return {key: value for key, value in record.items() if key not in known}


def _align(tokens: Sequence[str], text: str) -> list[Offsets] | None:
    offsets, cursor = [], 0
    for token in map(str.strip, tokens):
        spellings = (token, _TREEBANK.get(token, token), *_QUOTES.get(token, ""))
        while (found := next((s for s in spellings if text.startswith(s, cursor)), None)) is None:
            if cursor >= len(text) or text[cursor].isalnum():
                return None
            cursor += 1
        offsets.append((cursor, cursor + len(found)))
        cursor += len(found)
    return offsets


class Tokens:
    """Tokens laid over their own text if they align to it, and otherwise over a text made by joining them."""

    def __init__(self, tokens: Any, text: Any = None) -> None:
        if not isinstance(tokens, list) or not all(isinstance(token, str) for token in tokens):
            raise EventiveError(f"the tokens must be a list of strings, not {tokens!r:.40}")
        self.tokens: list[str] = tokens
        self.unaligned: Record = {}
        if isinstance(text, str) and (aligned := _align(tokens, text)) is not None:
            self.text, self.offsets = text, aligned
            return
        if text:
            self.unaligned = {"original_text": text}
        by_character = all(len(token) <= 1 for token in tokens) and HAN.search("".join(tokens))
        gap = "" if by_character else " "
        self.text, self.offsets, cursor = gap.join(tokens), [], 0
        for token in tokens:
            self.offsets.append((cursor, cursor + len(token)))
            cursor += len(token) + len(gap)

    def span(self, start: Any, end: Any, quote: Any = None) -> Record:
        """The characters of tokens `start` up to `end`. A quote that disagrees is passed on, to be placed."""
        if not all(type(n) in (int, float) and n % 1 == 0 for n in (start, end)):
            raise EventiveError(f"a span needs whole numbers as start and end, not {start!r:.20} and {end!r:.20}")
        start, end = int(start), int(end)
        if not 0 <= start < end <= len(self.tokens):
            raise EventiveError(f"the token offsets {start}-{end} are empty or outside the {len(self.tokens)} tokens")
        left, right = self.offsets[start][0], self.offsets[end - 1][1]
        span: Record = {"start": left, "end": right}
        found = self.text[left:right]
        if isinstance(quote, str) and quote != found and not self._quotes(quote, found, self.tokens[start:end]):
            span["text"] = quote
        return span

    @staticmethod
    def _quotes(quote: str, found: str, tokens: list[str]) -> bool:
        """Whether the quote is these tokens, allowing for a mention that was grown to whole tokens or to its hull."""
        wanted = without_space(quote)
        if wanted == without_space("".join(tokens)):
            return True
        rest, first, last = iter(without_space(found)), without_space(tokens[0]), without_space(tokens[-1])
        reaches_both_ends = len(tokens) == 1 or (
            any(wanted.startswith(first[n:]) for n in range(len(first)))
            and any(wanted.endswith(last[: n + 1]) for n in range(len(last)))
        )
        return not wanted or (reaches_both_ends and all(character in rest for character in wanted))

    def sentence(self) -> Record:
        """The fields of a document that is this one sentence."""
        tokens = [(start, end) for start, end in self.offsets if start < end]
        return {**whole_sentence(self.text), "tokens": tokens, **self.unaligned}


def whole_sentence(text: str) -> Record:
    return {"text": text, "sentences": [(0, len(text))] if text else []}


class Mentions:
    """The entities of a record, for formats whose links give spans rather than ids."""

    def __init__(self) -> None:
        self.entities: list[Record] = []
        self._by_span: dict[Offsets, list[Record]] = {}

    def add(self, span: Record, label: Any, name: Any = None, **fields: Any) -> Record:
        entity = {**fields, **span, "id": name or f"T{len(self.entities) + 1}", "type": label or UNTYPED}
        self.entities.append(entity)
        self._by_span.setdefault((span["start"], span["end"]), []).append(entity)
        return entity

    def at(self, span: Record, label: Any = None) -> Record:
        """The entity on this span, of this type if there are several. It is added if there is none."""
        there = self._by_span.get((span["start"], span["end"]))
        if not there:
            return self.add(span, label)
        return next((entity for entity in there if entity["type"] == label), there[0])
