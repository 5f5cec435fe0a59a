"""Runs of `eventive train` that get SIGKILL at chosen moments: `python -m tests.hub.killed_runs ROOT ENCODER`."""

import os
import signal
import sys
from pathlib import Path

from tests.hub.support import MODELS

# Six steps make an epoch and a half, so that the last checkpoint lies in mid-epoch.
SETTINGS = "{max_steps: 6, eval_steps: 2, per_device_train_batch_size: %d, gradient_accumulation_steps: 2, bf16: false}"
BATCH_SIZES = {"jseegraph": 1, "metor": 2}
# Each moment is an audit event, and how the path that it concerns ends.
MOMENTS = {
    "before any checkpoint": ("os.rename", "checkpoint-2/model.safetensors"),
    "saving the weights": ("os.rename", "checkpoint-4/config.json"),
    "saving the state": ("open", "checkpoint-6/trainer_state.json"),
    "rotating checkpoints": ("os.remove", "optimizer.pt"),
    "the final save": ("os.rename", "model/config.json"),
    "clearing up": ("os.rmdir", ".partial-checkpoint-6"),
}


def command(root, encoder, model, moment):
    output = root / model / moment / "model"
    flags = {"--model": model, "--encoder": encoder, "--config": root / f"{model}.yaml", "--output": output}
    return ["train", str(root / "data"), *(str(part) for flag in flags.items() for part in flag)]


def die_at(event, ending):
    def watch(name, arguments):
        if name == event and any(str(argument).endswith(ending) for argument in arguments[:2]):
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)


def main(root, encoder):
    import eventive.trainers.recipe  # noqa: F401  (once, for all the forks)
    from eventive import cli

    for model in MODELS:
        for moment in MOMENTS if model == MODELS[0] else ["saving the state"]:
            if not (child := os.fork()):
                die_at(*MOMENTS[moment])
                cli.main(command(root, encoder, model, moment))
            assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL, moment


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
