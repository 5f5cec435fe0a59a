"""The records of a JSON file, whether it is JSON Lines, one array, or indented objects."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from eventive.data_loaders.account import Account, Place
from eventive.documents import EventiveError

JSON_SUFFIXES = (".jsonl", ".json", ".ndjson", ".mrp")
# Where a record is, the number that stands in for a missing id, and the record.
Numbered = tuple[Place, int, Any]

_SPACE = re.compile(r"[\s\ufeff]*")
_SEPARATOR = re.compile(r"\s*,?\s*")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        for key, value in pairs:
            if record[key] is not value and record[key] != value:
                raise ValueError(f'the key "{key:.40}" occurs twice in one object')
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys)


def _problem(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"broken JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    return f"broken JSON: {error}"


def _bare(line: str) -> str:
    return line.lstrip("\ufeff").rstrip()  # files joined end to end keep their byte-order marks


def opens_like_json(lines: Iterable[str]) -> bool:
    """Whether the text starts as an object or an array of objects does, which prose does not."""
    opening = "".join(islice(filter(str.strip, lines), 3))
    return re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', opening) is not None


def read_records(lines: Iterable[str], file: str, account: Account) -> Iterator[Numbered]:
    """JSON Lines is read lazily, and its records are numbered by line. Other records are numbered by position."""
    rest, head = iter(lines), []
    opening: list[str] = []
    for line in rest:
        head.append(line)
        if _bare(line):
            opening.append(_bare(line))
            if len(opening) == 2 or opening[0].endswith("}"):
                break
    if not opening:
        return
    one_a_line = len(opening) == 1 or opening[1].startswith("{")
    if opening[0].lstrip().startswith("[") or not one_a_line:
        yield from _whole_file("".join(chain(head, rest)), file)
        return
    for number, line in enumerate(chain(head, rest), 1):
        if bare := _bare(line):
            try:
                record = _DECODER.decode(bare.removesuffix(","))
            except (ValueError, RecursionError) as error:
                account.bad("documents", Place(file, number), _problem(error))
            else:
                yield Place(file, number), number, record


def _whole_file(text: str, file: str) -> Iterator[Numbered]:
    def skip(pattern: re.Pattern[str], start: int) -> int:
        return match.end() if (match := pattern.match(text, start)) else start

    position, counted, line, number, in_array = skip(_SPACE, 0), 0, 1, 0, False
    while position < len(text):
        line, counted = line + text.count("\n", counted, position), position
        if text[position] == ("]" if in_array else "["):
            position, in_array = skip(_SPACE, position + 1), not in_array
            continue
        try:
            record, end = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise EventiveError(f"{Place(file, getattr(error, 'lineno', line))}: {_problem(error)}") from None
        number += 1
        yield Place(file, line), number, record
        position = skip(_SEPARATOR, end)
    if in_array:
        raise EventiveError(f"{Place(file, line)}: broken JSON: the file ends before its array does")
