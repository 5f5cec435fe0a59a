"""The command line that the training examples share."""

import logging
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from transformers import HfArgumentParser, set_seed

from eventive import Document
from eventive.data_loaders import credit_of, read_corpus
from eventive.trainers.checkpoints import plan_start
from eventive.trainers.recipe import read_settings


@dataclass
class ScriptArguments:
    """What to train, and on what."""

    data: str = field(metadata={"help": "A file, a folder, or a corpus name such as starter or ace05."})
    data_dir: str | None = field(default=None, metadata={"help": "Where a named corpus lies."})
    variant: str | None = field(default=None, metadata={"help": "What is kept of an LDC corpus."})
    model_name_or_path: str = field(
        default="FacebookAI/xlm-roberta-base", metadata={"help": "An encoder, or a trained model to train further."}
    )
    model_settings: str | None = field(default=None, metadata={"help": "YAML or JSON with fields of the config."})
    resume: bool = field(default=False, metadata={"help": "Go on from the last whole checkpoint in output_dir."})

    def corpus(self) -> dict[str, list[Document]]:
        return read_corpus(self.data, data_dir=self.data_dir, variant=self.variant)

    def config_fields(self) -> dict[str, Any]:
        return read_settings(Path(self.model_settings)) if self.model_settings else {}


def parse(training_class: Any) -> tuple[ScriptArguments, Any]:
    """Read the flags, or a single JSON file of them. Then set up logging and the seed."""
    parser = HfArgumentParser([ScriptArguments, training_class])  # type: ignore[list-item]
    if len(sys.argv) == 2 and sys.argv[1].endswith(".json"):
        script, training = parser.parse_json_file(sys.argv[1])
    else:
        script, training = parser.parse_args_into_dataclasses()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("eventive").setLevel(logging.INFO if training.should_log else logging.ERROR)
    training.resume_from_checkpoint = training.resume_from_checkpoint or script.resume
    # The trainer would refuse too, but only after the encoder has loaded and the corpus is encoded.
    plan_start(Path(training.output_dir), training.resume_from_checkpoint, training.overwrite_output_dir)
    if credit := credit_of(script.data):
        training.dataset_name = training.dataset_name or script.data
        training.data_credit = training.data_credit or credit
    set_seed(training.seed)
    return script, training


def report_test_scores(trainer: Any, corpus: dict[str, list[Document]]) -> None:
    """With --do_predict, score the test split into test_results.json."""
    if trainer.args.do_predict:
        metrics = trainer.predict(corpus["test"]).metrics
        trainer.log_metrics("test", metrics)
        trainer.save_metrics("test", metrics)
