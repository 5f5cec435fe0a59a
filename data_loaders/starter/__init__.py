"""The starter corpus: invented English news, model-written and model-labelled with ACE05's labels (see GUIDE.md)."""

from pathlib import Path

from eventive.data_loaders.starter.markup import read_markup
from eventive.data_loaders.starter.schema import SCHEMA
from eventive.documents import Document

__all__ = ["SCHEMA", "read_starter"]


def read_starter() -> dict[str, list[Document]]:
    """The stories of the train, validation and test splits."""
    folder = Path(__file__).parent
    return {
        split: [story for path in sorted((folder / split).glob("*.txt")) for story in read_markup(path)]
        for split in ("train", "validation", "test")
    }
