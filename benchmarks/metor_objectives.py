"""METOR's objectives against cross-entropy, in F1 and overdependency, over several seeds. Prints a Markdown table.

python benchmarks/metor_objectives.py DATA [--documents 200] [--epochs 4] [--seeds 3] [--runs runs.jsonl]
"""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from scipy.stats import ttest_rel

from eventive import Extractor, diagnose
from eventive.data_loaders import read_corpus
from eventive.trainers.recipe import build_trainer

BASELINE = "cross-entropy"
ROWS: dict[str, dict[str, Any]] = {
    BASELINE: {"objective": "cross_entropy"},
    "vanilla contrastive": {"objective": "vanilla"},
    "the paper's objective": {"relevance": "all_types"},
    "default": {},
    "default, CNN": {"encoder": "cnn"},
    "default, RNN": {"encoder": "rnn"},
}


def run(corpus: dict[str, Any], split: str, settings: dict[str, Any]) -> dict[str, float]:
    """Train with no validation, so that no choice of checkpoint or threshold adds noise, and diagnose."""
    start = time.process_time()
    settings = {**settings, "eval_strategy": "no", "save_strategy": "no"}
    with tempfile.TemporaryDirectory() as folder:
        trainer = build_trainer({"train": corpus["train"]}, "metor", settings.pop("encoder"), Path(folder), settings)
        trainer.train()
    report = diagnose(Extractor(trainer.model, trainer.processing_class), corpus[split])
    return {
        "f1": 100 * report["kinds"]["all"]["f1"],
        "clusters": report["kinds"]["overdependent"]["clusters"],
        **{name: 100 * row["share"] for name, row in report["proportion"].items()},
        "cpu_seconds": time.process_time() - start,
    }


def print_table(results: dict[str, list[dict[str, float]]]) -> None:
    print("| objective | F1 | difference | p | overdependent clusters | their instances, % | without None, % |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    baseline = [figures["f1"] for figures in results[BASELINE]]
    for name, runs in results.items():
        columns = {key: [figures[key] for figures in runs] for key in ("f1", "clusters", "with_none", "without_none")}
        cells = [f"{statistics.mean(values):.1f} ± {statistics.stdev(values):.1f}" for values in columns.values()]
        test = ["", ""]
        if name != BASELINE and "encoder" not in ROWS[name]:
            gain = statistics.mean(columns["f1"]) - statistics.mean(baseline)
            test = [f"{gain:+.1f}", f"{ttest_rel(columns['f1'], baseline).pvalue:.2f}"]
        print(f"| {' | '.join([name, cells[0], *test, *cells[1:]])} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--split", default="test")
    parser.add_argument("--documents", type=int, default=200, help="a fixed sample of those with events")
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--seeds", type=int, default=3, choices=range(2, 31), metavar="2..30")
    parser.add_argument("--runs", type=Path, help="keeps each finished run, so that the command can go on later")
    options = parser.parse_args()

    corpus = read_corpus(options.data)
    eventful = [document for document in corpus["train"] if document.events]
    random.Random(0).shuffle(eventful)
    corpus["train"] = eventful[: options.documents]
    lines = options.runs.read_text().splitlines() if options.runs and options.runs.exists() else []
    finished = [json.loads(line) for line in lines]
    results: dict[str, list[dict[str, float]]] = {name: [] for name in ROWS}
    for seed in range(1, options.seeds + 1):
        for name, row in ROWS.items():
            settings = {"encoder": options.encoder, "num_train_epochs": options.epochs, "seed": seed, **row}
            key = [options.data, options.split, options.documents, settings]
            figures = next((figures for known, figures in finished if known == key), None)
            if figures is None:
                figures = run(corpus, options.split, settings)
                if options.runs:
                    with options.runs.open("a") as file:
                        print(json.dumps([key, figures]), file=file)
            print(f"{name}, seed {seed}: {figures}", file=sys.stderr)
            results[name].append(figures)
    print_table(results)


if __name__ == "__main__":
    main()
