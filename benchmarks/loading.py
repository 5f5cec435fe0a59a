"""How long loading takes, at two sizes, on copies of the invented LDC samples and on one large brat file.

python benchmarks/loading.py [--documents 600]
"""

import argparse
import logging
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path

import datasets

from eventive.data_loaders import load_corpus, read_corpus, read_documents, write_documents

ACE = Path(__file__).parents[1] / "tests/fixtures/ldc-samples/ace_2005_td_v7"


def copy_ace(folder: Path, count: int) -> None:
    patterns = ("data/English/*/timex2norm/*.sgm", "data/Chinese/*/adj/*.sgm", "data/Arabic/*/adj/*.sgm")
    samples = [path for pattern in patterns for path in sorted(ACE.glob(pattern))]
    for number, sample in zip(range(count), cycle(samples)):
        target = folder / sample.parent.relative_to(ACE)
        target.mkdir(parents=True, exist_ok=True)
        for suffix in (".sgm", ".apf.xml"):
            shutil.copyfile(sample.with_suffix(suffix), target / f"{sample.stem}.{number}{suffix}")


def write_shifted_brat(folder: Path, spans: int) -> None:
    """One document whose line ends became CRLF after it was annotated."""
    folder.mkdir()
    (folder / "d.txt").write_bytes(b"Mix well.\r\n" * spans)
    (folder / "d.ann").write_text("".join(f"T{n + 1}\tAction {10 * n} {10 * n + 3}\tMix\n" for n in range(spans)))


def seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def measure(folder: Path, count: int) -> dict[str, float]:
    copy_ace(folder / "ace", count)
    write_documents(read_documents(folder / "ace"), folder / "ace.jsonl")
    write_shifted_brat(folder / "brat", 50 * count)
    load = partial(load_corpus, "ace05", data_dir=folder / "ace", cache_dir=folder / "cache")
    return {
        "ACE, read_corpus": seconds(partial(read_corpus, folder / "ace")),
        "ACE, load_corpus": seconds(load),
        "ACE, load_corpus from its cache": seconds(load),
        "The same as JSON Lines": seconds(partial(read_corpus, folder / "ace.jsonl")),
        "One brat file, 50 shifted spans a document": seconds(partial(read_corpus, folder / "brat")),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=600)
    small = parser.parse_args().documents
    logging.getLogger("eventive").setLevel(logging.ERROR)
    datasets.disable_progress_bars()
    results = []
    for count in (small, 10 * small):
        with tempfile.TemporaryDirectory() as folder:
            results.append(measure(Path(folder), count))
    print(f"| CPU seconds | {small:,} documents | {10 * small:,} documents |\n|---|--:|--:|")
    for name in results[0]:
        print(f"| {name} | {results[0][name]:.1f} | {results[1][name]:.1f} |")


if __name__ == "__main__":
    main()
