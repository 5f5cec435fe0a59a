"""`eventive extract` and `eventive evaluate`."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from enum import Enum
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from eventive.commands.options import Data, DataDir, Format, Language, SkipBad, Splits, Variant
from eventive.commands.scoring import ByOption, CalibrationOption, ErrorsOption, JsonOption, print_report
from eventive.documents import Document, EventiveError, Schema
from eventive.documents.files import atomic_file

logger = logging.getLogger(__name__)


class Entities(str, Enum):
    given = "given"
    predicted = "predicted"


class Precision(str, Enum):
    auto = "auto"
    fp32 = "fp32"
    bf16 = "bf16"


Model = Annotated[str, typer.Argument(metavar="MODEL", help="A trained model's folder, or its name on the Hub.")]
EntitiesOption = Annotated[
    Entities | None, typer.Option("--entities", help="Keep the input's entities, or predict them.")
]
ThresholdOption = Annotated[
    float | None, typer.Option(min=0, max=1, help="The least score of a prediction. By default, the model's own.")
]
DeviceOption = Annotated[str | None, typer.Option(help="Such as cpu or cuda:1. By default a GPU if there is one.")]
PrecisionOption = Annotated[Precision, typer.Option(help="auto uses bf16 where the hardware gains from it.")]


def annotate(
    model: str,
    documents: Iterable[Document],
    entities: Entities | None,
    threshold: float | None,
    device: str | None,
    precision: Precision,
) -> tuple[Iterator[Document], Schema]:
    """The predictions, lazily, and the schema that they follow."""
    from eventive.inference.extractor import Extractor

    extractor = Extractor.from_pretrained(model, device=device, precision=precision.value)
    keep = ["entities"] if entities == Entities.given else []
    return extractor.stream(documents, keep=keep, threshold=threshold, progress=True), extractor.schema


def extract(
    model: Model,
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...", help="Plain text, JSON Lines, CSV, a folder of them, or - for standard input."
        ),
    ] = None,
    text: Annotated[list[str] | None, typer.Option(help="A text to read in place of a file. Repeatable.")] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")] = None,
    column: Annotated[str | None, typer.Option(help="The column of a CSV file that holds the text.")] = None,
    table: Annotated[bool, typer.Option("--table", help="Print a readable table in place of JSON Lines.")] = False,
    entities: EntitiesOption = None,
    threshold: ThresholdOption = None,
    device: DeviceOption = None,
    precision: PrecisionOption = Precision.auto,
) -> None:
    """Find entities, relations and events, and write them as JSON Lines."""
    from eventive.commands.view import print_events
    from eventive.data_loaders import json_line, stream_inputs

    if files and text:
        raise EventiveError("give either files or --text, not both")
    if not files and not text and sys.stdin.isatty():
        raise EventiveError("there is nothing to read: name a file, or give --text")
    if table and output:
        raise EventiveError("--table prints to the terminal, so it does not go with --output")
    if output and output.exists() and any(file.exists() and file.samefile(output) for file in files or ()):
        raise EventiveError(f"{output} is also an input, whose annotations would be lost; choose another --output")
    documents: Iterator[Document] = (Document(one, str(number)) for number, one in enumerate(text or (), 1))
    if not text:
        documents = stream_inputs(files or [Path("-")], column=column)
    first = next(documents, None)  # a mistake in the input shows before the model takes its time to load
    predicted, _ = annotate(model, chain([first] if first else [], documents), entities, threshold, device, precision)
    if table:
        print_events(predicted)
        return
    with atomic_file(output) if output else nullcontext(sys.stdout) as stream:
        stream.writelines(map(json_line, predicted))


def chosen_split(corpus: dict[str, list[Document]], split: str | None, data: str) -> list[Document]:
    """The named split; by default the test split, or the only one."""
    from eventive.data_loaders import split_name

    if split is None and len(corpus) == 1:
        return next(iter(corpus.values()))
    name = split_name(split or "test")
    if name not in corpus:
        raise EventiveError(f"{data} has no {split or 'test'} split; choose from {', '.join(corpus)} with --split")
    return corpus[name]


def evaluate(
    model: Model,
    data: Data,
    split: Annotated[str | None, typer.Option(help="By default test, or the only split that there is.")] = None,
    as_json: JsonOption = False,
    by: ByOption = None,
    errors: ErrorsOption = False,
    calibration: CalibrationOption = False,
    entities: EntitiesOption = None,
    threshold: ThresholdOption = None,
    device: DeviceOption = None,
    precision: PrecisionOption = Precision.auto,
    format: Format = None,
    data_dir: DataDir = None,
    language: Language = None,
    splits: Splits = None,
    variant: Variant = None,
    skip_bad: SkipBad = False,
) -> None:
    """Score a model on annotated data: what extract and then score give."""
    from eventive.data_loaders import read_corpus

    corpus = read_corpus(
        data, format=format, data_dir=data_dir, language=language, splits=splits, variant=variant, skip_bad=skip_bad
    )
    gold = chosen_split(corpus, split, str(data))
    predicted, schema = annotate(model, gold, entities, threshold, device, precision)
    symmetric = schema.symmetric_relations
    print_report(gold, predicted, symmetric=symmetric, as_json=as_json, by=by, errors=errors, calibration=calibration)
