"""Writing that leaves either the whole result or nothing."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TextIO

from eventive.documents.errors import EventiveError


@contextmanager
def atomic_file(path: str | PathLike[str]) -> Iterator[TextIO]:
    """Open a UTF-8 file that takes the place of `path` only if the block ends without an error."""
    target = Path(path)
    if target.is_dir():
        raise EventiveError(f"{path} is a folder; name a file to write")
    if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
        with target.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
            yield stream
        return
    target = target.resolve()
    with (
        atomic_files(target.parent) as staging,
        (staging / target.name).open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        yield stream


@contextmanager
def atomic_files(folder: str | PathLike[str]) -> Iterator[Path]:
    """Give a staging folder, whose files move into `folder` only if the block ends without an error."""
    target = Path(folder)
    if target.exists() and not target.is_dir():
        raise EventiveError(f"{folder} is a file; name a folder to write to")
    created = [path for path in (target, *target.parents) if not path.exists()]
    target.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=".partial-", dir=target))
    try:
        yield staging
        # A folder counts as a model once it has a config, so that file moves last.
        for source in sorted(staging.rglob("*"), key=lambda path: path.name == "config.json"):
            if source.is_file():
                destination = target / source.relative_to(staging)
                destination.parent.mkdir(parents=True, exist_ok=True)
                if destination.is_file():
                    shutil.copymode(destination, source)
                source.replace(destination)
        created = []
    finally:
        shutil.rmtree(staging)
        for path in created:
            if not any(path.iterdir()):
                path.rmdir()
