"""`eventive train`."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from eventive.commands.options import Data, DataDir, Format, Language, SkipBad, Splits, Variant
from eventive.documents import EventiveError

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
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the model or checkpoints in DIR.")] = False,
    push_to_hub: Annotated[bool, typer.Option("--push-to-hub", help="Upload the model and its card.")] = False,
    hub_model_id: Annotated[
        str | None, typer.Option(metavar="NAME", help="The repository to push to. By default it is named after DIR.")
    ] = None,
    private: Annotated[bool, typer.Option("--private", help="Make a new repository private.")] = False,
    format: Format = None,
    data_dir: DataDir = None,
    language: Language = None,
    splits: Splits = None,
    variant: Variant = None,
    skip_bad: SkipBad = False,
) -> None:
    """Train a model on annotated data."""
    from eventive.data_loaders import credit_of, read_corpus
    from eventive.trainers.checkpoints import AlreadyTrained, plan_start

    settings: dict[str, Any] = {"dataset_name": data, "data_credit": credit} if (credit := credit_of(data)) else {}
    if config:
        from eventive.trainers.recipe import read_settings

        settings.update(read_settings(config))
    switches = {"overwrite_output_dir": overwrite, "push_to_hub": push_to_hub, "hub_private_repo": private}
    flags = {"num_train_epochs": epochs, "seed": seed, "hub_model_id": hub_model_id}
    settings.update({name: True for name, on in switches.items() if on})
    settings.update({name: value for name, value in flags.items() if value is not None})
    if (hub_model_id or private) and not settings.get("push_to_hub"):
        raise EventiveError("--hub-model-id and --private go with --push-to-hub")
    try:
        plan_start(output, resume, bool(settings.get("overwrite_output_dir")))
    except AlreadyTrained as finished:  # a job that is queued again after its end has not failed
        logger.warning("Nothing to resume: %s.", finished)
        if settings.get("push_to_hub"):
            _push(output, settings)
        return
    corpus = read_corpus(
        data, format=format, data_dir=data_dir, language=language, splits=splits, variant=variant, skip_bad=skip_bad
    )
    from eventive.trainers.recipe import build_trainer, run_training

    trainer = build_trainer(corpus, model, encoder, output, settings)
    run_training(trainer, resume)
    if trainer.args.should_save:
        scores = {key: row for key in trainer.score_keys if (row := trainer.validation_scores.get(key, {})).get("gold")}
        figures = ", ".join(f"{key} {100 * row['f1']:.1f}" for key, row in scores.items())
        logger.info("Saved the model to %s.%s", output, f" Validation F1: {figures}." if figures else "")
        if trainer.args.push_to_hub:
            logger.info("Pushed it to %s.", trainer.hub_model_id)
    trainer.accelerator.end_training()


def _push(folder: Path, settings: Mapping[str, Any]) -> None:
    from eventive.inference.extractor import Extractor
    from eventive.inference.sharding import is_first_process

    if is_first_process():
        options = {"private": "hub_private_repo", "token": "hub_token", "revision": "hub_revision"}
        commit = Extractor.from_pretrained(folder, device="cpu").push_to_hub(
            settings.get("hub_model_id") or folder.resolve().name,
            **{option: settings.get(name) for option, name in options.items()},
        )
        logger.info("Pushed it to %s.", commit.repo_url.repo_id)
