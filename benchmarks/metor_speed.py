"""Pairs a second that METOR trains on and extracts, with one pass an event (the default) and one pass a pair.

python benchmarks/metor_speed.py DATA [--documents 100]
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from eventive import Extractor
from eventive.data_loaders import read_corpus
from eventive.trainers.recipe import build_trainer


def rates(pairs: int, work: Callable[[], object]) -> tuple[float, float]:
    """Pairs a second by the clock, and by this process's CPU time, which other programs disturb less."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return pairs / (time.perf_counter() - wall), pairs / (time.process_time() - cpu)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--documents", type=int, default=100, help="a fixed sample of the training split")
    options = parser.parse_args()

    everything = read_corpus(options.data)["train"]
    documents = random.Random(0).sample(everything, min(options.documents, len(everything)))
    measured = {}
    for markers in ("trigger", "pair"):  # the second finds kernels compiled, so the order cannot flatter the default
        settings = {"markers": markers, "num_train_epochs": 1, "eval_strategy": "no", "save_strategy": "no"}
        with tempfile.TemporaryDirectory() as folder:
            trainer = build_trainer({"train": documents}, "metor", options.encoder, Path(folder), settings)
            pairs = sum(map(trainer.instances, trainer.train_dataset))
            training = rates(pairs, trainer.train)
        extractor = Extractor(trainer.model, trainer.processing_class)
        extractor(documents[:10])
        measured[markers] = len(trainer.train_dataset), *training, *rates(pairs, partial(extractor, documents))

    print(f"{pairs} pairs, {torch.get_num_threads()} threads, {trainer.model.device}\n")
    print("| markers | passes | training, a second | a CPU second | extraction, a second | a CPU second |")
    print("|---|--:|--:|--:|--:|--:|")
    for markers, figures in measured.items():
        print(f"| {markers} | {' | '.join(f'{figure:,.0f}' for figure in figures)} |")
    ratios = (
        f"{ours / theirs:.1f}" for ours, theirs in zip(measured["trigger"][1:], measured["pair"][1:], strict=True)
    )
    print(f"| ratio | | {' | '.join(ratios)} |")


if __name__ == "__main__":
    main()
