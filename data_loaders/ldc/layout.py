"""Finding the documents of an LDC release, whichever of its folders the user names."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import regex

from eventive.data_loaders.account import Account
from eventive.data_loaders.languages import LANGUAGE_CODES
from eventive.data_loaders.ldc.ere import read_ere
from eventive.data_loaders.ldc.markup import ERE_TAG, comparable
from eventive.data_loaders.sources import Source
from eventive.data_loaders.split_lists import bare_id
from eventive.data_loaders.text_files import read_text
from eventive.documents import EventiveError

_FINAL_STAGES = ("timex2norm", "adj")
_FIRST_PASSES = ("fp1", "fp2")
_LANGUAGE_DEPTH = 5  # folders above a file that may name its language
_LANGUAGE_IN_ID = re.compile(r"(?:^|_)(ENG|CMN|SPA)_")
_PART = re.compile(r"_\d+-\d+$")
_SIGNS = {
    "zh": regex.compile(r"\p{Han}"),
    "ar": regex.compile(r"\p{Arabic}+"),
    "es": regex.compile(r"\b(?:el|la|los|las|de|del|que|y|en|un|una|por|con|es|se)\b", regex.IGNORECASE),
    "en": regex.compile(r"\b(?:the|of|and|to|in|is|that|it|for|was|you|with|i|we)\b", regex.IGNORECASE),
}


def _language(annotation: Path, text_file: Path) -> str:
    """From the folders, else from the id, else from the text: some releases say it only in their title."""
    folders = [part.lower() for part in annotation.absolute().parts[-2::-1][:_LANGUAGE_DEPTH]]
    names = [*folders, *map(str.lower, _LANGUAGE_IN_ID.findall(annotation.name))]
    if code := next((LANGUAGE_CODES[name] for name in names if name in LANGUAGE_CODES), None):
        return code
    try:
        text = ERE_TAG.sub(" ", read_text(text_file)[:20_000])
    except EventiveError:  # reading the document reports it
        return "en"
    return max(reversed(_SIGNS), key=lambda code: len(_SIGNS[code].findall(text)))


def _ace_sources(files: Sequence[Path], account: Account) -> list[Source]:
    """The same id lies in several stages with different annotations, so each genre is read from its last one."""
    annotations = [path for path in files if path.name.endswith(".apf.xml")]
    folders = {path.parent for path in annotations}
    has_final = any(folder.name in _FINAL_STAGES for folder in folders)
    passed_over = {
        folder
        for folder in folders
        if (folder.name in _FIRST_PASSES and has_final)
        or (folder.name == "adj" and folder.with_name("timex2norm") in folders)
    }
    sources, present = [], set(files)
    for path in annotations:
        if path.parent not in passed_over:
            name = path.name.removesuffix(".apf.xml")
            if (text_file := path.with_name(f"{name}.sgm")) not in present:
                account.bad("documents", path, f"its text, {text_file.name}, is missing")
                continue
            sources.append(Source("ace05", (text_file, path), name, _language(path, text_file)))
            early = path.parent.name in _FIRST_PASSES or (path.parent.name == "adj" and sources[-1].language == "en")
            account.note("documents read from a stage before the last", path, early)
    for path in files:
        if path.suffix == ".sgm" and path.parent not in passed_over:
            account.note("texts with no annotation file left out", path, path.with_suffix(".apf.xml") not in present)
    return sources


def _best_text(annotation: Path, candidates: Sequence[Path]) -> Path:
    """The text that has the mentions where the annotation says, and of those the one whose folders match best."""
    if len(candidates) == 1:
        return candidates[0]

    def rank(path: Path) -> tuple[int, int]:
        try:
            raw, claims = read_text(path), [claim for _, _, claim in read_ere([annotation]).claims()]
        except EventiveError:  # reading the document reports it
            raw, claims = "", []
        fitting = sum(comparable(raw[slice(*claim.fragments[0])]) == comparable(claim.quote) for claim in claims)
        return fitting, len(set(path.parent.parts) & set(annotation.parent.parts))

    return max(candidates, key=rank)


def _ere_sources(files: Sequence[Path], account: Account) -> list[Source]:
    texts, annotations = defaultdict(list), []
    for path in files:
        if path.name.endswith(".rich_ere.xml"):
            annotations.append(path)
        elif path.suffix in (".xml", ".txt") and not path.name.endswith(("_ere.xml", ".ere.xml")):
            texts[bare_id(path.name)].append(path)
    parts: dict[tuple[Path, str], list[Path]] = defaultdict(list)
    for path in annotations:
        name = bare_id(path.name)
        name = name if name in texts else bare_id(_PART.sub("", name))
        if name in texts:
            parts[path.parent, name].append(path)
        else:
            advice = "name the folder of the sources too, with --data-dir; those of LDC2020T18 are in LDC2019T12"
            account.bad("documents", path, f"its text is missing: {advice}")
    sources = []
    for (_, name), paths in parts.items():
        text_file = _best_text(paths[0], texts[name])
        sources.append(Source("rich_ere", (text_file, *paths), name, _language(paths[0], text_file)))
    return sources


def find_ldc(format: str, files: Sequence[Path], account: Account) -> list[Source]:
    """One source a document. A second copy, such as the other form of LDC2015E29, is left out."""
    chosen: dict[tuple[str, str | None], Source] = {}
    for source in (_ace_sources if format == "ace05" else _ere_sources)(files, account):
        earlier = chosen.setdefault((source.name, source.language), source)
        if earlier is not source:
            kept, other = (source, earlier) if "mpdfxml" in source.paths[1].parts else (earlier, source)
            chosen[source.name, source.language] = kept
            account.note("second copies of a document left out", other.paths[1])
    uses = Counter(name for name, _ in chosen)  # a translation has the id of its original
    return [
        source if uses[name] == 1 else replace(source, name=f"{name}-{language}")
        for (name, language), source in chosen.items()
    ]
