"""`eventive diagnose`."""

import json
from typing import Any

from rich.console import Console

from eventive.commands.extraction import DeviceOption, Model, Precision, PrecisionOption, SplitOption, chosen_split
from eventive.commands.options import Data, DataDir, Format, Language, SkipBad, Splits, Variant
from eventive.commands.scoring import JsonOption
from eventive.commands.terminal import plain, print_figures

_SHADES = "·░▒▓█"
_WORST = 5


def diagnose(
    model: Model,
    data: Data,
    split: SplitOption = None,
    as_json: JsonOption = False,
    device: DeviceOption = None,
    precision: PrecisionOption = Precision.auto,
    format: Format = None,
    data_dir: DataDir = None,
    language: Language = None,
    splits: Splits = None,
    variant: Variant = None,
    skip_bad: SkipBad = False,
) -> None:
    """Measure how far a METOR model leans on entity types where it should read the text."""
    from eventive.data_loaders import read_corpus

    corpus = read_corpus(
        data, format=format, data_dir=data_dir, language=language, splits=splits, variant=variant, skip_bad=skip_bad
    )
    gold = chosen_split(corpus, split, str(data))
    from eventive.inference import diagnosis
    from eventive.inference.extractor import Extractor

    report = diagnosis.diagnose(Extractor.from_pretrained(model, device=device, precision=precision.value), gold)
    if as_json:
        print(json.dumps(report))
        return
    _print_tables(report)
    _print_heat_map(report["clusters"])
    _print_worst([cluster for cluster in report["clusters"] if cluster["overdependent"]][:_WORST])


def _print_tables(report: dict[str, Any]) -> None:
    kinds = []
    for name, row in report["kinds"].items():
        f1 = f"{100 * row['f1']:.1f}" if row["gold"] or row["predicted"] else "-"
        kinds.append([name.replace("_", " "), str(row["clusters"]), str(row["instances"]), f1])
    print_figures(["kind of cluster", "clusters", "instances", "f1"], kinds)
    print()
    shares = (
        [name.replace("_none", " None"), str(row["overdependent"]), str(row["instances"]), f"{100 * row['share']:.1f}"]
        for name, row in report["proportion"].items()
    )
    print_figures(["instances", "in overdependent clusters", "all", "proportion"], shares)


def _print_heat_map(clusters: list[dict[str, Any]]) -> None:
    cells = {}
    for cluster in clusters:
        shade = _SHADES[-(-4 * cluster["mistakes"] // cluster["instances"])]
        mark = "!" if cluster["overdependent"] else ""
        cells[cluster["entity_type"], cluster["role"]] = f"{mark}{cluster['instances']} {shade * 2}"
    roles = sorted({role for _, role in cells}, key=lambda role: role or "")
    rows = ([name, *(cells.get((name, role), "") for role in roles)] for name in sorted({name for name, _ in cells}))
    print()
    print_figures(["entity type", *map(_role, roles)], rows)
    print(f"Instances of each cluster; ! is overdependent. Mistakes: · none, then {' '.join(_SHADES[1:])} by quarters.")


def _print_worst(clusters: list[dict[str, Any]]) -> None:
    console = Console(soft_wrap=True)
    for cluster in clusters:
        console.print()
        heading = (
            f"{cluster['entity_type']} as {_role(cluster['role'])}: {cluster['mistakes']} of {cluster['instances']} "
            f"wrong, drawn to {', '.join(map(_role, cluster['drawn_to']))}"
        )
        console.print(plain(heading, "bold"))
        for example in cluster["examples"]:
            pair = f'"{example["candidate"]}" in {example["event_type"]} "{example["trigger"]}"'
            console.print(" ", plain(f"{pair}, predicted {_role(example['predicted'])}: {example['sentence']}"))


def _role(role: str | None) -> str:
    return "None" if role is None else role
