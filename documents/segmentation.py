"""Words and sentences. Training and extraction both use these functions, with no language given."""

from collections.abc import Iterable
from itertools import pairwise

import regex
import sentencex

from eventive.documents.document import Document, Offsets

UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[\p{{L}}--[{UNSPACED_SCRIPTS}]]"
# Letters and digits part, since corpora mark "10" and "ml" in "10ml". Anything else visible is a word of one grapheme.
_WORD = regex.compile(
    rf"{_LETTER}[{_LETTER}\p{{M}}\u00ad\u200c\u200d]*|\p{{Nd}}+\p{{M}}*|(?![\s\p{{Cc}}\p{{Cf}}])\X", regex.V1
)
_LINE_BREAK = regex.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_BLANK_LINE = regex.compile(r"(?>\r\n|[\n\r])[^\S\r\n]*+[\n\r]|[\f\u2029]")
_SURROGATE = regex.compile(r"[\ud800-\udfff]")
# Above this share of line breaks inside a sentence, the text counts as hard-wrapped.
_WRAPPED_SHARE = 0.15


def encodable(text: str) -> str:
    """The text with lone surrogates, which native libraries refuse, replaced one for one."""
    return _SURROGATE.sub("\ufffd", text)


def split_words(text: str, start: int = 0, end: int | None = None) -> list[Offsets]:
    """The words of `text[start:end]`, as offsets into `text`."""
    return [match.span() for match in _WORD.finditer(text, start, end)]


def split_sentences(text: str, line_breaks_end_sentences: bool = False) -> list[Offsets]:
    """Sentences without their surrounding space. A blank line always ends one."""
    separator = _LINE_BREAK if line_breaks_end_sentences else _BLANK_LINE
    cuts = [0]
    for start, end in pairwise([0, *(match.end() for match in separator.finditer(text)), len(text)]):
        block = _LINE_BREAK.sub(lambda match: " " * len(match[0]), encodable(text[start:end]))
        # The English rules know the sentence marks of all scripts, and add English abbreviations.
        cuts += [start + found["start_index"] for found in sentencex.get_sentence_boundaries("en", block)[1:]]
        cuts.append(end)
    return _trimmed(text, cuts)


def sentences_of(document: Document, line_breaks_end_sentences: bool = False) -> list[Offsets]:
    """The document's own sentences if it has any. Text that they leave out becomes sentences too."""
    if not document.sentences:
        return split_sentences(document.text, line_breaks_end_sentences)
    cuts = {0, len(document.text), *(offset for sentence in document.sentences for offset in sentence)}
    return _trimmed(document.text, sorted(cuts))


def _trimmed(text: str, cuts: list[int]) -> list[Offsets]:
    pieces = ((start, text[start:end]) for start, end in pairwise(cuts))
    return [
        (start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip()))
        for start, piece in pieces
        if piece.strip()
    ]


def infer_line_breaks(documents: Iterable[Document]) -> bool:
    """Whether a single line break ends a sentence in these annotated documents.

    A break speaks against that if a span or a link crosses it, or if the next line starts in lower case after a
    line with no closing punctuation. With no line breaks to judge by, the answer is no.
    """
    total = inside = 0
    for document in documents:
        text = document.text
        breaks = list(regex.finditer(r"(\S)[^\S\r\n]*+(?:\r\n|\n|\r)[^\S\r\n]*+(?=(\S))", text))
        if not breaks:
            continue
        nodes = document.nodes()
        links = [(relation.source, relation.target) for relation in document.relations]
        links += [(event.id, argument.target) for event in document.events for argument in event.arguments]
        covered = bytearray(len(text))
        for ends in links + [(name, name) for name in nodes]:
            offsets = [offset for name in ends for offset in nodes[name].offsets]
            covered[min(offsets) : max(offsets)] = b"\1" * (max(offsets) - min(offsets))
        total += len(breaks)
        inside += sum(covered[b.end(1)] or (b[2].islower() and b[1] not in ".!?:") for b in breaks)
    return inside < _WRAPPED_SHARE * total
