"""The input of extraction, read lazily: plain text, JSON Lines, CSV, folders of those, and standard input."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from eventive.data_loaders.account import Account, Place
from eventive.data_loaders.formats import brat
from eventive.data_loaders.formats.records import TABLE_SUFFIXES, read_documents_of, table_rows
from eventive.data_loaders.formats.table import read_table
from eventive.data_loaders.json_records import JSON_SUFFIXES, Numbered, opens_like_json, read_records
from eventive.data_loaders.plan import Location, listed
from eventive.data_loaders.text_files import STANDARD_INPUT, is_paperwork, read_lines, walk
from eventive.documents import Document, EventiveError

_CSV_SUFFIXES = (".csv", ".tsv", ".tab")
_TEXT_SUFFIXES = (".txt", ".text", ".md")
_SUFFIXES = (*_TEXT_SUFFIXES, *JSON_SUFFIXES, *_CSV_SUFFIXES, *TABLE_SUFFIXES)


def _files(paths: Sequence[str], account: Account) -> Iterator[tuple[Path | None, str]]:
    """Each file, with its name as seen from the path that the user gave. None is standard input."""
    for given in paths:
        root = Path(given).expanduser()
        if given == "-":
            yield None, "stdin"
        elif not root.is_dir():
            yield root, root.name
        else:
            for path in walk(root):
                if path.suffix.lower() in _SUFFIXES and not is_paperwork(path):
                    yield path, path.relative_to(root).as_posix()
                elif path.suffix.lower() not in brat.ANNOTATION_SUFFIXES:
                    account.note("files that are not input, not read", path)


def _text_from(records: Iterator[Numbered], column: str | None) -> Iterator[Numbered]:
    for place, number, record in records:
        if column and column != "text" and isinstance(record, dict):
            if column not in record:
                raise EventiveError(f"{place}: the record has no key {column!r}")
            if "text" in record:
                record["column_text"] = record["text"]
            record["text"] = record.pop(column)
        yield place, number, record


def _read(
    path: Path | None, name: str, column: str | None, prefix: str, account: Account
) -> Iterator[tuple[Place, Document]]:
    file, suffix = str(path or STANDARD_INPUT), path.suffix.lower() if path else ""
    stem = name[: -len(suffix)] if suffix in _TEXT_SUFFIXES else name
    if path and suffix in TABLE_SUFFIXES:
        yield from read_documents_of(_text_from(table_rows(path), column), None, account, prefix)
        return
    if path and suffix == ".txt" and len(set(files := brat.siblings(path))) > 1:
        if document := brat.read_brat(brat.pair_files(files)[0], stem, account):
            yield Place(file), document
        return
    rest = read_lines(path)
    head = list(islice(rest, 1))
    if not opens_like_json(head):  # one line is enough for JSON Lines, so that a pipe is answered at once
        head += islice(rest, 20)
    lines = chain(head, rest)
    if suffix in JSON_SUFFIXES or opens_like_json(head):
        yield from read_documents_of(_text_from(read_records(lines, file, account), column), None, account, prefix)
    elif suffix in _CSV_SUFFIXES or column:
        yield from read_table(lines, file, column or "text", prefix, account)
    else:
        yield Place(file), Document("".join(lines), stem)


def _stream(paths: Sequence[str], column: str | None) -> Iterator[Document]:
    account, count = Account(), 0
    several = len(list(islice(_files(paths, Account()), 2))) > 1
    # The ids seen so far go to a temporary file, so that memory stays level.
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("CREATE TABLE ids (id BLOB PRIMARY KEY, file INTEGER, line INTEGER) WITHOUT ROWID")

        def claim(name: str, file: int, line: int | None) -> tuple[int, int | None] | None:
            key = name.encode(errors="surrogatepass")
            if seen.execute("INSERT OR IGNORE INTO ids VALUES (?, ?, ?)", (key, file, line)).rowcount:
                return None
            return seen.execute("SELECT file, line FROM ids WHERE id = ?", (key,)).fetchone()

        for number, (path, name) in enumerate(_files(paths, account)):
            for place, document in _read(path, name, column, f"{name}:" if several else "", account):
                earlier = claim(document.id, number, place.line)
                if earlier and earlier[0] != number:
                    account.note("ids that an earlier file uses, prefixed with their file", place)
                    document = replace(document, id=f"{place.file}:{document.id}")
                    earlier = claim(document.id, number, place.line)
                if earlier:
                    where = f"at {place.unit} {earlier[1]}" if earlier[1] else "by an earlier file"
                    raise EventiveError(f"{place}: the id {document.id!r:.60} is already used {where}")
                count += 1
                yield document
    if not count:
        raise EventiveError("; ".join([f"there are no documents in {', '.join(paths)}", *account.lines()]))
    if account.counts:
        account.report(f"Documents read: {count:,}")


def stream_inputs(paths: Location | Sequence[Location], *, column: str | None = None) -> Iterator[Document]:
    """The documents of these files and folders, one at a time. `-` is standard input.

    A text file is one document, named after the file. `column` names the text in CSV, TSV or JSON Lines.
    A missing path is reported at once, before any document is read.
    """
    names = listed(paths)
    if missing := [name for name in names if name != "-" and not Path(name).expanduser().exists()]:
        raise EventiveError(f"{missing[0]}: there is no such file or folder")
    return _stream(names, column)
