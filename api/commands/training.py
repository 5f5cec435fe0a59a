"""`eventive train`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from eventive.commands.options import Data, DataDir, Format, Language, SkipBad, Splits, Variant

logger = logging.getLogger(__name__)

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"


def train(
    data: Data,
    output: Annotated[Path, typer.Option(metavar="DIR", help="Where the model goes.")],
    model: Annotated[str, typer.Option(help="jseegraph or metor.")] = "jseegraph",
    encoder: Annotated[
        str, typer.Option(metavar="NAME", help="A Hugging Face encoder, or a trained model to train further.")
    ] = DEFAULT_ENCODER,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="YAML or JSON with fields of the config and of training.")
    ] = None,
    epochs: Annotated[float | None, typer.Option(min=0, help="By default, more for a smaller corpus.")] = None,
    seed: int | None = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the last checkpoint in DIR.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a model that is already in DIR.")] = False,
    format: Format = None,
    data_dir: DataDir = None,
    language: Language = None,
    splits: Splits = None,
    variant: Variant = None,
    skip_bad: SkipBad = False,
) -> None:
    """Train a model on annotated data."""
    from eventive.data_loaders import read_corpus

    corpus = read_corpus(
        data, format=format, data_dir=data_dir, language=language, splits=splits, variant=variant, skip_bad=skip_bad
    )
    from eventive.trainers.recipe import build_trainer, read_settings, run_training

    settings = read_settings(config) if config else {}
    flags = {"num_train_epochs": epochs, "seed": seed, "overwrite_output_dir": overwrite or None}
    settings.update({name: value for name, value in flags.items() if value is not None})
    trainer = build_trainer(corpus, model, encoder, output, settings)
    run_training(trainer, resume)
    if trainer.args.should_save:
        scores = {key: row for key in trainer.score_keys if (row := trainer.validation_scores.get(key, {})).get("gold")}
        figures = ", ".join(f"{key} {100 * row['f1']:.1f}" for key, row in scores.items())
        logger.info("Saved the model to %s.%s", output, f" Validation F1: {figures}." if figures else "")
