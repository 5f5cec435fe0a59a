"""Overlap between mentions, as the JSEEGraph paper counts it (its Table 3): any two spans that share a character."""

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from eventive.documents.document import Document, Entity, Event, Offsets
from eventive.documents.segmentation import sentences_of

Node = Entity | Event


def _in_text_order(document: Document) -> list[Node]:
    return sorted(document.nodes().values(), key=lambda node: (node.offsets[0], -node.offsets[1]))


def nested_pairs(document: Document) -> list[tuple[Node, Node]]:
    """Each pair of entities or triggers that overlap, once, the earlier or longer first. Equal spans count."""
    pairs: list[tuple[Node, Node]] = []
    still_open: list[tuple[int, int, Node]] = []
    for number, node in enumerate(_in_text_order(document)):
        start, end = node.offsets
        while still_open and still_open[0][0] <= start:
            heapq.heappop(still_open)
        pairs += [(earlier, node) for _, _, earlier in still_open]
        heapq.heappush(still_open, (end, number, node))
    return pairs


def _shared_stretches(document: Document) -> Iterator[Offsets]:
    reach = 0
    for start, end in (node.offsets for node in _in_text_order(document)):
        if start < reach:
            yield start, min(end, reach)
        reach = max(reach, end)


def nested_sentences(document: Document, line_breaks_end_sentences: bool = False) -> dict[Offsets, bool]:
    """Each sentence of `sentences_of`, and whether two mentions overlap inside it."""
    sentences = sentences_of(document, line_breaks_end_sentences)
    starts, ends = [start for start, _ in sentences], [end for _, end in sentences]
    nested = dict.fromkeys(sentences, False)
    for start, end in _shared_stretches(document):
        nested.update(dict.fromkeys(sentences[bisect_right(ends, start) : bisect_left(starts, end)], True))
    return nested
