"""The `datasets` builders. `datasets` no longer runs loading scripts, so these are imported and used directly:

builder = Ace05(config_name="e+", data_dir="ace_2005_td_v7", splits="ace05-en")
builder.download_and_prepare(num_proc=4)
corpus = builder.as_dataset()
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

import datasets

from eventive.data_loaders.account import Account, Place
from eventive.data_loaders.catalog import CORPORA
from eventive.data_loaders.features import FEATURES, to_row
from eventive.data_loaders.plan import VARIANTS, Location, Plan, make_plan
from eventive.data_loaders.reading import distinct
from eventive.data_loaders.sources import FILE_PER_DOCUMENT, Source
from eventive.documents import Document

_MOST_SHARDS = 32


def _digest(plan: Plan) -> str:
    """All that decides the rows. `datasets` alone notices neither an edited file nor an edited reader."""
    digest = hashlib.sha256(repr((plan.label, plan.splits, plan.selection, plan.account.skip_bad)).encode())
    packages = (Path(str(import_module(f"eventive.{name}").__file__)).parent for name in ("data_loaders", "documents"))
    code = [path for package in packages for path in sorted(package.rglob("*.py"))]
    for path in [*code, *(path for group in plan.splits.values() for source in group for path in source.paths)]:
        content = hashlib.sha256()
        try:
            with path.open("rb") as stream:
                while block := stream.read(1 << 20):
                    content.update(block)
        except OSError:  # the reader says what is wrong
            content.update(b"unreadable")
        digest.update(content.digest())
    return digest.hexdigest()[:24]


def _shards(sources: list[Source]) -> list[tuple[int, tuple[Source, ...]]]:
    # Ids written inside files may repeat between files, which only one process can see.
    size = -(-len(sources) // _MOST_SHARDS) if sources[0].format in FILE_PER_DOCUMENT else len(sources)
    return [(start, tuple(sources[start : start + size])) for start in range(0, len(sources), size)]


def rows_of(found: Iterable[tuple[Place, Document]], account: Account) -> Iterator[dict[str, Any]]:
    for place, document in found:
        try:
            yield to_row(document)
        except UnicodeEncodeError:
            account.bad("documents", place, "the text holds half of a surrogate pair, which a dataset cannot store")


class Corpus(datasets.GeneratorBasedBuilder):
    """Any data that `read_corpus` reads, with the same options."""

    VERSION = datasets.Version("1.0.0")
    CORPUS: ClassVar[str] = ""

    def __init__(
        self,
        data: Location | Plan | None = None,
        *,
        config_name: str | None = None,
        cache_dir: Location | None = None,
        **options: Any,
    ) -> None:
        if config_name:
            options["variant"] = config_name
        self.plan = data if isinstance(data, Plan) else make_plan(data or self.CORPUS, **options)
        super().__init__(
            cache_dir=cache_dir and str(cache_dir),
            dataset_name=self.plan.label if self.plan.label in CORPORA else "eventive",
            config_name=self.plan.selection.variant if self.BUILDER_CONFIGS else None,
            hash=_digest(self.plan),
        )

    def _info(self) -> datasets.DatasetInfo:
        if not (corpus := CORPORA.get(self.plan.label)):
            return datasets.DatasetInfo(features=FEATURES)
        return datasets.DatasetInfo(
            description=f"{corpus.description}, by {corpus.credit}.",
            license=corpus.license,
            citation=corpus.citation,
            homepage=f"https://github.com/{corpus.origin.repository}" if corpus.origin else "",
            features=FEATURES,
        )

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        streaming = isinstance(dl_manager, datasets.StreamingDownloadManager)
        return [
            datasets.SplitGenerator(split, {"shards": _shards(sources), "split": split, "streaming": streaming})
            for split, sources in self.plan.splits.items()
        ]

    def _generate_examples(
        self, shards: list[tuple[int, tuple[Source, ...]]], split: str, streaming: bool
    ) -> Iterator[tuple[str, dict[str, Any]]]:
        for first, sources in shards:
            account = Account(self.plan.account.skip_bad)
            for row in rows_of(distinct(self.plan.selection.read(sources, account), account), account):
                yield row["id"], row
            if account.counts and streaming:
                account.report(f"While streaming {self.plan.label}:")
            elif account.counts:
                # It lies with the rows, so that worker processes and later cached loads can give it too.
                name = f"account-{list(self.plan.splits).index(split)}-{first:09}.json"
                (Path(self._output_dir) / name).write_text(json.dumps(account.entries()), encoding="utf-8")

    def account(self) -> Account:
        """What was repaired or left out, once `download_and_prepare` has run."""
        account = Account(self.plan.account.skip_bad)
        account.add(self.plan.account.entries())
        for path in sorted(Path(self.cache_dir).glob("account-*.json")):
            account.add(json.loads(path.read_text(encoding="utf-8")))
        return account


class _LdcCorpus(Corpus):
    BUILDER_CONFIGS: ClassVar = [datasets.BuilderConfig(name, Corpus.VERSION) for name in VARIANTS]
    DEFAULT_CONFIG_NAME = "full"


class Ace05(_LdcCorpus):
    """ACE 2005 under `data_dir`. The configs are the variants: `full`, `e+`, `e++` and `metor`."""

    CORPUS = "ace05"


class RichEre(_LdcCorpus):
    """Rich ERE under `data_dir`, which may be several folders. The configs are those of `Ace05`."""

    CORPUS = "rich_ere"


def builder_for(plan: Plan, cache_dir: Location | None) -> Corpus:
    kinds: dict[str, type[Corpus]] = {"ace05": Ace05, "rich_ere": RichEre}
    return kinds.get(plan.format, Corpus)(plan, cache_dir=cache_dir)
