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
from typing import Any

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RUNS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "wlp-native": ("wlp/native", SMALL, {}),
    "wlp": ("wlp/sentences", SMALL, {}),
    "phee": ("phee/sentences", SMALL, {}),
    "bionlp-cg": ("bionlp-cg/sentences", SMALL, {}),
    "bionlp-cg-events-only": ("bionlp-cg/sentences", SMALL, {"events_only": True}),
    "bionlp-cg-native": ("bionlp-cg/native", SMALL, {}),
    "phee-base": ("phee/sentences", "FacebookAI/roberta-base", {}),
    "ehealthkd": ("ehealthkd/sentences", MULTILINGUAL, {"num_train_epochs": 4}),
    "fewfc": ("fewfc/sentences", MULTILINGUAL, {"num_train_epochs": 1}),
}
KEYS = ("entity", "relation", "trg_c", "arg_c", "event", "attribute")
EVENTIVE = [sys.executable, "-m", "eventive"]


def run(data: Path, encoder: str, settings: dict[str, Any], folder: Path, seed: int) -> dict[str, Any]:
    folder.mkdir(parents=True, exist_ok=True)
    config, model = folder / "settings.json", folder / "model"
    config.write_text(json.dumps({**settings, "seed": seed}))
    start = time.perf_counter()
    process = subprocess.Popen([*EVENTIVE, "train", data, "--encoder", encoder, "--output", model, "--config", config])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"training on {data} failed")
    cost = {
        "minutes": (time.perf_counter() - start) / 60,
        "cpu_minutes": (usage.ru_utime + usage.ru_stime) / 60,
        "peak_gb": usage.ru_maxrss / 1e6,
        "epochs": json.loads((model / "trainer_state.json").read_text())["num_train_epochs"],
    }
    sections = ["--json", "--by", "nesting", "--errors", "--calibration"]
    return {**cost, **json.loads(subprocess.check_output([*EVENTIVE, "evaluate", model, data, *sections]))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("runs", nargs="*", metavar="run", help=f"any of {', '.join(RUNS)}; by default all")
    parser.add_argument("--seed", type=int, default=42)
    args = parser.parse_args()
    print("| run |", " | ".join(KEYS), "| epochs | CPU minutes | peak GB |")
    for name in args.runs or RUNS:
        data, encoder, settings = RUNS[name]
        report = args.output / f"{name}-{args.seed}" / "report.json"
        if not report.exists():
            report.write_text(json.dumps(run(args.corpora / data, encoder, settings, report.parent, args.seed)))
        result = json.loads(report.read_text())
        rows = [result["scores"].get(key, {}) for key in KEYS]
        cells = [f"{100 * row['f1']:.1f}" if row.get("gold") else "" for row in rows]
        cells += [str(result["epochs"]), f"{result['cpu_minutes']:.1f}", f"{result['peak_gb']:.1f}"]
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
