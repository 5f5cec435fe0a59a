"""Cutting documents into what an encoder reads at once. No word is left out."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerBase

from eventive.documents import Document, Entity, Event, EventiveError, Offsets
from eventive.documents.segmentation import encodable, sentences_of, split_words
from eventive.modeling.configuration import EventConfig


@dataclass(slots=True)
class Window:
    """A run of words. Windows may overlap, but their cores tile the document: a node belongs where it starts.

    Attributes:
        input_ids: Subwords with the special tokens, `[subwords]`.
        word_pieces: Each word's half-open range in `input_ids`, `[words, 2]`. Neighbours may share a subword.
        word_shapes: Each word's kind of letters, `[words]`, which an uncased encoder cannot see.
        starts, ends: Each word's character offsets in the document.
    """

    input_ids: np.ndarray
    word_pieces: np.ndarray
    word_shapes: np.ndarray
    starts: list[int]
    ends: list[int]
    core: Offsets

    def owns(self, start: int) -> bool:
        return self.core[0] <= start < self.core[1]

    def words_of(self, start: int, end: int) -> Offsets | None:
        """The first and last word that a span touches, if the whole span is here."""
        if start < min(self.starts[0], self.core[0]) or end > max(self.ends[-1], self.core[1]):
            return None
        first, last = bisect_left(self.ends, start + 1), bisect_left(self.starts, end) - 1
        return (first, last) if first <= last else None


WORD_SHAPES = 6


@lru_cache(maxsize=2**16)
def _shape(word: str) -> int:
    tests = (word.islower(), word.istitle(), word.isupper(), word.isdigit(), word.isalpha(), True)
    return tests.index(True)


def nodes_by_window(
    nodes: Sequence[Entity | Event], windows: Sequence[Window]
) -> Iterator[list[tuple[Entity | Event, Offsets]]]:
    """For each window, the nodes wholly inside it with their first and last word, in the order of the text."""
    ordered = sorted(nodes, key=lambda node: node.offsets)
    starts = [node.offsets[0] for node in ordered]
    for window in windows:
        low = bisect_left(starts, min(window.starts[0], window.core[0]))
        near = ordered[low : bisect_left(starts, window.ends[-1])]
        yield [(node, words) for node in near if (words := window.words_of(*node.offsets))]


def longest_input(config: EventConfig) -> int:
    # RoBERTa's family spends two position embeddings on padding.
    return min(
        config.window_size, getattr(config.encoder_config, "max_position_embeddings", config.window_size + 2) - 2
    )


class Windower:
    """Tokenises each sentence once, and aligns its subwords with the segmenter's words."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase, config: EventConfig, reserved: int = 0) -> None:
        """`reserved` positions of each window stay free, for markers that a processor adds."""
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise EventiveError(f"{type(tokenizer).__name__} gives no character offsets; choose another encoder")
        self.config = config
        self.tokenizer = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
        probe = self.tokenizer.encode("a")
        inner = [position for position, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self.prefix, self.suffix = probe.ids[: inner[0]], probe.ids[inner[-1] + 1 :]
        self.padding = tokenizer.pad_token_id
        self.filler = tokenizer.unk_token_id or tokenizer.pad_token_id or 0
        self.budget = longest_input(config) - len(self.prefix) - len(self.suffix) - reserved

    def __call__(self, documents: Sequence[Document]) -> list[list[Window]]:
        by_line = bool(self.config.line_breaks_end_sentences)
        sentences = [
            [words for span in sentences_of(document, by_line) if (words := split_words(document.text, *span))]
            for document in documents
        ]
        aligned = iter(self._align([(d.text, s) for d, group in zip(documents, sentences, strict=True) for s in group]))
        return [
            list(self._windows(document, group, [next(aligned) for _ in group]))
            for document, group in zip(documents, sentences, strict=True)
        ]

    def _align(self, sentences: list[tuple[str, list[Offsets]]]) -> Iterator[tuple[list[int], np.ndarray, list[int]]]:
        """Each sentence's subword ids, its words' ranges among them `[words, 2]`, and its words' shapes."""
        for block in range(0, len(sentences), 1024):  # the tokenizer's own records are large
            spelled = [_spell(*sentence) for sentence in sentences[block : block + 1024]]
            encodings = self.tokenizer.encode_batch([text for text, _, _ in spelled], add_special_tokens=False)
            for (text, bounds, shapes), encoding in zip(spelled, encodings, strict=True):
                ids = encoding.ids or [self.filler]
                if self.padding in ids:  # SentencePiece vocabularies can spell it from plain text
                    ids = [self.filler if piece == self.padding else piece for piece in ids]
                offsets = np.fromiter(chain.from_iterable(encoding.offsets or [(0, len(text))]), np.int64)
                pieces = np.empty((len(shapes), 2), np.int64)
                # A word that the tokenizer discards borrows its neighbour's subword.
                pieces[:, 0] = np.minimum(offsets[1::2].searchsorted(bounds[0::2], "right"), len(ids) - 1)
                pieces[:, 1] = np.maximum(offsets[0::2].searchsorted(bounds[1::2]), pieces[:, 0] + 1)
                yield ids, pieces, shapes

    def _windows(
        self, document: Document, sentences: list[list[Offsets]], aligned: list[tuple[list[int], np.ndarray, list[int]]]
    ) -> Iterator[Window]:
        if not sentences:
            return
        ids: list[int] = []
        shifted, shapes, bounds = [], [], [0]
        for sentence_ids, sentence_pieces, sentence_shapes in aligned:
            shifted.append(sentence_pieces + len(ids))
            ids += sentence_ids
            shapes += sentence_shapes
            bounds.append(len(shapes))
        pieces = np.concatenate(shifted)
        starts, ends = map(list, zip(*chain.from_iterable(sentences), strict=True))
        for low, high, core_low, core_high in self._word_ranges(pieces, bounds):
            first = pieces[low, 0]
            # Only a single word longer than the whole window is read in part; it can still be labelled.
            count = min(pieces[high - 1, 1] - first, self.budget)
            yield Window(
                np.array(self.prefix + ids[first : first + count] + self.suffix),
                np.minimum(pieces[low:high] - first, count) + len(self.prefix),
                np.array(shapes[low:high]),
                starts[low:high],
                ends[low:high],
                (
                    starts[core_low] if core_low else 0,
                    starts[core_high] if core_high < len(starts) else len(document.text),
                ),
            )

    def _word_ranges(self, pieces: np.ndarray, bounds: list[int]) -> Iterator[tuple[int, int, int, int]]:
        """Each window's words and its core's words, as two half-open ranges."""

        def fits(low: int, high: int) -> bool:
            return max(pieces[high - 1, 1] - pieces[low, 0], high - low) <= self.budget

        for index, (start, end) in enumerate(pairwise(bounds)):
            if fits(start, end):
                low, high = start, end
                for step in range(1, min(self.config.context_sentences, self.budget) + 1):
                    before, after = bounds[max(index - step, 0)], bounds[min(index + 1 + step, len(bounds) - 1)]
                    low = before if fits(before, high) else low
                    high = after if fits(low, after) else high
                yield low, high, start, end
                continue
            low = core = start
            while core < end:
                high = low + 1
                while high < end and fits(low, high + 1):
                    high += 1
                if high <= core:  # the overlap left no room for the next word
                    low = core
                    continue
                margin = (high - low) // 4
                core_end = end if high == end else max(high - margin, core + 1)
                yield low, high, core, core_end
                low, core = max(core_end - margin, low + 1), core_end


def _spell(text: str, words: list[Offsets]) -> tuple[str, np.ndarray, list[int]]:
    """A sentence with one space for any gap, so that line ends and tabs change nothing; and its words' bounds there."""
    parts, shapes = [], []
    bounds: list[int] = []
    position, previous = 0, -1
    for start, end in words:
        word = text[start:end]
        if start != previous:
            parts.append(" ")
            position += 1
        parts.append(word)
        bounds += (position, position := position + end - start)
        shapes.append(_shape(word))
        previous = end
    return encodable("".join(parts)), np.array(bounds), shapes
