"""What both models share: the encoder, initialisation and growing the label set."""

import math
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import nn
from transformers import AutoModel, PreTrainedModel, initialization
from transformers.utils import ModelOutput

from eventive.documents import EventiveError
from eventive.modeling.configuration import EventConfig
from eventive.modeling.kernels import use_fast_kernels
from eventive.modeling.layers import OwnParameters


def _count_training_pass(model: Any, _: Any) -> None:
    model.training_passes += torch.is_grad_enabled()


class EventModel(PreTrainedModel):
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
        self.encoder = self.build_encoder()
        self.build_heads()
        self.post_init()
        self.register_forward_pre_hook(_count_training_pass)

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

    def load_encoder(self, name: str | Path, **hub_options: Any) -> None:
        """Copy in the weights of a pretrained encoder."""
        weights = AutoModel.from_pretrained(name, dtype=torch.float32, **hub_options).state_dict()
        self.encoder.load_state_dict({key: weights[key] for key in self.encoder.state_dict()})

    def reconfigure(self, **changes: Any) -> None:
        """Change settings that size the heads, such as the schema. Every known label keeps its weights."""
        old_rows, old = self.labelled_rows(), self.state_dict()
        device, dtype = self.device, self.dtype
        self.config.update(changes)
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
