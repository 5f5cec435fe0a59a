"""Train and test JSEEGraph on open corpora through the command line, and print the accuracy table's rows.

    python benchmarks/accuracy.py CORPORA OUTPUT [RUN ...]

CORPORA holds a folder for each corpus, with `native/` (the files as published) and `sentences/` (OneIE JSON Lines).
A run that has finished in OUTPUT is not repeated.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
EVENTIVE = [sys.executable, "-m", "eventive"]


class Run(NamedTuple):
    """With `triggers_from`, a METOR model assigns the roles over the triggers and entities of that run."""

    data: str
    encoder: str
    settings: dict[str, Any]
    triggers_from: str | None = None
    program: list[str] = EVENTIVE
    split: str = "test"


CONTRASTIVE = [sys.executable, str(Path(__file__).with_name("contrastive_edges.py"))]
RUNS = {
    "wlp": Run("wlp/sentences", SMALL, {}),
    "phee": Run("phee/sentences", SMALL, {}),
    "bionlp-cg": Run("bionlp-cg/sentences", SMALL, {}),
    "bionlp-cg-events-only": Run("bionlp-cg/sentences", SMALL, {"events_only": True}),
    "bionlp-cg-native": Run("bionlp-cg/native", SMALL, {}, split="validation"),
    "bionlp-cg-contrastive": Run("bionlp-cg/sentences", SMALL, {}, program=CONTRASTIVE),
    "bionlp-cg-metor": Run("bionlp-cg/sentences", SMALL, {}, triggers_from="bionlp-cg"),
    "phee-metor": Run("phee/sentences", SMALL, {}, triggers_from="phee"),
    "phee-base": Run("phee/sentences", "FacebookAI/roberta-base", {}),
    "ehealthkd": Run("ehealthkd/sentences", MULTILINGUAL, {"num_train_epochs": 4}),
    "fewfc": Run("fewfc/sentences", MULTILINGUAL, {"num_train_epochs": 1}),
}
KEYS = ("entity", "relation", "trg_c", "arg_c", "event", "attribute")


def trained(name: str, corpora: Path, output: Path, seed: int) -> Path:
    """The run's folder, with its model and what that cost."""
    run, folder = RUNS[name], output / f"{name}-{seed}"
    config, model = folder / "settings.json", folder / "model"
    if (folder / "cost.json").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    config.write_text(json.dumps({**run.settings, "seed": seed}))
    kind = "metor" if run.triggers_from else "jseegraph"
    options: list[Any] = ["--model", kind, "--encoder", run.encoder, "--output", model, "--config", config]
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen([*run.program, "train", corpora / run.data, *options]).pid, 0)
    if status:
        sys.exit(f"training {name} failed")
    cost = {
        "minutes": (time.perf_counter() - start) / 60,
        "cpu_minutes": (usage.ru_utime + usage.ru_stime) / 60,
        "peak_gb": usage.ru_maxrss / 1e6,
        "epochs": json.loads((model / "trainer_state.json").read_text())["num_train_epochs"],
    }
    (folder / "cost.json").write_text(json.dumps(cost))
    return folder


def measured(name: str, corpora: Path, output: Path, seed: int) -> dict[str, Any]:
    run, folder = RUNS[name], trained(name, corpora, output, seed)
    report = folder / "report.json"
    if not report.exists():
        options: list[Any] = ["--split", run.split, "--json", "--by", "nesting", "--errors", "--calibration"]
        if run.triggers_from:
            options += ["--triggers-from", trained(run.triggers_from, corpora, output, seed) / "model"]
        report.write_bytes(
            subprocess.check_output([*EVENTIVE, "evaluate", folder / "model", corpora / run.data, *options])
        )
    return json.loads((folder / "cost.json").read_text()) | json.loads(report.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("runs", nargs="*", metavar="run", help=f"any of {', '.join(RUNS)}; by default all")
    parser.add_argument("--seed", type=int, default=42)
    args = parser.parse_args()
    print("| run |", " | ".join(KEYS), "| epochs | CPU minutes | peak GB |")
    for name in args.runs or RUNS:
        result = measured(name, args.corpora, args.output, args.seed)
        rows = [result["scores"].get(key, {}) for key in KEYS]
        cells = [f"{100 * row['f1']:.1f}" if row.get("gold") else "" for row in rows]
        cells += [str(result["epochs"]), f"{result['cpu_minutes']:.1f}", f"{result['peak_gb']:.1f}"]
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
