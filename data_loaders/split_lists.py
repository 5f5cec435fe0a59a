"""Splitting a corpus by lists of document ids: the user's own, or a standard split from its public source."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eventive.data_loaders.account import Account, Place
from eventive.data_loaders.downloads import Origin, fetch, home, staged
from eventive.data_loaders.sources import FILE_PER_DOCUMENT, Source
from eventive.data_loaders.split_names import SPLITS, split_named, split_of_path
from eventive.data_loaders.text_files import read_lines, walk
from eventive.documents import EventiveError


@dataclass(frozen=True)
class StandardSplit:
    """`path` is one CSV file or a folder of lists. `sizes` are the lists' lengths, which a download must have."""

    origin: Origin
    path: str
    sizes: tuple[int, int, int]
    language: str
    also_test: tuple[str, ...] = ()


_PREPROCESSING = Origin("nlpcl-lab/ace2005-preprocessing", "96c8fd4b5a8c87dd6a265d5c14f4d8b8eb9b7fbe")
_ONEIE = Origin("GerlinGreen/OneIE", "3560bfc68cc8cf66ea8e226a614a1a75a9a5d979")
_JSEEGRAPH = Origin("huiling-y/JSEEGraph", "1571e680f4f9fb9a8100eeff980f4a3801c183a5")
# JSEEGraph tests on every document that no list names. In ACE English those are these two.
_UNLISTED = ("AFP_ENG_20030304.0250", "rec.games.chess.politics_20041216.1047")
STANDARD_SPLITS = {
    "ace05-en": StandardSplit(_PREPROCESSING, "data_list.csv", (529, 30, 40), "en"),
    "ace05-en-oneie": StandardSplit(_ONEIE, "resource/splits/ACE05-E", (529, 28, 40), "en"),
    "ace05-en-jseegraph": StandardSplit(_JSEEGRAPH, "data/splits/ACE05-E", (529, 28, 40), "en", _UNLISTED),
    "ace05-zh-oneie": StandardSplit(_JSEEGRAPH, "data/splits/ACE05-CN", (602, 43, 44), "zh"),
    "richere-en-jseegraph": StandardSplit(_JSEEGRAPH, "data/splits/ERE-EN", (377, 20, 25), "en"),
    "richere-zh-jseegraph": StandardSplit(_JSEEGRAPH, "data/splits/ERE-ZH", (298, 16, 20), "zh"),
    "richere-es-jseegraph": StandardSplit(_JSEEGRAPH, "data/splits/ERE-ES", (299, 16, 20), "es"),
    "ere-en-oneie": StandardSplit(_ONEIE, "resource/splits/ERE-EN", (396, 31, 31), "en"),
    "ere-es-oneie": StandardSplit(_ONEIE, "resource/splits/ERE-ES", (134, 10, 10), "es"),
}
MULTILINGUAL_SPLITS = {
    "ace05-jseegraph": ("ace05-en-jseegraph", "ace05-zh-oneie"),
    "richere-jseegraph": ("richere-en-jseegraph", "richere-zh-jseegraph", "richere-es-jseegraph"),
}
_FILE_ENDING = re.compile(r"(-kbp|\.(sgm|apf|rich_ere|mpdf|cmp|mp|xml|txt|ann))+$", re.IGNORECASE)
Entry = tuple[str, str, Place]  # a split, a document, and where the list says so


def bare_id(name: str) -> str:
    """A document's id from its file name. Ids hold dots, so only known endings go."""
    return _FILE_ENDING.sub("", name)


def _key(name: str) -> str:
    """Lists in circulation add folders and endings, or write dots and hyphens as underscores."""
    return re.sub(r"[.-]", "_", bare_id(re.split(r"[/\\]", name)[-1]))


def _entries(folder: Path) -> list[Entry]:
    entries = []
    for path in [folder] if folder.is_file() else (path for path in walk(folder) if path.parent == folder):
        split = split_of_path([path.name])
        if split or path.suffix.lower() == ".csv":
            for number, line in enumerate(map(str.strip, read_lines(path)), 1):
                label, _, name = (split, "", line) if split else line.partition(",")
                if name and not line.startswith("#") and (found := split_named(label)):
                    entries.append((found, name.strip(' "'), Place(str(path), number)))
    return entries


def _standard_entries(name: str) -> list[Entry]:
    standard, target = STANDARD_SPLITS[name], home() / "splits" / name

    def checked(folder: Path, source: object) -> list[Entry]:
        entries = _entries(folder)
        sizes = tuple(len({name for found, name, _ in entries if found == split}) for split in SPLITS)
        if sizes != standard.sizes:
            raise EventiveError(f"the split {name} has {standard.sizes} documents, but {source} lists {sizes}")
        return entries

    if not target.exists():
        lists = [f"{standard.path}/{split}.doc.txt" for split in ("train", "dev", "test")]
        urls = [standard.origin.url(path) for path in ([standard.path] if standard.path.endswith(".csv") else lists)]
        advice = f"Put {', '.join(url.rpartition('/')[2] for url in urls)} from that folder into {target}."
        with staged(target) as folder:
            for url in urls:
                fetch(url, folder / url.rpartition("/")[2], advice)
            checked(folder, urls[0])
    return checked(target, target) + [("test", document, Place(name)) for document in standard.also_test]


def _all_entries(choices: Sequence[str], languages: set[str | None]) -> list[tuple[str | None, Entry]]:
    """Each entry with the language that it is for, if its list is for one."""
    entries: list[tuple[str | None, Entry]] = []
    for choice in choices:
        if (path := Path(choice).expanduser()).exists():
            if not (found := _entries(path)):
                raise EventiveError(f"{choice} holds no lists of ids named train, dev or test")
            entries += [(None, entry) for entry in found]
            continue
        if choice not in STANDARD_SPLITS and choice not in MULTILINGUAL_SPLITS:
            known = ", ".join([*STANDARD_SPLITS, *MULTILINGUAL_SPLITS])
            raise EventiveError(f"{choice} is not a folder of id lists or a standard split ({known})")
        for name in MULTILINGUAL_SPLITS.get(choice, (choice,)):
            if (language := STANDARD_SPLITS[name].language) in languages or None in languages:
                entries += [(None if None in languages else language, entry) for entry in _standard_entries(name)]
    return entries


def apply_lists(sources: Sequence[Source], choices: Sequence[str], account: Account) -> dict[str, list[Source]]:
    """Put each document where the lists say. One that no list names is left out and counted."""
    if other := next((source for source in sources if source.format not in FILE_PER_DOCUMENT), None):
        raise EventiveError(f"--splits applies to {', '.join(FILE_PER_DOCUMENT)}, not to {other.format}")
    listed: dict[tuple[str | None, str], Entry] = {}
    for language, (split, name, place) in _all_entries(choices, {source.language for source in sources}):
        earlier = listed.setdefault((language, _key(name)), (split, name, place))
        if earlier[0] != split:
            raise EventiveError(f"{place}: {name} is in {split}, but also in {earlier[0]} ({earlier[2]})")
    groups, absent = defaultdict(list), dict(listed)
    for source in sources:
        name = source.paths[0].name
        if key := next((key for key in ((source.language, _key(name)), (None, _key(name))) if key in listed), None):
            groups[listed[key][0]].append(source)
            absent.pop(key, None)
        else:
            account.note("documents that no split lists, left out", bare_id(name))
    if not groups:
        raise EventiveError(f"{' and '.join(choices)} lists none of the {len(sources)} documents that were found")
    for split, name, _ in absent.values():
        account.note(f"documents listed for {split} but not found", name)
    return groups
