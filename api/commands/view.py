"""`eventive view`, and events as a table in the terminal."""

import logging
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from eventive.commands.scoring import SymmetricOption, warn_of_unknown_relations
from eventive.commands.terminal import plain
from eventive.documents import Document, DocumentLike, EventiveError, as_documents
from eventive.documents.files import atomic_file

logger = logging.getLogger(__name__)

# Each column's share of the width. Shares are fixed, so that documents line up though each prints as it arrives.
_COLUMNS = {"document": 3, "event": 6, "trigger": 4, "role": 4, "argument": 7}
_WIDEST = 132


def view(
    file: Annotated[Path, typer.Argument(help="Predictions or annotations: a file or folder in any format.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The HTML page to write.")],
    gold: Annotated[Path | None, typer.Option(help="Set FILE against these annotations and mark its errors.")] = None,
    split: Annotated[str | None, typer.Option(help="The split to show: GOLD's if given, otherwise FILE's.")] = None,
    symmetric: SymmetricOption = None,
) -> None:
    """Draw documents on one self-contained HTML page."""
    from eventive.data_loaders import read_documents
    from eventive.documents.html import render_page

    if output.resolve() in [path.resolve() for path in (file, gold) if path]:
        raise EventiveError(f"{output} is an input; name another file for the page")
    documents = read_documents(file, split=None if gold else split)
    wanted = read_documents(gold, split=split) if gold else None
    warn_of_unknown_relations(symmetric or (), [*documents, *(wanted or ())])
    title = " against ".join(path.resolve().name for path in (file, gold) if path)
    page = render_page(documents, gold=wanted, title=title, symmetric=symmetric or ())
    with atomic_file(output) as stream:
        stream.write(page)
    logger.info("Wrote %s", output)


def print_events(documents: Iterable[DocumentLike] | DocumentLike) -> None:
    """Print each document's events as soon as it arrives. Long cells wrap, and none is cut short."""
    console = Console()
    for number, document in enumerate(as_documents(documents)):
        table = Table(box=None, pad_edge=False, show_header=number == 0, width=min(console.width, _WIDEST))
        for name, share in _COLUMNS.items():
            table.add_column(name, ratio=share, overflow="fold")
        for index, cells in enumerate(_lines(document)):
            table.add_row(plain("" if index else document.id, "dim"), *cells)
        console.print(table)


def _lines(document: Document) -> Iterator[list[Text]]:
    if not document.events:
        yield [Text("no events", "dim")]
    for _, rows in groupby(document.to_rows(), key=lambda row: row["event_id"]):
        for index, row in enumerate(rows):
            kind = f"{row['event_type']} ({row['attributes']})" if row["attributes"] else row["event_type"]
            event = [plain(kind, "bold"), _scored(row["trigger"], row["event_score"])]
            argument = [plain(row["role"] or "", "cyan"), _scored(row["argument"] or "", row["argument_score"])]
            yield ([Text(), Text()] if index else event) + argument


def _scored(text: str, score: float | None) -> Text:
    return plain(text).append("" if score is None else f" {score:.2f}", "dim")
