"""Training METOR."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch

from eventive.documents import Document
from eventive.modeling.metor.encoding import PairExample
from eventive.modeling.metor.labels import RoleLabels
from eventive.modeling.metor.vocabulary import learn_words
from eventive.trainers.arguments import EventTrainingArguments
from eventive.trainers.base import EventTrainer

logger = logging.getLogger(__name__)

# A tiny corpus trains for hundreds of epochs. Their phases are in the logs all the same.
_MOST_EPOCHS_ANNOUNCED = 50
# What depends on the encoder, and so is settled by the trainer (section 5.1).
_WORD_ENCODER = {"learning_rate": 1e-3, "layer_decay": 1.0, "freeze_embeddings": False}
_TRANSFORMER: dict[str, dict[str, Any]] = {
    "default": {"layer_decay": 0.9, "freeze_embeddings": True},
    "paper": {"learning_rate": 5e-5, "layer_decay": 1.0, "freeze_embeddings": False},
}


@dataclass
class MetorTrainingArguments(EventTrainingArguments):
    """The batch size counts pairs of a trigger and a candidate. The objective's settings are in `MetorConfig`."""

    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "default": {
            "weight_decay": 0.1,
            "head_weight_decay": 0.01,
            "warmup_steps": 0.06,
            "per_device_train_batch_size": 80,
            "tune_thresholds": True,
        },
        "paper": {"weight_decay": 0.01, "num_train_epochs": 10, "tune_thresholds": False},
    }


class MetorTrainer(EventTrainer):
    """Switches the contrastive term by epoch (Eq. 24). Each log names its `phase`."""

    arguments_class = MetorTrainingArguments
    score_keys = ("arg_c_plus",)
    usual_epochs = (5, 20)
    aimed_steps = 1500
    least_steps = 300
    _epoch = 0

    def fit_model(self, documents: Sequence[Document]) -> list[list[PairExample]]:
        args, config, processor = self.args, self.model.config, self.processing_class
        for name, value in (_WORD_ENCODER if config.reads_words else _TRANSFORMER[args.preset]).items():
            if getattr(args, name) is None:
                setattr(args, name, value)
        if args.head_learning_rate is None:
            args.head_learning_rate = args.learning_rate if args.preset == "paper" else 1e-3
        if config.reads_words:
            self.usual_epochs = (10, 20)  # type: ignore[misc]  # nothing is pretrained
        if config.reads_words and config.corpus_words:
            self.note(
                "The vocabulary gains %d words of the training text, each from %d or more source documents. It is "
                "saved and pushed with the model; set corpus_words to false to keep them out.",
                learn_words(self.model, processor, documents),
                config.least_word_sources,
            )
        groups = processor.encode(documents, labels=True)
        counts = count_roles([example for group in groups for example in group], processor.labels)
        if len(counts) == 1 and {"positive", "negative"} & {*config.contrastive_terms(1)}:
            self.note(
                "All candidates have the type %s, so the contrastive terms have nothing to act on: they contrast "
                "entity types. Cross-entropy trains the model.",
                *counts,
            )
        for name, row in (config.role_counts or {}).items():
            counts[name].update(row)
        config.role_counts = {name: dict(row) for name, row in counts.items()}
        if not config.trained:  # start at each role's frequency, so that the first steps are not spent learning it
            frequencies = processor.labels.counts.sum(0) + 0.5
            self.model.classifier.bias.data.copy_(torch.as_tensor(np.log(frequencies / frequencies.sum())))
        return groups

    def instances(self, example: PairExample) -> int:
        return len(example.pairs)

    def _phase(self) -> str:
        return "+".join(self.model.config.contrastive_terms(self._epoch)) or "cross_entropy"

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        # From the step count, which is the same in every process and right after a resume.
        steps = math.ceil(len(self.sampler or [0]) / self.args.gradient_accumulation_steps)
        epoch = self.state.global_step // steps + 1
        if epoch != self._epoch:
            self._epoch = epoch
            few = self.state.num_train_epochs <= _MOST_EPOCHS_ANNOUNCED
            if few and self.args.process_index == 0 and self.model.config.objective == "cyclic":
                logger.info("Epoch %d: the %s phase.", epoch, self._phase())
        return super().compute_loss(model, {**inputs, "epoch": epoch}, return_outputs, num_items_in_batch)

    def log(self, logs: dict[str, Any], start_time: float | None = None) -> None:
        if "loss" in logs:
            logs["phase"] = self._phase()
        super().log(logs, start_time)


def count_roles(examples: Sequence[Any], labels: RoleLabels) -> defaultdict[str, Counter[str]]:
    """How often each type of candidate has each role (I of Eq. 9)."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        for pair, role in zip(*example.gold.nonzero(), strict=True):
            counts[labels.entity_types[example.pairs[pair, 5]]][labels.roles[role]] += 1
    return counts
