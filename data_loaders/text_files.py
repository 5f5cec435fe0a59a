"""Finding files, and reading them as UTF-8 with their line ends untouched."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from eventive.data_loaders.account import Place
from eventive.documents import EventiveError

STANDARD_INPUT = "standard input"
_CLUTTER = re.compile(r"\.|~\$|__MACOSX$|__pycache__$|.*~$|Thumbs\.db$|desktop\.ini$", re.IGNORECASE)
_PAPERWORK = re.compile(r"(readme|licen[cs]e|copying|changelog)(\.\w+)?", re.IGNORECASE)
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


def walk(folder: Path) -> Iterator[Path]:
    """The files under a folder in name order, without hidden files and what systems and editors leave behind."""

    def fail(error: OSError) -> None:
        raise EventiveError(f"{error.filename}: {error.strerror}")

    visited = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        base = Path(parent)
        if (real := base.resolve()) in visited:  # a link that leads back
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not _CLUTTER.match(name))
        yield from (base / name for name in sorted(names) if not _CLUTTER.match(name))


def is_paperwork(path: Path) -> bool:
    return _PAPERWORK.fullmatch(path.name) is not None


def read_lines(path: Path | None) -> Iterator[str]:
    """The lines of a file, or of standard input, less a byte-order mark."""
    name = str(path or STANDARD_INPUT)
    try:
        with path.open("rb") if path else nullcontext(sys.stdin.buffer) as source:
            stream = io.TextIOWrapper(source, encoding="utf-8-sig", errors="surrogateescape", newline="")
            try:
                for number, line in enumerate(stream, 1):
                    if ("\0" in line or not line.isascii()) and _NOT_TEXT.search(line):
                        raise EventiveError(f"{Place(name, number)}: this is not UTF-8 text; save the file as UTF-8")
                    yield line
            finally:
                if not source.closed:
                    stream.detach()  # or the wrapper would close standard input
    except OSError as error:
        raise EventiveError(f"{name}: {error.strerror}") from None


def read_text(path: Path) -> str:
    return "".join(read_lines(path))
