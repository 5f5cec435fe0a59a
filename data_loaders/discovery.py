"""Recognising the formats and the splits of a file or folder."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from eventive.data_loaders.account import Account
from eventive.data_loaders.formats import brat
from eventive.data_loaders.formats.records import JSON_FORMATS, TABLE_SUFFIXES, format_of
from eventive.data_loaders.json_records import JSON_SUFFIXES, opens_like_json, read_records
from eventive.data_loaders.sources import FILE_PER_DOCUMENT, FORMATS, LDC_FORMATS, Source
from eventive.data_loaders.split_names import split_named, split_of_path
from eventive.data_loaders.text_files import is_paperwork, read_lines, walk
from eventive.documents import EventiveError

_LDC_SUFFIXES = {"ace05": (".apf.xml", ".sgm"), "rich_ere": (".rich_ere.xml",)}
_DATASET_METADATA = ("dataset_dict.json", "dataset_info.json", "dataset_infos.json", "state.json")


def _json_format(path: Path, skip_bad: bool | None) -> str | None:
    first = next(read_records(read_lines(path), str(path), Account(skip_bad)), None)
    return first and format_of(first[2])


def _file_source(path: Path, format: str | None, account: Account) -> Source | None:
    """A file that the user named, whatever its suffix. None if it is one part of a document."""
    suffix = path.suffix.lower()
    if format in FILE_PER_DOCUMENT or (not format and (suffix in brat.ANNOTATION_SUFFIXES or _ldc_formats([path]))):
        return None
    if format or suffix in TABLE_SUFFIXES:
        return Source(format or "parquet", (path,))
    if suffix == ".txt" and (len(set(brat.siblings(path))) > 1 or not opens_like_json(read_lines(path))):
        return None
    return Source(_json_format(path, account.skip_bad) or "jsonl", (path,))


def _ldc_formats(files: Sequence[Path]) -> list[str]:
    return [name for name, ends in _LDC_SUFFIXES.items() if any(path.name.lower().endswith(ends) for path in files)]


def _folder_sources(files: Sequence[Path], format: str | None, account: Account) -> list[Source]:
    sources: list[Source] = []
    unknown: list[Source] = []
    for path in files:
        suffix = path.suffix.lower()
        if suffix in TABLE_SUFFIXES and format in (None, "parquet") and not path.name.startswith("cache-"):
            sources.append(Source("parquet", (path,)))
        elif suffix in JSON_SUFFIXES and format in (None, *JSON_FORMATS) and path.name not in _DATASET_METADATA:
            found = _json_format(path, account.skip_bad)
            (sources if found and format in (None, found) else unknown).append(Source(format or found or "", (path,)))
    if format in JSON_FORMATS and not sources:  # the user knows better than the first record does
        return unknown
    annotated = any(path.suffix.lower() in brat.ANNOTATION_SUFFIXES for path in files)
    if not format and not annotated:
        # A split's file is never passed over: reading it says what is wrong with it.
        named = {source for source in unknown if not sources or split_named(source.paths[0].name)}
        sources += [replace(source, format="jsonl") for source in unknown if source in named]
        unknown = [source for source in unknown if source not in named]
    if format == "brat" or (not format and (annotated or not sources)):
        sources += [Source("brat", paths) for paths in brat.pair_files(files)]
    if sources and not format:
        used = {path for source in sources for path in source.paths}
        for path in files:
            if path not in used and not is_paperwork(path) and path.name not in _DATASET_METADATA:
                account.note("files in no known format, not read", path, path.suffix not in (".conf", ".md"))
    return sources


def find_sources(roots: Sequence[Path], format: str | None, account: Account) -> list[Source]:
    """Everything to read under these files or folders."""
    if format and format not in FORMATS:
        raise EventiveError(f"there is no format named {format!r}; the formats are {', '.join(FORMATS)}")
    files: list[Path] = []
    for root in roots:
        if not root.exists():
            raise EventiveError(f"{root}: there is no such file or folder")
        if root.is_dir():
            files += walk(root)
        elif source := _file_source(root, format, account):
            return [source]
        else:
            stem = root.name.removesuffix(".apf.xml").removesuffix(".sgm")
            ace = [path for end in _LDC_SUFFIXES["ace05"] if (path := root.with_name(stem + end)).is_file()]
            files += [*ace, *brat.siblings(root)]
    files = list(dict.fromkeys(files))
    ldc = [format] if format in LDC_FORMATS else [] if format else _ldc_formats(files)
    if len(ldc) > 1:
        raise EventiveError(f"{roots[0]} holds both ACE 2005 and Rich ERE; choose with --format ace05 or rich_ere")
    if ldc:
        from eventive.data_loaders.ldc.layout import find_ldc

        return find_ldc(ldc[0], files, account)
    return _folder_sources(files, format, account)


def assign_splits(sources: Sequence[Source], root: Path, account: Account) -> dict[str, list[Source]]:
    """Group sources by the names of their files and folders. Data with no such names is the training split."""
    groups: dict[str | None, list[Source]] = defaultdict(list)
    for source in sources:
        path = source.paths[-1]
        names = list(path.relative_to(root).parts) if path.is_relative_to(root) else []
        if source.format in LDC_FORMATS:  # releases have "train" in their titles
            groups[next(filter(None, map(split_named, reversed(names[:-1]))), None)].append(source)
        elif names and source.format in FILE_PER_DOCUMENT:  # "blood test.ann" is a document, not a split
            whole_name = split_named(path.name) if path.name.count(".") == 1 else None
            groups[split_of_path(names[:-1]) or whole_name].append(source)
        else:
            groups[split_of_path(names)].append(source)
    unnamed = groups.pop(None, [])
    splits = {split: group for split, group in groups.items() if split}
    if not splits:
        splits[split_named(root.resolve().name) or "train"] = unnamed
    elif unnamed and "train" in splits:
        account.note("files outside the named splits, not read", unnamed[0].paths[0], len(unnamed))
    elif unnamed:
        account.note("files outside the named splits, read as train", unnamed[0].paths[0], len(unnamed))
        splits["train"] = unnamed
    for group in splits.values():
        if len(examples := {source.format: source.paths[-1] for source in group}) > 1:
            found = " and ".join(f"{format} ({path})" for format, path in examples.items())
            raise EventiveError(f"{root} holds {found}; name one folder, or choose with --format")
    return splits


def name_sources(sources: Sequence[Source]) -> list[Source]:
    """Give the sources of one split names that differ: their paths from the folder that holds them all."""
    if not sources or sources[0].name:
        return list(sources)
    if sources[0].format == "brat":
        stems = [source.paths[0].stem for source in sources]
        if len(set(stems)) == len(stems):
            return [replace(source, name=stem) for source, stem in zip(sources, stems, strict=True)]
    elif len(sources) == 1:
        return list(sources)
    base = os.path.commonpath([source.paths[0].absolute().parent for source in sources])
    paths = (source.paths[0].absolute().relative_to(base) for source in sources)
    return [
        replace(source, name=path.with_suffix("").as_posix() if source.format == "brat" else f"{path.as_posix()}:")
        for source, path in zip(sources, paths, strict=True)
    ]
