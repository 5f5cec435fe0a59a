"""One call from a corpus and flat settings to a trained folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from transformers import PrinterCallback, ProgressCallback, set_seed

from eventive.documents import Document, EventiveError, Schema
from eventive.documents.settings import checked_settings, reject_unknown, setting_names
from eventive.inference.extractor import Extractor
from eventive.modeling.families import family
from eventive.trainers import checkpoints
from eventive.trainers.base import EventTrainer
from eventive.trainers.families import TRAINERS
from eventive.trainers.progress import Progress


def read_settings(path: Path) -> dict[str, Any]:
    """A YAML or JSON file of config and training fields."""
    try:
        content = path.read_bytes()
        # JSON may be indented with tabs, which YAML forbids; inside a JSON string a tab is always escaped.
        settings = yaml.safe_load(content.replace(b"\t", b" ") if path.suffix == ".json" else content)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise EventiveError(f"{path}, line {line}: {error.problem}") from None
    except yaml.YAMLError as error:
        raise EventiveError(f"{path}: {str(error).splitlines()[0]}") from None
    if settings is not None and not isinstance(settings, dict):
        raise EventiveError(f"{path} must hold settings as `name: value`")
    return settings or {}


def build_trainer(
    corpus: Mapping[str, Sequence[Document]], model: str, encoder: str, output: Path, settings: Mapping[str, Any]
) -> EventTrainer:
    """`settings` mixes fields of the config and of training. Those of its `schema` replace inferred ones."""
    config_names = setting_names(family(model).config)
    kind = TRAINERS[model]
    training_names = setting_names(kind.arguments_class)
    reject_unknown(settings, config_names | training_names)
    if "train" not in corpus:
        raise EventiveError(f"the data has no train split, only {', '.join(corpus)}")
    training = checked_settings(kind.arguments_class, {k: v for k, v in settings.items() if k in training_names})
    try:
        args = kind.arguments_class(**{**training, "output_dir": str(output)})
    except ValueError as error:
        raise EventiveError(str(error).splitlines()[0]) from None
    config = {name: value for name, value in settings.items() if name in config_names}
    given = config.pop("schema", None) or {}
    if not isinstance(given, Mapping):
        raise EventiveError("the setting schema must hold fields of a schema, such as symmetric_relations")
    schema = Schema.from_dict({**Schema.infer(corpus["train"]).to_dict(), **given})
    set_seed(args.seed)
    extractor = Extractor.from_encoder(encoder, schema, model, **config)
    trainer = kind(
        extractor.model,
        args,
        processing_class=extractor.processor,
        train_dataset=corpus["train"],
        eval_dataset=corpus.get("validation"),
    )
    trainer.remove_callback(PrinterCallback)
    trainer.remove_callback(ProgressCallback)
    trainer.add_callback(Progress(trainer.score_keys))
    return trainer


def run_training(trainer: EventTrainer, resume: bool = False) -> None:
    """Train, and leave only the model behind."""
    trainer.train(resume_from_checkpoint=resume)
    if trainer.args.should_save:
        trainer.save_state()
        folder = Path(trainer.args.output_dir)
        checkpoints.remove(folder, checkpoints.checkpoints_in(folder))
