"""A text with its spans highlighted. Offsets are all resolved here, so the page's script never counts characters."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape

import regex

from eventive.documents.document import Document, Offsets

_CURSIVE = r"[[\p{L}&&[\p{Arabic}\p{Syriac}\p{Nko}\p{Mongolian}\p{Adlam}]]\u0640]"
# The rest of a joined-up word, or of a letter with its accents: a label or a gap here would change how it is drawn.
_JOINED = regex.compile(rf"(?<={_CURSIVE}\p{{M}}*)[{_CURSIVE}\p{{M}}]+|\p{{M}}+", regex.V1)
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]+")
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}+")
# Boxes grow with what they hold, as far as the space between lines allows.
_TALLEST = 3


@dataclass
class Highlight:
    """All that is marked on one span: the stretches to colour, the colour's attributes, and the labels as HTML."""

    pieces: Sequence[Offsets]
    paint: str
    labels: list[str] = field(default_factory=list)


@dataclass
class _Box:
    span: Offsets
    end: int
    parts: list[str] = field(default_factory=list)
    height: int = 0
    joined: bool = False


def span_name(span: Offsets) -> str:
    return f"{span[0]}-{span[1]}"


def render_text(document: Document, highlights: dict[Offsets, Highlight]) -> str:
    """Spans become nested boxes. Where two cross, the later one is closed and opened again."""
    text = document.text
    starting: dict[int, list[tuple[int, Offsets]]] = defaultdict(list)
    for span, highlight in highlights.items():
        for start, end in highlight.pieces:
            starting[start].append((end, span))
    joined_until = {
        at: match.end()
        for highlight in highlights.values()
        for piece in highlight.pieces
        for at in piece
        if (match := _JOINED.match(text, at))
    }
    cuts = {0, len(text), *starting, *joined_until.values(), *(end for ends in starting.values() for end, _ in ends)}
    unlabelled = {span: max(end for _, end in highlight.pieces) for span, highlight in highlights.items()}
    postponed: dict[int, list[str]] = defaultdict(list)
    stack = [_Box((0, 0), len(text) + 1)]
    previous = 0
    for at in sorted(cuts):
        stack[-1].parts.append(escape(text[previous:at], quote=False))
        previous, opening = at, starting.get(at, [])
        outermost = next((depth for depth, box in enumerate(stack) if box.end == at), len(stack))
        while len(stack) > outermost:
            box = stack.pop()
            if box.end > at:
                opening.append((box.end, box.span))
            elif unlabelled.get(box.span) == at:
                del unlabelled[box.span]
                place = postponed[joined_until[at]] if at in joined_until else box.parts
                place.append(f'<span class="labels" data-span="{span_name(box.span)}">')
                place += [*highlights[box.span].labels, "</span>"]
            joined = " data-joined" if box.joined or at in joined_until else ""
            stack[-1].parts.append(
                f'<mark data-span="{span_name(box.span)}" data-height="{min(box.height, _TALLEST)}"'
                f"{highlights[box.span].paint}{joined}>{''.join(box.parts)}</mark>"
            )
            stack[-1].height = max(stack[-1].height, box.height + 1)
        stack[-1].parts += postponed.pop(at, ())
        stack += [_Box(span, end, joined=at in joined_until) for end, span in sorted(opening, reverse=True)]
    language = f' lang="{escape(document.language)}"' if document.language else ""
    return f'<div class="text" dir="{_direction(text)}"{language}>{"".join(stack[0].parts)}</div>'


def _direction(text: str) -> str:
    """By most letters. A browser goes by the first, and so misjudges Arabic that opens with a Latin name."""
    right, left = (sum(map(len, letters.findall(text))) for letters in (_RIGHT_TO_LEFT, _LEFT_TO_RIGHT))
    return "rtl" if right > left else "ltr"
