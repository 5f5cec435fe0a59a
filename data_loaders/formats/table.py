"""CSV and TSV as input to extraction: one column is the text, and the others come through."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import fields
from itertools import chain, islice

from eventive.data_loaders.account import Account, Place
from eventive.documents import Document, EventiveError
from eventive.documents.serialization import PACKED_EXTRA

_HEADER_WITHIN = 20  # lines; spreadsheets often have a title above the header
_LARGEST_CELL = 2**31 - 1
_NO_DELIMITER = "\x1f"
_OWN_KEYS = {field.name for field in fields(Document)} | {PACKED_EXTRA}


def _position(names: list[str], column: str) -> int | None:
    folded = [name.casefold() for name in names]
    wanted = column.strip()
    return names.index(wanted) if wanted in names else folded.index(w) if (w := wanted.casefold()) in folded else None


def _find_header(head: list[str], column: str, file: str) -> tuple[int, str, bool]:
    """The header's line, the delimiter under which it has the column, and whether a space follows delimiters."""
    for number, line in enumerate(head):
        for delimiter in ",\t;|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if _position([cell.strip() for cell in cells], column) is not None:
                # With one column, a comma in a row is part of its text.
                return number, delimiter if len(cells) > 1 else _NO_DELIMITER, f"{delimiter} " in line
    first = next((line.strip() for line in head if line.strip()), "")
    raise EventiveError(f"{file} has no column named {column!r}; choose one with --column. It starts {first[:120]!r}")


def _key(name: str, number: int, taken: Iterable[str]) -> str:
    """A column may not take the place of a document's own key, or of another column."""
    key = f"column_{name or number}" if not name or name in _OWN_KEYS else name
    return f"{key}_{number}" if key in taken else key


def read_table(
    lines: Iterable[str], file: str, column: str, id_prefix: str, account: Account
) -> Iterator[tuple[Place, Document]]:
    """A document a row. Its id is the `id` column, or else the row's number below the header."""
    csv.field_size_limit(_LARGEST_CELL)
    rest = iter(lines)
    head = list(islice(rest, _HEADER_WITHIN))
    skipped, delimiter, spaced = _find_header(head, column, file)
    account.note("lines above the header skipped", file, sum(bool(line.strip(" \r\n,;\t")) for line in head[:skipped]))
    rows = csv.reader(chain(head[skipped:], rest), delimiter=delimiter, skipinitialspace=spaced, strict=True)
    place, number = Place(file, skipped + 1), 0
    try:
        names = [name.strip() for name in next(rows)]
        text_at, id_at = _position(names, column) or 0, _position(names, "id")
        if names.count(names[text_at]) > 1:
            raise EventiveError(f"{place}: two columns are named {names[text_at]!r}")
        keys: dict[str, int] = {}
        for n, name in enumerate(names):
            if n not in (text_at, id_at) and name != "language":
                keys[_key(name, n + 1, keys)] = n
        while True:
            place = Place(file, skipped + rows.line_num + 1)
            if (row := next(rows, None)) is None:
                return
            cells = [cell.strip() for cell in row]
            if not any(cells):
                continue
            if cells == names:
                account.note("repeated headers skipped", place)
                continue
            if len(row) < len([name for name in names if name]) or len(row) <= text_at or any(cells[len(names) :]):
                problem = f"the row has {len(row)} cells and the header {len(names)}"
                raise EventiveError(
                    f"{place}: {problem}; put quotes around cells that hold {delimiter!r} or line breaks"
                )
            number += 1
            named = dict(zip(names, cells, strict=False))
            extra = {key: row[n] for key, n in keys.items() if n < len(row) and (names[n] or cells[n])}
            own_id = named.get(names[id_at]) if id_at is not None and id_at != text_at else None
            language = named.get("language") or None
            yield place, Document(row[text_at], own_id or f"{id_prefix}{number}", language=language, extra=extra)
    except csv.Error as error:
        raise EventiveError(f"{place}: broken quoting ({error}); a quote inside a cell is written twice") from None
