"""From a marked-up LDC source to the text that a model sees.

The sources are not well-formed, so tags are found by pattern. A structural tag or a blank line becomes one blank
line, which ends a sentence; other space becomes one space, or nothing inside Chinese text.
"""

import html
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from html.entities import html5

import regex

from eventive.data_loaders.offsets import Edit, OffsetMap, rewrite, trim
from eventive.data_loaders.placement import without_space
from eventive.documents import Offsets

ACE_TAG = re.compile(r"<[^>]*>")
ERE_TAG = re.compile(r"</?[A-Za-z!?][^<>]*>")  # forum text may hold a bare "<"
_BREAK = "\u2029"
_TAG_NAME = re.compile(r"<(/?)([\w:]*)")
_ATTRIBUTE = re.compile(r'(?<=\s)(\w+)="([^"]*)"')
_INLINE = {"a": "", "annotation": "", "img": " "}
_LINK = re.compile(r"</?(?:a|img)\b[^<>]*>")
_HEADER = ("docid", "doctype")
_REFERENCE = re.compile(r"&(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_SPACE = re.compile(r"\s+")
_BLANK_LINE = re.compile(r"\n[^\n]*\n")
_HAN = regex.compile(r"\p{Han}")
_CHINESE = regex.compile(r"[\p{Han}\u3001-\u303f\uff01-\uff65]")
_JOINING = regex.compile(r"[\p{Han}\u3001-\u303f\uff01-\uff65“”‘’·•—…]")


def _tags(raw: str, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    return pattern.finditer(raw, 0, raw.rfind(">") + 1)


def without_tags(raw: str) -> tuple[str, OffsetMap]:
    """The text that ACE's offsets count."""
    return rewrite(raw, ((*tag.span(), "") for tag in _tags(raw, ACE_TAG)))


def _decoded(match: re.Match[str]) -> str:
    return html.unescape(match[0]) if match[1][0] == "#" or f"{match[1]};" in html5 else match[0]


def comparable(text: str) -> str:
    """Annotations quote their source with references decoded once more or less, with or without links."""
    for _ in range(2):
        text = _REFERENCE.sub(_decoded, text) if "&" in text else text
    return without_space(_LINK.sub("", text))


def _covering(spans: Sequence[Offsets]) -> Callable[[int, int], bool]:
    starts = sorted(start for start, _ in spans)
    return lambda start, end: bisect_left(starts, start) < bisect_left(starts, end)


def quotes(raw: str) -> list[Offsets]:
    """The outermost quotations of a forum thread."""
    found, depth, opened = [], 0, 0
    for tag in re.finditer(r"<(/?)quote\b[^<>]*(?<!/)>", raw):
        if not tag[1]:
            opened, depth = opened if depth else tag.start(), depth + 1
        elif depth and not (depth := depth - 1):
            found.append((opened, tag.end()))
    return found


def unannotated_quotes(raw: str, mentions: Sequence[Offsets]) -> list[Offsets]:
    """All the quotations, if none holds a mention. Several releases leave them unannotated."""
    found, annotated = quotes(raw), _covering(mentions)
    return [] if any(annotated(*quote) for quote in found) else found


def _tag_edits(
    raw: str, pattern: re.Pattern[str], mentions: Sequence[Offsets], attributes: bool, hidden: Sequence[Offsets]
) -> Iterator[Edit]:
    annotated, hidden_ends, cursor, header = _covering(mentions), dict(hidden), 0, None
    for tag in _tags(raw, pattern):
        start, end = tag.span()
        if start < cursor:
            continue
        closing, name = match.groups() if (match := _TAG_NAME.match(tag[0])) else ("", "")
        name = name.lower()
        if start in hidden_ends:
            end = hidden_ends[start]
        elif closing and header == name and not annotated(cursor, start):
            start = cursor
        elif attributes:
            for pair in _ATTRIBUTE.finditer(raw, start, end):
                if pair[1] == "author" or annotated(pair.start(2) - 1, pair.end(2)):
                    yield start, pair.start(2), _BREAK
                    start = pair.end(2)
        yield start, end, _INLINE.get(name, _BREAK) if start == tag.start() else _BREAK
        cursor, header = end, name if name in _HEADER and not closing else None


def _space_edits(text: str, chinese: bool) -> Iterator[Edit]:
    for match in _SPACE.finditer(text):
        (start, end), space = match.span(), match[0]
        before, after = text[start - 1 : start], text[end : end + 1]
        if not before or not after:
            replacement = ""
        elif _BREAK in space or (
            len(space) > 1 and _BLANK_LINE.search(space) and not (_HAN.match(before) and _HAN.match(after))
        ):
            replacement = "\n\n"
        elif before.isascii() and after.isascii():
            replacement = "" if chinese and "\n" in space and before.isdigit() and after.isdigit() else " "
        else:
            script = _JOINING if chinese else _CHINESE
            sides = bool(script.match(before)) + bool(script.match(after))
            replacement = "" if sides == 2 or (chinese and sides and "\n" in space) else " "
        if replacement != space:
            yield start, end, replacement


@dataclass(frozen=True)
class Rendering:
    text: str
    maps: Sequence[OffsetMap]

    def span(self, in_source: Offsets) -> Offsets | None:
        """Where a span of the source lies in the text. None if the text has nothing of it."""
        span = in_source
        for moves in self.maps:
            span = moves(span)
        start, end = trim(self.text, span)
        return (start, end) if start < end else None


def render(
    raw: str,
    pattern: re.Pattern[str],
    mentions: Sequence[Offsets],
    *,
    chinese: bool,
    attributes: bool,
    hidden: Sequence[Offsets],
) -> Rendering:
    """With `attributes`, posters' names and annotated attribute values become paragraphs. `hidden` is left out."""
    text, tags = rewrite(raw, _tag_edits(raw, pattern, mentions, attributes, hidden))
    # After the tags, or "&lt;grin&gt;" would become one.
    text, references = rewrite(text, ((*match.span(), _decoded(match)) for match in _REFERENCE.finditer(text)))
    text, spaces = rewrite(text, _space_edits(text, chinese))
    return Rendering(text, (tags, references, spaces))
