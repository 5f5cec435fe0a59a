"""The corpora that have a name: where each comes from, whom to credit, and which of its files make the splits."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from eventive.data_loaders.account import Account
from eventive.data_loaders.discovery import assign_splits, find_sources
from eventive.data_loaders.downloads import Origin, fetch, home, staged
from eventive.data_loaders.sources import Source
from eventive.data_loaders.split_names import SPLITS
from eventive.data_loaders.text_files import walk
from eventive.documents import EventiveError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class NamedCorpus:
    """`folder` holds the splits, as a path in the origin. `english_files` starts the names of any in English."""

    description: str
    credit: str
    license: str
    citation: str = ""
    origin: Origin | None = None
    format: str | None = None
    folder: str = "."
    splits: Sequence[str] = SPLITS
    language: str | None = None
    english_files: tuple[str, ...] = ()


_LDC_LICENSE = "LDC User Agreement; the text may not be redistributed"
_TEXT_TERMS = "for the annotations; the text stays under the terms of PubMed or of each article"
CORPORA: Mapping[str, NamedCorpus] = {
    "starter": NamedCorpus(
        "The starter corpus: invented news, model-written and model-labelled", "the eventive project", "Apache-2.0"
    ),
    "ace05": NamedCorpus(
        "ACE 2005 Multilingual Training Corpus (LDC2006T06)",
        "the Linguistic Data Consortium",
        _LDC_LICENSE,
        "Doddington et al., The Automatic Content Extraction (ACE) Program, LREC 2004",
    ),
    "rich_ere": NamedCorpus(
        "Rich ERE (LDC2020T18 and other releases)",
        "the Linguistic Data Consortium",
        _LDC_LICENSE,
        "Song et al., From Light to Rich ERE: Annotation of Entities, Relations, and Events, 2015",
    ),
    "wlp": NamedCorpus(
        "Wet Lab Protocols",
        "Kulkarni, Xu, Ritter and Machiraju (Ohio State University), on protocols from protocols.io",
        "MIT",
        "Kulkarni et al., An Annotated Corpus for Machine Reading of Instructions in Wet Lab Protocols, NAACL 2018",
        Origin("chaitanya2334/WLP-Dataset", "1f51ae6e620a5aa3590acf725713f430783f56d7"),
        "brat",
        language="en",
    ),
    "phee": NamedCorpus(
        "PHEE, pharmacovigilance events in medical case reports",
        "Sun et al. (2022)",
        "MIT",
        "Sun et al., PHEE: A Dataset for Pharmacovigilance Event Extraction from Text, EMNLP 2022",
        Origin("ZhaoyueSun/PHEE", "41489b08675d0b63a1eb7cd4f2d1946952833eb1"),
        "dygie",
        "data/eeqa",
        language="en",
    ),
    "bionlp-cg": NamedCorpus(
        "BioNLP 2013 Cancer Genetics",
        "the National Centre for Text Mining (NaCTeM)",
        f"CC BY-SA 3.0 {_TEXT_TERMS}",
        "Pyysalo, Ohta and Ananiadou, Overview of the Cancer Genetics (CG) task of BioNLP Shared Task 2013",
        Origin("openbiocorpora/bionlp-st-2013-cg", "b4a603dee25bd6ac5636017c2be41fd2edc52a3e"),
        "brat",
        "original-data",
        ("train", "validation"),  # the test set has no public events
        "en",
    ),
    "genia2013": NamedCorpus(
        "BioNLP 2013 GENIA events",
        "the Database Center for Life Science",
        f"CC BY 3.0 {_TEXT_TERMS}",
        "Kim, Wang and Yamamoto, The Genia Event Extraction Shared Task, 2013 Edition - Overview",
        Origin("openbiocorpora/bionlp-st-2013-ge", "4d1b996adc1209aa350816880ded055d1e8a0c8d"),
        "brat",
        "original-data",
        ("train", "validation"),
        "en",
    ),
    "fewfc": NamedCorpus(
        "FewFC, Chinese financial events",
        "China Merchants Bank and the Institute of Automation, Chinese Academy of Sciences",
        "CC BY-SA 4.0",
        "Zhou et al., What the role is vs. What plays the role: Semi-supervised Event Argument Extraction via Dual "
        "Question Answering, AAAI 2021",
        Origin("TimeBurningFish/FewFC", "ec6cac90238c04b45d4512a695ee6375fc72af2f"),
        "fewfc",
        "rearranged",
        language="zh",
    ),
    "ehealthkd": NamedCorpus(
        "eHealth-KD 2021, Spanish health and news sentences with some in English",
        "the Universities of Havana and Alicante",
        "MIT, but much of it is also in the 2020 edition under CC BY-NC-SA 4.0: treat it as non-commercial",
        "Piad-Morffis et al., Overview of the eHealth Knowledge Discovery Challenge at IberLEF 2021",
        Origin("ehealthkd/corpora", "aff4b5328bf79ade5a7de2bbce8da61ebe8f0173"),
        "brat",
        "2021/ref",
        language="es",
        english_files=("cord.",),
    ),
}


def corpus_name(data: object, has_folder: bool = False) -> str | None:
    """The corpus that `data` names. A file or folder of that name comes first, unless a folder is given apart."""
    if not isinstance(data, str | PathLike) or (Path(data).exists() and not has_folder):
        return None
    spelling = str(data).lower().replace("-", "_")
    return next((name for name in CORPORA if name.replace("-", "_") == spelling), None)


def credit_of(data: object) -> str | None:
    """One line of credit and licence for a named corpus, and None for any other data."""
    name = corpus_name(data)
    return name and _credit(CORPORA[name])


def _credit(corpus: NamedCorpus) -> str:
    return f"{corpus.description}, by {corpus.credit}. Licence: {corpus.license}."


def _downloaded(name: str, origin: Origin) -> Path:
    target = home() / "corpora" / f"{name}-{origin.commit[:8]}"
    if not target.exists():
        advice = f"Download it elsewhere and unpack it into {target}, or name its folder with --data-dir."
        with staged(target) as folder:
            fetch(origin.url(), folder / "archive", advice)
    return target


def _splits_folder(root: Path, corpus: NamedCorpus) -> Path:
    """An archive unpacks into a folder of its own, so the corpus may lie a level or two down."""
    while root.is_dir() and (corpus.folder == "." or not (root / corpus.folder).is_dir()):
        inside = [path for path in root.iterdir() if not path.name.startswith((".", "__"))]
        if len(inside) != 1 or not inside[0].is_dir() or inside[0].name in SPLITS:
            return root
        root = inside[0]
    return root / corpus.folder if root.is_dir() else root


def named_sources(name: str, folders: Sequence[Path], account: Account) -> dict[str, list[Source]]:
    """The splits of the starter corpus or of an open one, which is downloaded unless its folder is given."""
    corpus = CORPORA[name]
    if corpus.origin is None:
        files = tuple(walk(Path(__file__).with_name("starter")))
        return {split: [Source("starter", files, split)] for split in corpus.splits}
    if len(folders) > 1:
        raise EventiveError(f"{name} lies in one folder, but --data-dir names {len(folders)}")
    root = _splits_folder(folders[0] if folders else _downloaded(name, corpus.origin), corpus)
    logger.warning("%s Cite: %s.", _credit(corpus), corpus.citation)
    sources = [
        replace(source, language="en" if source.paths[0].name.startswith(corpus.english_files) else corpus.language)
        for source in find_sources([root], corpus.format, account)
    ]
    groups = {split: group for split, group in assign_splits(sources, root, account).items() if split in corpus.splits}
    if not any(groups.values()):
        raise EventiveError(f"{root} holds no files of {name}; it should be a copy of {corpus.origin.url()}")
    return groups
