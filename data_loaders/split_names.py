"""The names of splits, in their usual spellings."""

import re
from collections.abc import Sequence

from eventive.documents import EventiveError

SPLITS = ("train", "validation", "test")
_SPELLINGS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "devel", "develop", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def split_name(name: str) -> str:
    """`train`, `validation` or `test`, from any usual spelling."""
    if (split := _SPELLINGS.get(str(name).strip().lower())) is None:
        raise EventiveError(f"there is no split named {name!r}; use train, validation (or dev) or test")
    return split


def split_named(name: str) -> str | None:
    """The split that a file or folder is named after: `dev`, `dev.oneie.json`."""
    return _SPELLINGS.get(name.partition(".")[0].strip().lower())


def split_of_path(names: Sequence[str]) -> str | None:
    """The split of a path's innermost part that is named after one, or else that has one as a word: `test_base`."""
    for name in reversed(names):
        if split := split_named(name):
            return split
    for name in reversed(names):
        splits = {_SPELLINGS[word] for word in re.findall(r"[^\W\d_]+", name.lower()) if word in _SPELLINGS}
        if len(splits) == 1:
            return splits.pop()
    return None
