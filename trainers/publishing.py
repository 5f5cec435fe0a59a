"""The part of a trainer that writes models, checkpoints and cards, and pushes them."""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from transformers import PreTrainedConfig, Trainer, TrainerCallback, TrainerState
from transformers.trainer_utils import HubStrategy

from eventive.documents import Document, EventiveError
from eventive.documents.files import atomic_files
from eventive.documents.settings import setting_names
from eventive.inference.extractor import Extractor
from eventive.inference.model_card import model_card
from eventive.modeling.hub import CARD, create_repository
from eventive.trainers import checkpoints
from eventive.trainers.validation import Scores

logger = logging.getLogger(__name__)

# `transformers` passes these to its own cards; they would mean nothing in the header of ours.
_UNUSED_CARD_FIELDS = ("finetuned_from", "tasks", "dataset_args")


class _PushAtSave(TrainerCallback):
    def __init__(self, trainer: "PublishingTrainer") -> None:
        self.trainer = trainer

    def on_save(self, args: Any, state: TrainerState, control: Any, **_: Any) -> None:
        try:
            self.trainer.upload(commit_message=f"Training in progress, step {state.global_step}")
        except EventiveError as error:
            logger.warning("Training goes on, but: %s", error)


class PublishingTrainer(Trainer):
    """The inherited methods upload whatever lies in `output_dir`. These upload only the model, from memory.

    Attributes:
        run: The data and settings of training, as each checkpoint records them.
        scored_step: The step whose weights `validation_scores` describe.
    """

    args: Any
    model: Any
    processing_class: Any
    hub_model_id: Any
    score_keys: Sequence[str]
    validation_scores: Scores
    scored_step: int | None = None
    run: dict[str, Any] | None = None
    _card_fields: dict[str, Any]

    def describe_run(self, documents: Sequence[Document]) -> None:
        """Once the data has settled the config and the arguments."""
        args, config = self.args, self.model.config
        if args.data_credit:
            config.data_credits = list(dict.fromkeys([*(config.data_credits or ()), args.data_credit]))
        languages = sorted({document.language for document in documents if document.language})
        # The Hub refuses a card whose language is not a code.
        self._card_fields = {"language": [code for code in languages if code.islower() and len(code) <= 3] or None}
        skipped = setting_names(PreTrainedConfig) | {"encoder_config", "encoder_name", "data_credits", "schema"}
        run = {
            "training data": checkpoints.fingerprint(documents),
            "schema": config.schema.to_dict(),
            "encoder_name": config.encoder_name,
            **{item.name: getattr(config, item.name) for item in fields(config) if item.name not in skipped},
            **args.recipe(),
            "save_only_model": args.save_only_model,
        }
        self.run = json.loads(json.dumps(run, default=str))

    def _paired(self) -> Extractor:
        """The model with a card that describes it as it is now."""
        trained = self.run is not None and self.state.global_step > 0
        if trained or self._card_fields or self.model.companions.card is None:
            scores = self.validation_scores if self.scored_step == self.state.global_step else {}
            self.model.companions.card = model_card(
                self.model.config,
                scores={key: scores[key] for key in self.score_keys if key in scores},
                settings={"steps": self.state.global_step, **self.args.recipe()} if trained else None,
                **{"dataset": self.args.dataset_name, **self._card_fields},
            )
        return Extractor(self.model, self.processing_class)

    def _note_card_fields(self, dataset_tags: Any = None, **card_fields: Any) -> None:
        given = {"datasets": dataset_tags, **card_fields}
        if isinstance(given.get("dataset"), list):
            given["dataset"] = ", ".join(given["dataset"])
        self._card_fields |= {name: value for name, value in given.items() if value and name not in _UNUSED_CARD_FIELDS}

    def create_model_card(self, **card_fields: Any) -> None:  # type: ignore[override]
        """Write the card anew, from now on with these fields, such as `license`, `language`, `tags` and `dataset`."""
        self._note_card_fields(**card_fields)
        if self.args.should_save:
            with atomic_files(self.args.output_dir) as staging:
                (staging / CARD).write_text(self._paired().model.companions.card or "", "utf-8")

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        if self.args.should_save:
            if _internal_call and output_dir and self.run:
                checkpoints.write_run(Path(output_dir), self.run)
            self._paired().save_pretrained(output_dir or self.args.output_dir)
        self.accelerator.wait_for_everyone()
        if self.args.push_to_hub and not _internal_call:
            self.upload(commit_message="Model save")

    def init_hf_repo(self, token: str | None = None, private: bool | None = None) -> None:
        if self.is_world_process_zero():
            private = self.args.hub_private_repo if private is None else private
            self.hub_model_id = create_repository(self.args.repository(), private, token or self.args.hub_token)

    def upload(self, token: str | None = None, revision: str | None = None, **options: Any) -> Any:
        """Push the weights as they are now, from the main process."""
        if not self.is_world_process_zero():
            return None
        options = {"token": token or self.args.hub_token, "revision": revision or self.args.hub_revision, **options}
        return self._paired().push_to_hub(str(self.hub_model_id), **options)

    def push_to_hub(
        self,
        commit_message: str | None = "End of training",
        blocking: bool = True,
        token: str | None = None,
        revision: str | None = None,
        private: bool | None = None,
        **card_fields: Any,
    ) -> Any:
        """Save the model and upload it. `card_fields` are those of `create_model_card`. It always blocks."""
        self.callback_handler.on_push_begin(self.args, self.state, self.control)
        self._note_card_fields(**card_fields)
        self.save_model(_internal_call=True)
        if self.hub_model_id is None:
            self.init_hf_repo(token, private)
        return self.upload(token, revision, commit_message=commit_message)

    @contextmanager
    def pushing_only_models(self) -> Iterator[None]:
        """Take over the pushes that `hub_strategy` asks for during training."""
        strategy, self.args.hub_strategy = self.args.hub_strategy, HubStrategy.END
        if self.args.push_to_hub and strategy != HubStrategy.END:
            self.add_callback(_PushAtSave(self))
        try:
            yield
        finally:
            self.pop_callback(_PushAtSave)
            self.args.hub_strategy = strategy
