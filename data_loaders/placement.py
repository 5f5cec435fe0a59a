"""Checking spans against the text that they quote, and repairing shifted offsets. Every reader uses this.

Offsets usually go wrong for a whole file at once, because another program counted line ends or emoji differently.
So a way of counting that fits the file is sought first. The nearest match alone would often be another occurrence of
the same word.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from eventive.data_loaders.account import Account, Place
from eventive.data_loaders.offsets import OffsetMap, hull, rewrite
from eventive.documents import Offsets

NEAR = 70  # how far a single span may move, in characters
SLIP = 2  # a miss this small is a slip, and wins over any match that is CLEAR_LEAD further away
CLEAR_LEAD = 10

Fragments = tuple[Offsets, ...]
Comparable = Callable[[str], str]


@dataclass(frozen=True, slots=True)
class Claim:
    """Where a file says that a span lies, and what it says is there. An empty quote can only be checked for range."""

    fragments: Fragments
    quote: str
    name: str
    place: Place
    essential: bool = True  # if not, it is counted and left out when it cannot be placed


def without_space(text: str) -> str:
    return unicodedata.normalize("NFC", "".join(text.split()))


class _Rule(NamedTuple):
    name: str
    pattern: re.Pattern[str]
    counted_as: Callable[[str], str]


_LINE_ENDS = (
    _Rule("CRLF as one character", re.compile("\r\n"), lambda _: "\n"),
    _Rule("line ends as two characters", re.compile("(?<!\r)\n"), lambda _: "\r\n"),
)
_UNITS = (
    _Rule("UTF-16 units", re.compile("[\U00010000-\U0010ffff]"), lambda _: "??"),
    _Rule("UTF-8 bytes", re.compile("[^\0-\x7f]"), lambda found: "?" * len(found.encode(errors="surrogatepass"))),
)
_PADDING = (_Rule("no trailing spaces", re.compile(r"(?<![ \t])[ \t]+(?=[\r\n])"), lambda _: ""),)
_MARK = _Rule("a byte-order mark", re.compile(r"\A"), lambda _: "\ufeff")
_DECLARATION = _Rule("no XML declaration", re.compile(r"\A<\?xml[^>]*>\s*"), lambda _: "")


def _countings(text: str, all_quoted: bool) -> Iterator[tuple[str, list[OffsetMap]]]:
    """Other ways to count this text, simplest first: a name, and the maps that lead back to its characters."""
    # Any span that is one too high fits a byte-order mark, which is too little evidence to shift unquoted ones.
    groups = ((_DECLARATION, _MARK) if all_quoted else (_DECLARATION,), _PADDING, _LINE_ENDS, _UNITS)
    choices = [[None, *(rule for rule in group if rule.pattern.search(text))] for group in groups]
    for rules in sorted(([rule for rule in chosen if rule] for chosen in product(*choices)), key=len)[1:]:
        counted, maps = text, []
        for rule in rules:
            edits = [(*match.span(), rule.counted_as(match[0])) for match in rule.pattern.finditer(counted)]
            counted, moves = rewrite(counted, edits)
            maps.append(moves.inverse())
        yield " and ".join(rule.name for rule in rules), maps[::-1]


def _recount(fragments: Fragments, maps: list[OffsetMap]) -> Fragments:
    for moves in maps:
        fragments = tuple(map(moves, fragments))
    return fragments


@dataclass(frozen=True)
class _Text:
    text: str
    comparable: Comparable

    def fits(self, fragments: Fragments, quote: str) -> bool:
        if not all(0 <= start < end <= len(self.text) for start, end in fragments):
            return False
        found = " ".join(self.text[start:end] for start, end in fragments)
        if not quote or found == quote:
            return True
        return self.comparable(quote) in map(self.comparable, (found, self.text[slice(*hull(fragments))]))

    def snug(self, fragments: Fragments, quote: str) -> Fragments:
        """Without the space at either edge that the quote does not have."""
        if len(fragments) > 1 or not quote.strip():
            return fragments
        start, end = fragments[0]
        found = self.text[start:end]
        left = 0 if quote[0].isspace() else len(found) - len(found.lstrip())
        right = 0 if quote[-1].isspace() else len(found) - len(found.rstrip())
        return ((start + left, end - right),)

    def near_matches(self, fragments: Fragments, quote: str) -> list[tuple[int, Fragments]]:
        """The quote's occurrences of about the stated length, nearest first, with their distances."""
        start, end = hull(fragments)
        if not quote.strip() or start < 0 or start >= end or end > len(self.text) + SLIP:
            return []
        matches = []
        stretches = sorted(range(-SLIP, SLIP + 1), key=abs) if len(fragments) == 1 else [0]
        position = max(start - NEAR, 0) - 1
        while (position := self.text.find(quote.lstrip()[0], position + 1, start + NEAR + 1)) >= 0:
            shift = position - start
            options = (tuple((a + shift, b + shift + stretch) for a, b in fragments) for stretch in stretches)
            if found := next((option for option in options if self.fits(option, quote)), None):
                matches.append((abs(shift), found))
        return sorted(matches)

    def moved(self, fragments: Fragments, quote: str, drifting: bool) -> Fragments | None:
        matches = self.near_matches(fragments, quote)
        if not matches:
            return None
        (distance, found), rivals = matches[0], matches[1:]
        if distance <= SLIP and not drifting:
            return None if rivals and rivals[0][0] < distance + CLEAR_LEAD else found
        start, end = hull(self.snug(found, quote))
        edges = (self.text[max(edge - 1, 0) : edge + 1] for edge in (start, end))
        inside_a_word = any(len(pair) == 2 and pair.isascii() and pair.isalpha() for pair in edges)
        return None if rivals or inside_a_word else found

    def problem(self, claim: Claim, fragments: Fragments) -> str:
        start, end = hull(fragments)
        stated = "{}-{}".format(*hull(claim.fragments))
        if start < 0 or end > len(self.text):
            return f"{claim.name} has offsets {stated}, outside the text of {len(self.text)} characters"
        if any(left >= right for left, right in fragments):
            return f"{claim.name} has offsets {stated}: the end must come after the start"
        found = self.text[start : min(end, start + 60)]
        return f"{claim.name} quotes {claim.quote[:60]!r}, but the text at {stated} is {found!r}"


