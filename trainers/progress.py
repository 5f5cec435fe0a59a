"""Training progress on standard error, which leaves standard output to results."""

import sys
from collections.abc import Sequence
from typing import Any

from tqdm.auto import tqdm
from transformers import TrainerCallback, TrainerState


class Progress(TrainerCallback):
    """A bar on a terminal, and everywhere a line for each log and each evaluation."""

    def __init__(self, score_keys: Sequence[str]) -> None:
        self.score_keys = score_keys
        self.bar = tqdm(disable=True)

    def on_train_begin(self, args: Any, state: TrainerState, control: Any, **_: Any) -> None:
        hidden = None if state.is_world_process_zero else True
        self.bar = tqdm(
            desc="Training", total=state.max_steps, initial=state.global_step, unit=" steps", disable=hidden
        )

    def on_step_end(self, args: Any, state: TrainerState, control: Any, **_: Any) -> None:
        self.bar.update()

    def on_log(self, args: Any, state: TrainerState, control: Any, logs: Any = None, **_: Any) -> None:
        figures = [f"{name} {value:.4g}" for name, value in logs.items() if name.startswith("loss")]
        figures += [f"{key} {100 * logs[name]:.1f}" for key in self.score_keys if (name := f"eval_{key}_f1") in logs]
        if figures and state.is_world_process_zero:
            place = f"epoch {state.epoch or 0:.1f}, step {state.global_step}/{state.max_steps}"
            tqdm.write(f"{place}: {'' if 'loss' in logs else 'validation F1: '}{', '.join(figures)}", file=sys.stderr)

    def on_train_end(self, args: Any, state: TrainerState, control: Any, **_: Any) -> None:
        self.bar.close()
