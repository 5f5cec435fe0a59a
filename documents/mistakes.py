"""Naming what is wrong with a prediction, by pairing it with the gold claim that it nearly matches."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator
from typing import NamedTuple

from eventive.documents.document import Document, Offsets
from eventive.documents.matching import KINDS, Claim, claims_of

VERDICTS = ("correct", "missed", "spurious", "wrong_boundary", "wrong_label", "wrong_trigger")

# In order, what two claims with overlapping spans must share to be one mistake. Only an argument has an event type,
# so for the other kinds the two rules on triggers find nothing that is left.
_NEAR_MISSES: tuple[tuple[str, Callable[[Claim], Hashable]], ...] = (
    ("wrong_label", lambda c: (c.span, c.source, c.event_type) if c.event_type else frozenset((c.span, c.source))),
    ("wrong_trigger", lambda c: (c.span, c.source) if c.event_type else c),
    ("wrong_boundary", lambda c: (c.label, c.event_type, c.source if c.event_type else None)),
    ("wrong_trigger", lambda c: (c.span, c.label) if c.event_type else c),
)


class Judgement(NamedTuple):
    """A gold claim, a predicted claim, or one of each. Every claim is in exactly one judgement."""

    kind: str
    verdict: str
    gold: Claim | None
    predicted: Claim | None


def judge(gold: Document, predicted: Document, symmetric: Collection[str] = ()) -> Iterator[Judgement]:
    """Compare two sets of annotations of one text."""
    sides: dict[str, tuple[set[Claim], set[Claim]]] = {kind: (set(), set()) for kind in KINDS}
    for side, document in enumerate((gold, predicted)):
        for kind, claim, _ in claims_of(document, symmetric):
            sides[kind][side].add(claim)
    for kind, (wanted, found) in sides.items():
        missed, spurious = wanted - found, found - wanted
        yield from (Judgement(kind, "correct", claim, claim) for claim in wanted & found)
        for verdict, shared in _NEAR_MISSES:
            for near, claim in _near_misses(missed, spurious, shared, both_ends=kind == "relation"):
                missed.remove(near)
                spurious.remove(claim)
                yield Judgement(kind, verdict, near, claim)
        yield from (Judgement(kind, "missed", claim, None) for claim in missed)
        yield from (Judgement(kind, "spurious", None, claim) for claim in spurious)


def _near_misses(
    missed: set[Claim], spurious: set[Claim], shared: Callable[[Claim], Hashable], both_ends: bool
) -> list[tuple[Claim, Claim]]:
    """Pair claims one to one in a single sweep through the text, so that a long document costs no more per claim."""
    if not missed or not spurious:
        return []
    pairs = []
    waiting: dict[tuple[Hashable, bool], list[Claim]] = defaultdict(list)
    for claim in sorted(missed | spurious, key=lambda claim: (claim.span, claim)):
        key, is_gold = shared(claim), claim in missed
        others = waiting[key, not is_gold]
        # Links with the same two ends pair up even when reversed, so their targets need not overlap.
        exact = isinstance(key, frozenset)
        others[:] = [other for other in others if exact or other.span[1] > claim.span[0]]
        near = next((other for other in others if exact or not both_ends or _overlap(other.source, claim.source)), None)
        if near is None:
            waiting[key, is_gold].append(claim)
        else:
            others.remove(near)
            pairs.append((claim, near) if is_gold else (near, claim))
    return pairs


def _overlap(one: Offsets | None, other: Offsets | None) -> bool:
    return one is not None and other is not None and one[0] < other[1] and other[0] < one[1]
