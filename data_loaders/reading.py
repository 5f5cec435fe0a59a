"""Reading a corpus into plain lists of documents."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from tqdm.auto import tqdm

from eventive.data_loaders.account import Account, Place
from eventive.data_loaders.formats.records import read_documents_of
from eventive.data_loaders.plan import Location, Plan, Several, make_plan
from eventive.data_loaders.split_names import split_name
from eventive.documents import Document, EventiveError

Corpus = dict[str, list[Document]]


def is_dataset(data: Any) -> bool:
    """Whether this is a `datasets` Dataset or DatasetDict, told without importing that library."""
    return isinstance(data, Mapping) or hasattr(data, "column_names")


def distinct(found: Iterable[tuple[Place, Document]], account: Account) -> Iterator[tuple[Place, Document]]:
    places: dict[str, Place] = {}
    for place, document in found:
        if document.id in places:
            account.bad("documents", place, f"the id {document.id!r:.60} is already used at {places[document.id]}")
        else:
            places[document.id] = place
            yield place, document


def conclude(label: str, sizes: Mapping[str, int], account: Account) -> None:
    """End a load: with its account, or with an error if it found nothing."""
    if not any(sizes.values()):
        raise EventiveError("; ".join([f"{label} holds no documents", *account.lines()]))
    for split in (split for split, size in sizes.items() if not size):
        account.note("empty splits left out", split)
    account.report(f"Documents read from {label}: " + ", ".join(f"{n:,} {split}" for split, n in sizes.items() if n))


def _require(split: str, splits: Iterable[str], label: str) -> None:
    if split not in splits:
        raise EventiveError(f"{label} has no {split} split; it has {', '.join(splits)}")


def read_plan(plan: Plan, only: str | None = None) -> Corpus:
    if only:
        _require(only, plan.splits, plan.label)
    corpus = {}
    for split, sources in plan.splits.items():
        if only in (None, split):
            found = plan.selection.read(sources, plan.account)
            with tqdm(found, f"Reading {split}", unit=" documents", delay=2, leave=False, disable=None) as progress:
                corpus[split] = [document for _, document in distinct(progress, plan.account)]
    conclude(plan.label, {split: len(documents) for split, documents in corpus.items()}, plan.account)
    return {split: documents for split, documents in corpus.items() if documents}


def _read_dataset(data: Any, only: str | None, skip_bad: bool) -> Corpus:
    parts = {split_name(key): rows for key, rows in data.items()} if isinstance(data, Mapping) else {"train": data}
    if only:
        _require(only, parts, "the dataset")
    account, corpus = Account(skip_bad), {}
    for split in [only] if only else parts:
        rows = ((Place(f"the dataset's {split} split", n, "row"), n, row) for n, row in enumerate(parts[split], 1))
        corpus[split] = [document for _, document in distinct(read_documents_of(rows, None, account), account)]
    conclude("the dataset", {split: len(documents) for split, documents in corpus.items()}, account)
    return {split: documents for split, documents in corpus.items() if documents}


def _read(data: Any, only: str | None, skip_bad: bool = False, **options: Any) -> Corpus:
    if not is_dataset(data):
        return read_plan(make_plan(data, skip_bad=skip_bad, **options), only)
    if given := [name for name, value in options.items() if value]:
        raise EventiveError(f"{given[0]} applies to files, not to a dataset that is already loaded")
    return _read_dataset(data, only, skip_bad)


def read_corpus(
    data: Location | Any,
    *,
    format: str | None = None,
    data_dir: Several = None,
    language: Several = None,
    splits: Several = None,
    variant: str | None = None,
    skip_bad: bool = False,
) -> Corpus:
    """Read annotated data as `{"train": [...], "validation": [...], "test": [...]}`, with the splits that it has.

    Args:
        data: A file, a folder, a corpus name, or a `datasets` Dataset or DatasetDict.
        format: Overrides the format that the content suggests.
        data_dir: The folder of a named corpus; for Rich ERE, one or several.
        language: One code or several; by default all that are there.
        splits: A folder of document id lists or the name of a standard split; one or several.
        variant: What is kept of an LDC corpus: `full`, `e+`, `e++` or `metor`.
        skip_bad: Leave out and count what cannot be read, instead of raising `EventiveError`.
    """
    return _read(
        data, None, skip_bad, format=format, data_dir=data_dir, language=language, splits=splits, variant=variant
    )


def read_documents(data: Location | Any, *, split: str | None = None, **options: Any) -> list[Document]:
    """Read one split, or all of them, as one list. The options are those of `read_corpus`.

    Where two splits use one id, as line numbers do, both documents get their split before it: `test/1`.
    """
    corpus = _read(data, split and split_name(split), **options)
    uses = Counter(document.id for documents in corpus.values() for document in documents)
    return [
        document if uses[document.id] == 1 else replace(document, id=f"{name}/{document.id}")
        for name, documents in corpus.items()
        for document in documents
    ]
