"""Tables for a terminal, in which users' text stays text."""

from collections.abc import Iterable, Sequence

import regex
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Control characters start escape sequences, and direction overrides would reorder the rest of the line.
_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]")


def plain(text: str, style: str = "") -> Text:
    """One line that is never read as markup, with anything that could steer the terminal spelt out."""
    return Text(_UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], " ".join(text.split())), style)


def print_figures(headers: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> None:
    """Print a table whose first `labels` columns are names, and the rest figures. No cell is cut short."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for number, header in enumerate(headers):
        table.add_column(plain(header), justify="left" if number < labels else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    # A row stays on one line, for grep, whatever the terminal's width.
    Console(width=10_000).print(table)
