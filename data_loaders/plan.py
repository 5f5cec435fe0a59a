"""From what the user asked for to the sources of each split. Nothing is parsed yet."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from eventive.data_loaders.account import Account, Place
from eventive.data_loaders.catalog import CORPORA, corpus_name, named_sources
from eventive.data_loaders.discovery import assign_splits, find_sources, name_sources
from eventive.data_loaders.languages import language_code
from eventive.data_loaders.sources import FORMATS, LDC_FORMATS, Source
from eventive.data_loaders.split_lists import apply_lists
from eventive.data_loaders.split_names import SPLITS
from eventive.documents import Document, EventiveError

Location = str | PathLike[str]
Several = Location | Sequence[Location] | None
VARIANTS = ("full", "e+", "e++", "metor")


def listed(value: Several) -> tuple[str, ...]:
    return () if value is None else (str(value),) if isinstance(value, str | PathLike) else tuple(map(str, value))


@dataclass(frozen=True)
class Selection:
    """What is kept of each source."""

    languages: tuple[str, ...] = ()
    variant: str = "full"

    def read(self, sources: Iterable[Source], account: Account) -> Iterator[tuple[Place, Document]]:
        for source in sources:
            # A document that names no language is taken to be in the one that was asked for.
            assumed = source.language or (self.languages[0] if len(self.languages) == 1 else None)
            for place, document in source.read(account, self.variant):
                if assumed and not document.language:
                    yield place, replace(document, language=assumed)
                elif self.wants(document.language):
                    yield place, document
                else:
                    account.note("documents in other languages left out")

    def wants(self, language: str | None) -> bool:
        return not self.languages or not language or language_code(language) in self.languages


@dataclass(frozen=True)
class Plan:
    """The sources of each split, and the account of what was passed over in finding them."""

    label: str
    splits: dict[str, list[Source]]
    selection: Selection
    account: Account

    @property
    def format(self) -> str:
        return next(iter(self.splits.values()))[0].format


def make_plan(
    data: Location,
    *,
    format: str | None = None,
    data_dir: Several = None,
    language: Several = None,
    splits: Several = None,
    variant: str | None = None,
    skip_bad: bool = False,
) -> Plan:
    if not isinstance(data, str | PathLike) or not str(data):
        raise EventiveError(f"the data must be a file, a folder or a corpus name, not {data!r:.60}")
    account, folders = Account(skip_bad), [Path(folder).expanduser() for folder in listed(data_dir)]
    languages = tuple(language_code(code) for names in listed(language) for code in names.split(","))
    selection = Selection(languages, (variant or "full").lower())
    if selection.variant not in VARIANTS:
        raise EventiveError(f"there is no variant named {variant!r}; the variants are {', '.join(VARIANTS)}")
    name = corpus_name(data, bool(folders))
    if name and name not in LDC_FORMATS:
        groups = named_sources(name, folders, account)
    else:
        if name and not folders:
            raise EventiveError(
                f"{name} is licensed by the LDC and cannot be downloaded; name its folder with --data-dir"
            )
        roots = folders if name else [Path(data).expanduser(), *folders]
        if not name and not roots[0].exists():
            raise EventiveError(f"{data} is not a file, a folder or a corpus name ({', '.join(CORPORA)})")
        sources = find_sources(roots, name or format, account)
        if not sources:
            wanted = name or format or f"a known format ({', '.join(FORMATS)})"
            raise EventiveError(f"{roots[0]} holds no documents in {wanted}")
        if not name and folders and sources[0].format not in LDC_FORMATS:
            raise EventiveError(f"--data-dir goes with a corpus name or with Rich ERE, but {data} is a path")
        groups = {"train": sources} if splits else assign_splits(sources, roots[0], account)

    every = [source for group in groups.values() for source in group]
    if selection.variant != "full" and every[0].format not in LDC_FORMATS:
        raise EventiveError(f"--variant applies to ACE 2005 and Rich ERE, but {data} is {every[0].format}")
    present = {source.language for source in every}
    if None not in present and (absent := [code for code in languages if code not in present]):
        raise EventiveError(f"{data} has no documents in {absent[0]}; it has {', '.join(sorted(map(str, present)))}")
    groups = {split: [s for s in group if selection.wants(s.language)] for split, group in groups.items()}
    if splits:
        groups = apply_lists([source for group in groups.values() for source in group], listed(splits), account)
    elif every[0].format in LDC_FORMATS and list(groups) == ["train"]:
        account.note("documents read as train, since no --splits was given", count=len(groups["train"]))
    ordered = {split: name_sources(groups[split]) for split in SPLITS if groups.get(split)}
    return Plan(name or str(data), ordered, selection, account)
