"""Learning rates, weight decay and the length of training."""

import math
import re
from collections import defaultdict
from typing import Any

from torch import nn

from eventive.modeling.base import EventModel

_LAYER = re.compile(r"\.(?:layer|layers|h|blocks?)\.(\d+)\.")


def encoder_learning_rate(model: EventModel) -> float:
    """A rate by the encoder's size: 2e-4 for MiniLM-L6, 6e-5 for base and 3e-5 for large encoders."""
    config = model.config.encoder_config
    return min(2e-4 * (384 * 6 / (config.hidden_size * config.num_hidden_layers)) ** 0.85, 2e-3)


def default_epochs(steps_per_epoch: int, usual: tuple[int, int], aim: int, least_steps: int) -> int:
    """As many epochs in the `usual` range as make `aim` steps, and more if a tiny corpus needs them to converge."""
    return max(min(max(round(aim / steps_per_epoch), usual[0]), usual[1]), math.ceil(least_steps / steps_per_epoch))


def embedding_parameters(model: EventModel) -> list[nn.Parameter]:
    return [parameter for name, parameter in model.encoder.named_parameters() if "embeddings" in name]


def parameter_groups(model: EventModel, args: Any) -> list[dict[str, Any]]:
    """The heads' rate for the heads, and for the encoder one that decays towards the input. Vectors do not decay."""
    layers = model.config.encoder_config.num_hidden_layers
    groups = defaultdict(list)
    for name, parameter in model.named_parameters():
        if not parameter.requires_grad:
            continue
        rate, decay = args.head_learning_rate, args.head_weight_decay
        if name.startswith("encoder."):
            layer = _LAYER.search(name)
            depth = layers - 1 - int(layer[1]) if layer else layers if "embeddings" in name else 0
            rate, decay = args.learning_rate * args.layer_decay**depth, args.weight_decay
        groups[rate, decay if parameter.ndim > 1 else 0.0].append(parameter)
    # The Trainer logs the first group's rate, which should be the one that `learning_rate` sets.
    ordered = sorted(groups.items(), key=lambda group: group[0][0] != args.learning_rate)
    return [{"params": parameters, "lr": rate, "weight_decay": decay} for (rate, decay), parameters in ordered]
