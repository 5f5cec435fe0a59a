"""`eventive score`, and the report that it shares with `eventive evaluate`."""

import json
import logging
from collections.abc import Collection
from enum import Enum
from typing import Annotated, Any

import typer

from eventive import metrics
from eventive.commands import options
from eventive.commands.terminal import print_figures
from eventive.documents import Document
from eventive.documents.matching import Documents, pair_documents
from eventive.documents.mistakes import VERDICTS
from eventive.metrics.scores import KEYS

logger = logging.getLogger(__name__)


class Grouping(str, Enum):
    language = "language"
    nesting = "nesting"
    label = "label"


JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, with fractions from 0 to 1.")]
ByOption = Annotated[Grouping | None, typer.Option("--by", help="Also score each group apart.")]
ErrorsOption = Annotated[bool, typer.Option("--errors", help="Also count each kind of mistake.")]
CalibrationOption = Annotated[
    bool, typer.Option("--calibration", help="Also compare the predictions' scores with how often they are right.")
]
SymmetricOption = Annotated[
    list[str] | None,
    typer.Option("--symmetric", metavar="TYPE", help="A relation type that matches in either order. Repeatable."),
]


def score(
    gold: Annotated[str, typer.Argument(help="The right annotations: a file, a folder or a corpus name.")],
    predicted: Annotated[str, typer.Argument(help="Predictions for the same documents, paired by id.")],
    split: Annotated[str | None, typer.Option(help="The split of GOLD that was predicted.")] = None,
    symmetric: SymmetricOption = None,
    as_json: JsonOption = False,
    by: ByOption = None,
    errors: ErrorsOption = False,
    calibration: CalibrationOption = False,
    format: options.Format = None,
    data_dir: options.DataDir = None,
    language: options.Language = None,
    splits: options.Splits = None,
    variant: options.Variant = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Score predictions against gold. The data options apply to GOLD."""
    from eventive.data_loaders import read_documents

    wanted = read_documents(
        gold,
        split=split,
        format=format,
        data_dir=data_dir,
        language=language,
        splits=splits,
        variant=variant,
        skip_bad=skip_bad,
    )
    found = read_predictions(predicted, split, wanted, symmetric or ())
    print_report(
        wanted, found, symmetric=symmetric or (), as_json=as_json, by=by, errors=errors, calibration=calibration
    )


def read_predictions(data: str, split: str | None, gold: list[Document], symmetric: Collection[str]) -> list[Document]:
    """Read what is to be set against `gold`. A single file is taken whole, whichever split its name suggests."""
    from eventive.data_loaders import read_corpus, read_documents

    corpus = read_corpus(data)
    found = next(iter(corpus.values())) if len(corpus) == 1 else read_documents(data, split=split)
    known = {relation.type for document in (*gold, *found) for relation in document.relations}
    for name in sorted(set(symmetric) - known):  # a misspelling would otherwise only lower the score
        logger.warning("--symmetric %r has no effect: no relation has that type", name)
    return found


def print_report(
    gold: Documents,
    predicted: Documents,
    *,
    symmetric: Collection[str] = (),
    as_json: bool = False,
    by: Grouping | str | None = None,
    errors: bool = False,
    calibration: bool = False,
) -> None:
    """Print the scores. As JSON they stand alone, or under "scores" beside any other section that is asked for."""
    # Paired once, so that the inputs may be generators and a warning is given once.
    pairs = pair_documents(gold, predicted)
    sides = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    report: dict[str, Any] = {"scores": metrics.score(*sides, symmetric=symmetric)}
    grouping = by.value if isinstance(by, Grouping) else by
    if grouping:
        report[f"by_{grouping}"] = metrics.score_by(*sides, grouping, symmetric=symmetric)
    if errors:
        report["errors"] = metrics.error_breakdown(*sides, symmetric=symmetric)
    if calibration:
        report["calibration"] = metrics.calibration(*sides, symmetric=symmetric)
    if as_json:
        print(json.dumps(report if len(report) > 1 else report["scores"]))
        return
    print_figures(["score", *_COLUMNS], ([key, *_cells(row)] for key, row in report["scores"].items()))
    if grouping:
        _print_groups(grouping, report[f"by_{grouping}"])
    if errors:
        print()
        rows = ([kind, *map(str, counts.values())] for kind, counts in report["errors"].items())
        print_figures(["errors", *(verdict.replace("_", " ") for verdict in VERDICTS)], rows)
    if calibration:
        _print_calibration(report["calibration"])


_COLUMNS = ("precision", "recall", "f1", "gold", "predicted", "correct")


def _percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{100 * fraction:.1f}"


def _cells(row: dict[str, Any]) -> list[str]:
    counted = row["gold"] or row["predicted"]
    return [_percent(row[name] if counted else None) for name in _COLUMNS[:3]] + [str(row[n]) for n in _COLUMNS[3:]]


def _print_groups(grouping: str, groups: dict[str, metrics.Scores]) -> None:
    rows = (
        [key, group, *_cells(scores[key])]
        for key in KEYS
        for group, scores in groups.items()
        if key in scores and (scores[key]["gold"] or scores[key]["predicted"])
    )
    print()
    print_figures(["score", grouping, *_COLUMNS], rows, labels=2)


def _print_calibration(kinds: dict[str, dict[str, Any]]) -> None:
    print()
    print_figures(
        ["calibration", "expected error", "scored", "unscored"],
        ([kind, _percent(row["ece"]), str(row["scored"]), str(row["unscored"])] for kind, row in kinds.items()),
    )
    rows = [
        [kind, f"{b['low']:.1f}-{b['high']:.1f}", str(b["count"]), _percent(b["confidence"]), _percent(b["accuracy"])]
        for kind, row in kinds.items()
        for b in row["bins"]
    ]
    if rows:
        print()
        print_figures(["calibration", "scores", "count", "mean score", "right"], rows, labels=2)
