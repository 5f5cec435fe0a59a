"""`eventive extract` and `eventive evaluate`."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from enum import Enum
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from eventive.commands.options import Data, DataDir, Format, Language, SkipBad, Splits, Variant
from eventive.commands.scoring import ByOption, CalibrationOption, ErrorsOption, JsonOption, print_report
from eventive.documents import Document, EventiveError, Schema
from eventive.documents.files import atomic_file
from eventive.inference.sharding import is_first_process, own_device, process_count, sharded_stream

logger = logging.getLogger(__name__)

# If none of this many documents has an annotation, the input counts as plain text.
_LOOK_AHEAD = 10_000


class Entities(str, Enum):
    given = "given"
    predicted = "predicted"


class Precision(str, Enum):
    auto = "auto"
    fp32 = "fp32"
    bf16 = "bf16"


Model = Annotated[str, typer.Argument(metavar="MODEL", help="A trained model's folder, or its name on the Hub.")]
EntitiesOption = Annotated[
    Entities | None,
    typer.Option("--entities", help="Keep the input's entities, or predict them (the default, but for METOR alone)."),
]
TriggersOption = Annotated[
    str | None, typer.Option(metavar="MODEL", help="A JSEEGraph model that finds the triggers for a METOR model.")
]
SplitOption = Annotated[str | None, typer.Option(help="By default test, or the only split that there is.")]
ThresholdOption = Annotated[
    float | None, typer.Option(min=0, max=1, help="The least score of a prediction. By default, the model's own.")
]
DeviceOption = Annotated[str | None, typer.Option(help="Such as cpu or cuda:1. By default a GPU if there is one.")]
PrecisionOption = Annotated[Precision, typer.Option(help="auto uses bf16 where the hardware gains from it.")]


def annotate(
    model: str,
    documents: Iterable[Document],
    *,
    triggers_from: str | None,
    entities: Entities | None,
    threshold: float | None,
    device: str | None,
    precision: Precision,
    files: Sequence[Path] = (),
) -> tuple[Iterator[Document], Schema]:
    """The predictions, lazily, and the schema that they follow. `files` are where the documents come from."""
    from eventive.inference.chain import ChainedExtractor
    from eventive.inference.extractor import Extractor
    from eventive.modeling.metor.processor import NEEDS_ANNOTATIONS

    load = partial(Extractor.from_pretrained, device=own_device(device), precision=precision.value)
    extractor: Extractor | ChainedExtractor
    extractor = main = load(model)
    if triggers_from:
        extractor = ChainedExtractor(load(triggers_from), main)
        if entities == Entities.given:
            documents = _annotated(documents, files, "the input has no entities to keep; leave out --entities given")
    elif main.model.config.model_type == "metor":
        if entities == Entities.predicted:
            raise EventiveError("a METOR model predicts no entities; name a JSEEGraph model with --triggers-from")
        documents = _annotated(documents, files, NEEDS_ANNOTATIONS)
    keep = ["entities"] if entities == Entities.given else []
    predicted = sharded_stream(extractor, documents, keep=keep, threshold=threshold, progress=True)
    if not is_first_process():
        list(predicted)  # this process's results go to the first, which writes them all
        raise typer.Exit
    return predicted, extractor.schema


def _annotated(documents: Iterable[Document], files: Sequence[Path], complaint: str) -> Iterator[Document]:
    """The documents, unless they are plain text. Output of `extract` is not, even where it found nothing."""
    rest, head = iter(documents), []
    for document in islice(rest, _LOOK_AHEAD):
        head.append(document)
        if document.entities or document.events:
            return chain(head, rest)
    # Standard input cannot be read again, but as plain text it is one document, named after it.
    piped = Path("-") in files and all(document.id != "stdin" for document in head)
    if not piped and not any(map(_lists_events, files)):
        raise EventiveError(complaint)
    logger.warning("The first %d documents have no entities and no events, so they get no arguments.", len(head))
    return chain(head, rest)


def _lists_events(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as lines:
        return b'"events":' in lines.readline()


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
    triggers_from: TriggersOption = None,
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
    files = [] if text else files or [Path("-")]
    if Path("-") in files and process_count() > 1:
        raise EventiveError("several processes cannot share standard input; name a file")
    if files:
        documents = stream_inputs(files, column=column)
    first = next(documents, None)  # a mistake in the input shows before the model takes its time to load
    predicted, _ = annotate(
        model,
        chain([first] if first else [], documents),
        triggers_from=triggers_from,
        entities=entities,
        threshold=threshold,
        device=device,
        precision=precision,
        files=files,
    )
    if table:
        print_events(predicted)
        return
    with atomic_file(output) if output else nullcontext(sys.stdout) as stream:
        stream.writelines(json_line(document) + "\n" for document in predicted)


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
    split: SplitOption = None,
    as_json: JsonOption = False,
    by: ByOption = None,
    errors: ErrorsOption = False,
    calibration: CalibrationOption = False,
    triggers_from: TriggersOption = None,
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
    predicted, schema = annotate(
        model,
        gold,
        triggers_from=triggers_from,
        entities=entities,
        threshold=threshold,
        device=device,
        precision=precision,
    )
    symmetric = schema.symmetric_relations
    print_report(gold, predicted, symmetric=symmetric, as_json=as_json, by=by, errors=errors, calibration=calibration)