def place_spans(
    text: str, claims: Sequence[Claim], account: Account, comparable: Comparable = without_space
) -> list[Fragments | None]:
    """Where each claim really lies. One that cannot be placed is an error, or None if the account skips those."""
    source = _Text(text, comparable)

    def misses(spans: list[Fragments]) -> list[int]:
        return [n for n, claim in enumerate(claims) if not source.fits(spans[n], claim.quote)]

    def quoted(numbers: list[int]) -> int:
        return sum(bool(claims[n].quote) for n in numbers)

    spans = [claim.fragments for claim in claims]
    failed, chosen = misses(spans), None
    if quoted(failed):
        # A counting that leaves some spans wrong must put right more than a chance one would.
        needed = quoted(failed) - 1
        for name, maps in _countings(text, all(claim.quote for claim in claims)):
            recounted = [_recount(claim.fragments, maps) for claim in claims]
            left = misses(recounted)
            if not left or quoted(left) < needed:
                spans, failed, chosen, needed = recounted, left, name, quoted(left)
            if not failed:
                break
    if chosen:
        account.note(f"documents whose offsets count {chosen}, recounted", claims[0].place.file)

    # When many spans miss, the text has drifted by an unknown amount: near matches hold only if all are found.
    drifting = len(failed) > max(4, len(claims) // 5)
    moves = {n: source.moved(spans[n], claims[n].quote, drifting) for n in failed}
    unplaced = [n for n in failed if moves[n] is None]
    if drifting and unplaced:
        unplaced += [n for n in failed if moves[n] is not None]
        moves = dict.fromkeys(failed)
    for n in unplaced:
        if claims[n].essential:
            account.bad("spans", claims[n].place, source.problem(claims[n], spans[n]))
        else:
            account.note("misplaced scopes and other spans that no model reads, left out", claims[n].place)
    for n in failed:
        account.note("spans moved to the text that they quote", claims[n].place, moves[n] is not None)
    placed = (moves.get(n, span) for n, span in enumerate(spans))
    return [span and source.snug(span, claim.quote) for span, claim in zip(placed, claims, strict=True)]
