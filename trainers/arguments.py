"""Training arguments whose defaults suit a corpus that nobody has tuned for."""

# Several inherited fields gain None as a value.
# mypy: disable-error-code="assignment"

import os
from dataclasses import dataclass, field, fields
from enum import Enum
from pathlib import Path
from typing import Any, ClassVar

import torch
from transformers import TrainingArguments

from eventive.documents import EventiveError
from eventive.documents.settings import apply_preset, require_range, setting_names
from eventive.modeling.hardware import gains_from_bf16

# The arguments that shape the weights. Only these reach a card, since others hold paths and tokens.
_RECIPE = (
    *("num_train_epochs", "max_steps", "per_device_train_batch_size", "gradient_accumulation_steps"),
    *("learning_rate", "head_learning_rate", "layer_decay", "lr_scheduler_type", "warmup_steps"),
    *("optim", "adam_beta1", "adam_beta2", "adam_epsilon", "weight_decay", "head_weight_decay", "max_grad_norm"),
    *("freeze_embeddings", "bf16", "fp16", "seed", "data_seed"),
)


def setting(help: str, default: Any = None) -> Any:
    return field(default=default, metadata={"help": help})


@dataclass
class EventTrainingArguments(TrainingArguments):
    """`TrainingArguments`, in which a field left at None comes from `preset`, the data, the encoder or the hardware."""

    presets: ClassVar[dict[str, dict[str, Any]]] = {"default": {}}

    preset: str = setting('The recipe: "default" or "paper".', "default")
    learning_rate: float | None = setting("The top encoder layer's peak rate. By default lower for larger encoders.")
    head_learning_rate: float | None = setting("The peak rate of everything but the encoder.")
    layer_decay: float | None = setting("Each encoder layer learns at this fraction of the rate of the one above.")
    weight_decay: float | None = setting("The encoder's weight decay.")
    head_weight_decay: float | None = setting("The weight decay of everything but the encoder.")
    freeze_embeddings: bool | None = setting("Keep the encoder's embeddings as they are.")
    adam_beta2: float = setting("AdamW's second beta.", 0.98)
    warmup_steps: float | None = setting("Steps, or if below 1 the share of all steps, that the rates rise for.")
    lr_scheduler_type: str = setting("The schedule after the warm-up.", "cosine_with_min_lr")
    per_device_train_batch_size: int | None = setting("The mean size of a batch; batches hold equal amounts of text.")
    num_train_epochs: float | None = setting("By default more for a small corpus than for a large one.")
    holdout: float = setting("With no validation data, the share of training documents to hold out.", 0.1)
    rehearse: bool = setting("When a starter model learns from little data, mix in the starter corpus.", True)
    tune_thresholds: bool | None = setting("After training, fit scores and thresholds to validation data.")
    overwrite_output_dir: bool = setting("Replace a model or checkpoints that are already in output_dir.", False)
    dataset_name: str | None = setting("What the model card calls the data.")
    data_credit: str | None = setting("Whom the model card credits for the data, and under which licence.")
    hub_strategy: str = setting('With push_to_hub: "end", or "every_save" to push at each checkpoint too.', "end")
    bf16: bool | None = setting("Mixed precision. By default, where the hardware gains from it.")
    eval_strategy: str = setting("When to evaluate.", "steps")
    save_strategy: str | None = setting("When to save a checkpoint. By default with each evaluation.")
    save_steps: float | None = setting("Steps, or if below 1 the share of all steps, between checkpoints.")
    save_total_limit: int | None = setting("Checkpoints to keep, the best among them.", 2)
    load_best_model_at_end: bool | None = setting("By default, whenever checkpoints are evaluated.")
    metric_for_best_model: str | None = setting("The figure that picks the best checkpoint.", "mean_f1")
    logging_steps: float = setting("Steps, or if below 1 the share of all steps, between logs.", 0.05)
    logging_nan_inf_filter: bool = setting("Hide losses that are not finite.", False)
    ddp_find_unused_parameters: bool | None = setting("Some heads get no gradient in some steps.", True)

    def __post_init__(self) -> None:
        apply_preset(self, self.presets)
        require_range(self, ["holdout", "layer_decay"], 0, 1)
        require_range(self, ["learning_rate", "head_learning_rate", "num_train_epochs"], 0)
        require_range(self, ["per_device_train_batch_size", "gradient_accumulation_steps"], 1)
        if self.hub_strategy in ("checkpoint", "all_checkpoints"):
            raise EventiveError('only model files go to the Hub, never checkpoints; use hub_strategy "every_save"')
        self.use_cpu = self.use_cpu or not torch.accelerator.is_available()
        if self.bf16 is None:
            self.fp16 = self.fp16 or os.environ.get("ACCELERATE_MIXED_PRECISION") == "fp16"  # the launcher's choice
            device = torch.device("cpu") if self.use_cpu else torch.accelerator.current_accelerator()
            self.bf16 = not self.fp16 and device is not None and gains_from_bf16(device)
        evaluates = self.eval_strategy != "no"
        if self.save_strategy is None:
            self.save_strategy = self.eval_strategy if evaluates else "steps"
        self.eval_steps = self.eval_steps or self.save_steps or 0.125
        self.save_steps = self.save_steps or self.eval_steps
        if self.load_best_model_at_end is None:
            self.load_best_model_at_end = evaluates and self.save_strategy == self.eval_strategy
        if self.lr_scheduler_type == "cosine_with_min_lr" and not self.lr_scheduler_kwargs:
            self.lr_scheduler_kwargs = {"min_lr_rate": 0.01}
        super().__post_init__()
        self._n_gpu = min(self._n_gpu, 1)  # DataParallel cannot split these batches; `accelerate launch` uses all GPUs

    @property
    def device(self) -> torch.device:
        # Several CPU processes each get "cpu:0", onto which transformers 5.17 fails to load a checkpoint's optimiser.
        device = super().device
        return torch.device("cpu") if device.type == "cpu" else device

    def recipe(self) -> dict[str, Any]:
        """The settings that shape the weights, with those that a model's own arguments add."""
        added = [item.name for item in fields(self) if item.name not in setting_names(EventTrainingArguments)]
        values = {name: getattr(self, name) for name in ("preset", *_RECIPE, *added) if not name.startswith("_")}
        del values["num_train_epochs" if self.max_steps > 0 else "max_steps"]  # the other one sets the length
        plain = {name: value.value if isinstance(value, Enum) else value for name, value in values.items()}
        return {**{name: value for name, value in plain.items() if value is not None}, "processes": self.world_size}

    def repository(self) -> str:
        return self.hub_model_id or Path(str(self.output_dir)).resolve().name
