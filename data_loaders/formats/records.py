"""Files with many documents in them: the JSON formats, and Parquet or Arrow in this package's own features."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from eventive.data_loaders.account import Account, Place
from eventive.data_loaders.assembly import assemble
from eventive.data_loaders.formats import dygie, fewfc, jmee, mrp, omnievent, oneie
from eventive.data_loaders.json_records import Numbered
from eventive.documents import Document, EventiveError

TABLE_SUFFIXES = (".parquet", ".arrow")
_FOREIGN = {"oneie": oneie, "dygie": dygie, "jmee": jmee, "omnievent": omnievent, "mrp": mrp, "fewfc": fewfc}
JSON_FORMATS = ("jsonl", *_FOREIGN)


def format_of(record: Any) -> str | None:
    if not isinstance(record, dict):
        return None
    # A document of ours may carry another format's keys as extras, but no other format has these three.
    if {"text", "entities", "relations"} <= record.keys():
        return "jsonl"
    own = "jsonl" if "text" in record else None
    return next((name for name, module in _FOREIGN.items() if module.recognises(record)), own)


def table_rows(path: Path) -> Iterator[Numbered]:
    import pyarrow
    import pyarrow.parquet

    try:
        with path.open("rb") as stream:
            arrow = path.suffix.lower() == ".arrow"
            batches = (
                pyarrow.ipc.open_stream(stream) if arrow else pyarrow.parquet.ParquetFile(stream).iter_batches(512)
            )
            for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                yield Place(str(path), number, "row"), number, row
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise EventiveError(f"{path}: the table cannot be read: {' '.join(str(error).split())}") from None


def _converted(record: Any, format: str) -> Any:
    if format not in _FOREIGN or not isinstance(record, dict):
        return record
    try:
        return _FOREIGN[format].to_record(record)
    except EventiveError:
        raise
    except KeyError as error:
        raise EventiveError(f"the {format} format needs the key {error}, which is missing") from None
    except (TypeError, ValueError, IndexError, AttributeError) as error:
        raise EventiveError(f"a value does not have the shape that the {format} format needs ({error})") from None


def read_documents_of(
    records: Iterable[Numbered], format: str | None, account: Account, id_prefix: str = ""
) -> Iterator[tuple[Place, Document]]:
    """The documents of one file. With no `format`, its first record decides."""
    rest = iter(records)
    if (first := next(rest, None)) is None:
        return
    format = format or format_of(first[2]) or "jsonl"
    records = chain([first], rest)
    if format == "mrp":
        records = list(records)
        respaced = mrp.respace(graph for _, _, graph in records)
        account.note("graphs whose anchors count spaces that the text lacks, recounted", first[0].file, respaced)
    for place, number, record in records:
        try:
            record = _converted(record, format)
        except EventiveError as error:
            account.bad("documents", place, error)
            continue
        if document := assemble(record, place, account, f"{id_prefix}{number}"):
            yield place, document
