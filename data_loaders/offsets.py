"""Editing a text while keeping track of where its spans go."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from eventive.documents import Offsets

Edit = tuple[int, int, str]


@dataclass(frozen=True)
class OffsetMap:
    """The stretches that were replaced, as parallel lists in text order. An edge inside one grows to cover it."""

    old_starts: list[int]
    old_ends: list[int]
    new_starts: list[int]
    new_ends: list[int]

    def __call__(self, span: Offsets) -> Offsets:
        start, end = span
        if (i := bisect_right(self.old_starts, start) - 1) >= 0:
            start = self.new_starts[i] if start < self.old_ends[i] else self.new_ends[i] + start - self.old_ends[i]
        if (i := bisect_left(self.old_starts, end) - 1) >= 0:
            end = self.new_ends[i] + max(end - self.old_ends[i], 0)
        return start, end

    def inverse(self) -> OffsetMap:
        return OffsetMap(self.new_starts, self.new_ends, self.old_starts, self.old_ends)


def rewrite(text: str, edits: Iterable[Edit]) -> tuple[str, OffsetMap]:
    """Apply `(start, end, replacement)` edits, which come in order and do not overlap."""
    moves, pieces, cursor, length = OffsetMap([], [], [], []), [], 0, 0
    for start, end, replacement in edits:
        pieces += [text[cursor:start], replacement]
        length += start - cursor
        moves.old_starts.append(start)
        moves.old_ends.append(end)
        moves.new_starts.append(length)
        length += len(replacement)
        moves.new_ends.append(length)
        cursor = end
    return "".join([*pieces, text[cursor:]]), moves


def trim(text: str, span: Offsets) -> Offsets:
    """The span without space at its edges."""
    found = text[span[0] : span[1]]
    return span[1] - len(found.lstrip()), span[0] + len(found.rstrip())


def hull(fragments: Iterable[Offsets]) -> Offsets:
    starts, ends = zip(*fragments, strict=True)
    return min(starts), max(ends)
