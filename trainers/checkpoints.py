"""Where a run starts, given what its output folder holds. This needs no torch, so a refusal comes at once."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import is_zipfile

from eventive.documents import Document, EventiveError

RUN_FILE = "run.json"
# A run may go on for longer, or on other hardware. Any other change would blend two runs into one model.
_MAY_CHANGE = ("num_train_epochs", "max_steps", "bf16", "fp16")


class AlreadyTrained(EventiveError):
    """There is a finished model, and nothing to resume."""


class Start(NamedTuple):
    """The checkpoint to go on from, if any, and those that are in the way."""

    checkpoint: Path | None
    stale: list[Path]


def fingerprint(documents: Iterable[Document]) -> str:
    digest = hashlib.sha256()
    for document in documents:
        digest.update(json.dumps(document.to_dict(), default=str).encode())
    return digest.hexdigest()[:16]


def checkpoints_in(folder: Path) -> list[Path]:
    """Newest first."""
    steps = {path: path.name.removeprefix("checkpoint-") for path in folder.glob("checkpoint-*") if path.is_dir()}
    return sorted((path for path in steps if steps[path].isdecimal()), key=lambda path: -int(steps[path]))


def _record(path: Path) -> dict[str, Any] | None:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def is_whole(checkpoint: Path) -> bool:
    """Whether no kill has cut the writing, or the removal, of this checkpoint short."""
    run = _record(checkpoint / RUN_FILE)
    if run is None or _record(checkpoint / "trainer_state.json") is None:
        return False
    generators = [f"rng_state_{rank}.pth" for rank in range(run["processes"])]
    states = ["optimizer.pt", "scheduler.pt", *(generators if run["processes"] > 1 else ["rng_state.pth"])]
    # torch writes zip files, whose index comes last.
    return all((checkpoint / name).is_file() for name in ("config.json", "model.safetensors")) and (
        run["save_only_model"] or all(is_zipfile(checkpoint / name) for name in states)
    )


def _is_foreign(checkpoint: Path) -> bool:
    """Ours get their run file first."""
    return not (checkpoint / RUN_FILE).exists() and any(checkpoint.iterdir())


def plan_start(folder: Path, resume: bool | str | Path | None, overwrite: bool) -> Start:
    """Refuse to lose a model or another run's checkpoints, unless told to overwrite. Nothing is changed yet."""
    if folder.exists() and not folder.is_dir():
        raise EventiveError(f"{folder} is a file; name a folder to write to")
    found, holds_model = checkpoints_in(folder), (folder / "config.json").exists()
    checkpoint = None
    if resume is True:
        checkpoint = next(filter(is_whole, found), None)
    elif resume and not is_whole(checkpoint := Path(resume)):
        raise EventiveError(f"{checkpoint} is not a whole checkpoint of an eventive run")
    place = next((index for index, path in enumerate(found) if checkpoint and path.samefile(checkpoint)), None)
    stale = found[:place]
    if overwrite:
        return Start(checkpoint, stale)
    how = "choose another folder, or give --overwrite (overwrite_output_dir)"
    if holds_model and place is None:
        if resume is True:
            raise AlreadyTrained(f"{folder} holds a finished model and no checkpoint; to train anew, {how}")
        raise EventiveError(f"{folder} already holds a model; {how}")
    if stale and not resume:
        raise EventiveError(f"{folder} holds checkpoints of an earlier run; go on with --resume, {how}")
    if kept := [path for path in stale if is_whole(path) or _is_foreign(path)]:
        raise EventiveError(f"{kept[0]} is not part of the run that would go on; {how}")
    return Start(checkpoint, stale)


def write_run(checkpoint: Path, run: Mapping[str, Any]) -> None:
    checkpoint.mkdir(parents=True, exist_ok=True)
    (checkpoint / RUN_FILE).write_text(json.dumps(run, indent=2) + "\n")


def changes_since(checkpoint: Path, run: Mapping[str, Any]) -> list[str]:
    """The harmless ways in which this run differs from the one that wrote the checkpoint. Any other is an error."""
    saved = _record(checkpoint / RUN_FILE) or {}
    if saved["save_only_model"]:
        raise EventiveError(f"{checkpoint} was written with save_only_model, so training cannot go on from it")
    changed = {
        name: f"{name} was {saved.get(name)!r:.40} and is now {value!r:.40}"
        for name, value in run.items()
        if saved.get(name, None if name in _MAY_CHANGE else value) != value  # an upgrade may add settings
    }
    if harmful := [change for name, change in changed.items() if name not in _MAY_CHANGE]:
        raise EventiveError(f"cannot resume from {checkpoint}: {harmful[0]}; repeat the data and settings of that run")
    return list(changed.values())


def remove(folder: Path, checkpoints: Iterable[Path]) -> None:
    """Remove any half-written save, then these: newest first, so that what a kill leaves can still be resumed."""
    for path in list(folder.glob(".partial-*")):
        shutil.rmtree(path)
    for path in checkpoints:
        shutil.rmtree(path.rename(folder / f".partial-{path.name}"))
