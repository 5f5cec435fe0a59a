"""Writing documents. The whole result appears or nothing does, and what the format cannot hold is counted."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from eventive.data_loaders.account import Account
from eventive.data_loaders.formats.brat_writer import write_brat
from eventive.data_loaders.formats.oneie_writer import oneie_lines
from eventive.data_loaders.plan import Location
from eventive.documents import Document, DocumentLike, EventiveError, as_documents
from eventive.documents.files import atomic_file, atomic_files
from eventive.documents.segmentation import infer_line_breaks

WRITABLE = ("jsonl", "brat", "oneie")
# UTF-8 cannot hold lone surrogates, and some programs end a line at the others.
_ESCAPED = re.compile("[\ud800-\udfff\x85\u2028\u2029]")


def dump_json(value: Any) -> str:
    """One line of JSON. Values that JSON lacks, such as a table's dates, become strings."""
    return _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False, default=str))


def json_line(document: Document) -> str:
    """The document as one line of JSON Lines, without a line end."""
    return dump_json(document.to_dict())


def check_writable(format: str) -> None:
    if format not in WRITABLE:
        raise EventiveError(f"the format {format!r} cannot be written; choose from {', '.join(WRITABLE)}")


def _write(documents: Iterable[Document], path: Path, format: str, account: Account) -> None:
    if format == "brat":
        with atomic_files(path) as folder:
            write_brat(documents, folder, account)
        return
    lines: Iterable[str] = map(json_line, documents)
    if format == "oneie":
        documents = list(documents)
        line_breaks = infer_line_breaks(documents)
        lines = (dump_json(line) for document in documents for line in oneie_lines(document, line_breaks, account))
    with atomic_file(path) as stream:
        stream.writelines(f"{line}\n" for line in lines)


def write_documents(documents: Iterable[DocumentLike], path: Location, format: str = "jsonl") -> None:
    """Write `jsonl` or `oneie` to a file, or `brat` to a folder."""
    check_writable(format)
    account = Account()
    _write(as_documents(documents), Path(path), format, account)
    if account.counts:
        account.report(f"Wrote {path}, but {format} cannot hold everything:")


def write_corpus(corpus: Mapping[str, Iterable[Document]], folder: Location, format: str = "jsonl") -> None:
    """Write `<split>.jsonl` for each split, or for `brat` a folder `<split>`."""
    check_writable(format)
    account = Account()
    with atomic_files(folder) as staging:
        for split, documents in corpus.items():
            _write(documents, staging / (split if format == "brat" else f"{split}.jsonl"), format, account)
        written = {Path(folder) / path.relative_to(staging) for path in staging.rglob("*")}
    for path in (path for split in corpus for path in sorted(Path(folder).glob(f"{split}/*.ann"))):
        account.note("annotation files that were already there and remain", path, path not in written)
    account.report(f"Wrote {', '.join(corpus)} to {folder} as {format}")
