"""Two guards against learning a small corpus by heart."""

from collections.abc import Collection
from typing import Any

import torch
from torch import Tensor
from transformers import TrainerCallback, TrainerControl, TrainerState

_STEPS_BETWEEN_SAMPLES = 8
# Step s then weighs as s³ does, so the last quarter of training makes two thirds of the average.
_RECENCY = 4


def hide_subwords(input_ids: Tensor, rate: float, stand_in: int, special: Collection[int]) -> Tensor:
    """`input_ids` with a random share of all but the `special` ones replaced."""
    hidden = torch.rand(input_ids.shape, device=input_ids.device) < rate
    return input_ids.masked_fill(hidden & ~torch.isin(input_ids, input_ids.new_tensor(special)), stand_in)


class WeightAveraging(TrainerCallback):
    """Replaces the last step's weights, before they are evaluated, with a moving average over training.

    The average lives in the optimiser's state, so checkpoints hold it and a resumed run goes on with it.
    """

    @torch.no_grad()
    def on_step_end(self, args: Any, state: TrainerState, control: TrainerControl, **options: Any) -> None:
        last = state.global_step >= state.max_steps
        if state.global_step % _STEPS_BETWEEN_SAMPLES and not last:
            return
        share = min(_RECENCY * _STEPS_BETWEEN_SAMPLES / state.global_step, 1.0)
        for weight, kept in options["optimizer"].state.items():
            if not kept:  # an optimiser would take any key as a sign that it has met the weight
                continue
            if "average" not in kept:
                kept["average"] = weight.clone()
            kept["average"].lerp_(weight, share)
            if last:
                weight.copy_(kept["average"])
