"""What both models share: the encoder, initialisation and growing the label set."""

import math
import shutil
import tempfile
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import torch
from huggingface_hub import CommitInfo
from torch import nn
from transformers import AutoModel, PreTrainedModel, initialization
from transformers.utils import ModelOutput

from eventive.documents import EventiveError
from eventive.documents.files import atomic_files
from eventive.modeling.configuration import EventConfig
from eventive.modeling.hub import upload_model
from eventive.modeling.kernels import use_fast_kernels
from eventive.modeling.layers import OwnParameters
from eventive.modeling.saving import Companions, InstalledCode, auto_map, hub_options_in, make_way, write_stub

_PUSH_OPTIONS = ("repo_id", "commit_message", "commit_description", "create_pr", "private", "revision", "token")


class EventModel(InstalledCode, PreTrainedModel):
    """A model sees only tensors. With labels, `forward` gives `loss` and its terms in `losses`; without, `predict`.

    `predict` reaches the weights only through the methods named in `stages`, each of which maps tensors to a tuple of
    tensors. Those are what is exported, so that another runtime can stand in for `self`.
    """

    config: EventConfig
    stages: ClassVar[tuple[str, ...]]
    base_model_prefix = "eventive"
    main_input_name = "input_ids"
    supports_gradient_checkpointing = True
    accepts_loss_kwargs = False  # otherwise the Trainer does not divide by the accumulation steps
    _supports_sdpa = True
    _supports_flash_attn = True
    training_passes = 0  # tells whoever holds a copy of the weights that they may have changed

    def __init__(self, config: EventConfig) -> None:
        super().__init__(config)
        self.companions = Companions()
        self.encoder = self.build_encoder()
        self.build_heads()
        self.post_init()
        self.register_forward_pre_hook(EventModel.count_training_pass)

    def count_training_pass(self, *_: Any) -> None:
        self.training_passes += torch.is_grad_enabled()
        if self.training and torch.is_grad_enabled():
            self.companions.card = None  # its scores are those of other weights

    def build_encoder(self) -> Any:
        if self.config.encoder_config is None:
            raise EventiveError(
                f"{self.config.name_or_path or 'this config'} is not a trained eventive model; "
                "to start one from a plain encoder, use Extractor.from_encoder"
            )
        encoder = AutoModel.from_config(self.config.encoder_config)
        if getattr(encoder, "pooler", None) is not None:
            encoder.pooler = None  # it would get no gradient
        use_fast_kernels(encoder)
        return encoder

    def build_heads(self) -> None:
        """Create every module but the encoder, from `self.config`."""
        raise NotImplementedError

    def labelled_rows(self) -> dict[str, Sequence[Hashable]]:
        """For each tensor of the state dict whose first axis depends on the labels, what its rows stand for."""
        raise NotImplementedError

    def predict(self, **inputs: Any) -> ModelOutput:
        raise NotImplementedError

    def start_predicting(self, **inputs: Any) -> Callable[[], ModelOutput]:
        """Give the device what it can do without the host. The returned function waits for that and finishes."""
        return partial(self.predict, **inputs)

    def load_encoder(self, name: str | Path, **hub_options: Any) -> None:
        """Copy in the weights of a pretrained encoder."""
        weights = AutoModel.from_pretrained(name, dtype=torch.float32, **hub_options).state_dict()
        self.encoder.load_state_dict({key: weights[key] for key in self.encoder.state_dict()})

    def reconfigure(self, **changes: Any) -> None:
        """Change settings that size the heads, such as the schema. Every known label keeps its weights."""
        old_rows, old = self.labelled_rows(), self.state_dict()
        device, dtype = self.device, self.dtype
        self.config.update(changes)
        self.companions.card = None
        self.build_heads()
        self.initialize_weights()
        self.to(device, dtype).train(self.training)
        rows = self.labelled_rows()
        for name, tensor in self.state_dict().items():
            if name in rows and name in old:
                known = {label: row for row, label in enumerate(old_rows[name])}
                for row, label in enumerate(rows[name]):
                    if label in known:
                        tensor[row] = old[name][known[label]]
            elif name in old and tensor.shape == old[name].shape:
                tensor.copy_(old[name])

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *arguments: Any, **options: Any) -> Any:
        """As in `transformers`. The model remembers its tokenizer and card, so that saving it leaves a whole folder."""
        loaded = super().from_pretrained(pretrained_model_name_or_path, *arguments, **options)
        if pretrained_model_name_or_path is not None:
            model = loaded[0] if isinstance(loaded, tuple) else loaded
            model.companions = Companions.load(pretrained_model_name_or_path, **hub_options_in(options))
        return loaded

    def save_pretrained(  # type: ignore[override]
        self, save_directory: str | Path, is_main_process: bool = True, *, push_to_hub: bool = False, **options: Any
    ) -> None:
        """Save the weights and config, with the processor and card if the model has them: all of it or nothing."""
        if not self.should_save_on_this_rank(is_main_process):
            return
        folder = Path(save_directory)
        pushing = {name: options.pop(name) for name in _PUSH_OPTIONS if name in options}
        self.config.auto_map = auto_map(type(self))
        with atomic_files(folder) as staging:
            super().save_pretrained(staging, **options)
            for weights in staging.glob("*.safetensors"):
                shutil.copymode(staging / "config.json", weights)  # safetensors lets only the owner read
            self.companions.write(staging)
            write_stub(staging, type(self))
            make_way(staging, folder)
        if push_to_hub:
            sharding = {name: options[name] for name in ("max_shard_size",) if name in options}
            self.push_to_hub(**{"repo_id": folder.resolve().name, **pushing, **sharding})

    def push_to_hub(  # type: ignore[override]
        self, repo_id: str, *, max_shard_size: int | str = "50GB", tags: Sequence[str] | None = None, **options: Any
    ) -> CommitInfo:
        """Upload the model with its processor and card. The options are those of `transformers`."""
        self.require_processor()
        tags = [*(self.model_tags or ()), *([tags] if isinstance(tags, str) else tags or ())]
        with tempfile.TemporaryDirectory() as folder:
            self.save_pretrained(folder, max_shard_size=max_shard_size)
            return upload_model(Path(folder), repo_id, tags=tags, **options)

    def require_processor(self) -> None:
        if self.companions.processor is None and "tokenizer.json" not in self.companions.files:
            raise EventiveError("this model came without a tokenizer; pair it with one as Extractor(model, processor)")

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, OwnParameters):
            module.initialize()
        elif isinstance(module, nn.Linear):
            bound = 1 / math.sqrt(module.in_features)
            initialization.uniform_(module.weight, -bound, bound)
            if module.bias is not None:
                initialization.zeros_(module.bias)
        else:
            super()._init_weights(module)
