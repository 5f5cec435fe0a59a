"""`eventive view`, and events as a table in the terminal."""

import logging
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from eventive.commands import options
from eventive.commands.scoring import SymmetricOption, read_predictions
from eventive.commands.terminal import plain
from eventive.documents import Document, DocumentLike, EventiveError, as_documents
from eventive.documents.files import atomic_file

logger = logging.getLogger(__name__)

# Each column's share of the width. Shares are fixed, so that documents line up though each prints as it arrives.
_COLUMNS = {"event": 6, "trigger": 5, "role": 4, "argument": 8}
_INDENT, _WIDEST = 2, 120


def view(
    file: Annotated[str, typer.Argument(help="Predictions or annotations: a file, a folder or a corpus name.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The HTML page to write.")],
    gold: Annotated[str | None, typer.Option(help="Set FILE against these annotations and mark its errors.")] = None,
    split: Annotated[str | None, typer.Option(help="Show only this split.")] = None,
    symmetric: SymmetricOption = None,
    format: options.Format = None,
    data_dir: options.DataDir = None,
    language: options.Language = None,
    splits: options.Splits = None,
    variant: options.Variant = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Draw documents on one self-contained HTML page. The data options apply to GOLD if given, otherwise to FILE."""
    from eventive.data_loaders import read_documents
    from eventive.documents.html import render_page

    inputs = [Path(name).resolve() for name in (file, gold) if name]
    if output.resolve() in inputs:
        raise EventiveError(f"{output} is an input; name another file for the page")
    documents = read_documents(
        gold or file,
        split=split,
        format=format,
        data_dir=data_dir,
        language=language,
        splits=splits,
        variant=variant,
        skip_bad=skip_bad,
    )
    title = " against ".join(path.name for path in inputs)
    if gold:
        found = read_predictions(file, split, documents, symmetric or ())
        page = render_page(found, gold=documents, title=title, symmetric=symmetric or ())
    else:
        page = render_page(documents, title=title)
    with atomic_file(output) as stream:
        stream.write(page)
    logger.info("Wrote %s", output)


def print_events(documents: Iterable[DocumentLike] | DocumentLike) -> None:
    """Print each document's events as soon as it arrives. Long cells wrap, and none is cut short."""
    console = Console()
    for number, document in enumerate(as_documents(documents)):
        if number == 0:
            console.print(_table([[Text(name, "bold") for name in _COLUMNS]], console))
        console.print(plain(f"document {document.id}{'' if document.events else ': no events'}", "dim"))
        if document.events:
            console.print(_table(_lines(document), console))


def _table(lines: Iterable[list[Text]], console: Console) -> Padding:
    table = Table(box=None, pad_edge=False, show_header=False, width=min(console.width - _INDENT, _WIDEST))
    for share in _COLUMNS.values():
        table.add_column(ratio=share, overflow="fold")
    for cells in lines:
        table.add_row(*cells)
    return Padding.indent(table, _INDENT)


def _lines(document: Document) -> Iterator[list[Text]]:
    for _, rows in groupby(document.to_rows(), key=lambda row: row["event_id"]):
        for index, row in enumerate(rows):
            kind = f"{row['event_type']} ({row['attributes']})" if row["attributes"] else row["event_type"]
            event = [plain(kind, "bold"), _scored(row["trigger"], row["event_score"])]
            argument = [plain(row["role"] or "", "cyan"), _scored(row["argument"] or "", row["argument_score"])]
            yield ([Text(), Text()] if index else event) + argument


def _scored(text: str, score: float | None) -> Text:
    return plain(text).append("" if score is None else f" {score:.2f}", "dim")
