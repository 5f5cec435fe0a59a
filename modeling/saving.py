"""What makes a model's folder complete: its processor, its card, and the stub that `trust_remote_code` loads."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from transformers.utils import cached_file

from eventive.modeling.hub import CARD, PROCESSOR_FILES, STUB, WEIGHTS, is_model_card, relocated

logger = logging.getLogger(__name__)

HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")


def hub_options_in(options: Mapping[str, Any]) -> dict[str, Any]:
    return {key: options[key] for key in HUB_OPTIONS if key in options}


def auto_map(member: type) -> dict[str, str]:
    """Where the Auto classes find the family of this model or processor class, in a process that lacks eventive."""
    family = member.config_class.__name__.removesuffix("Config")  # type: ignore[attr-defined]
    return {f"Auto{part}": f"{Path(STUB).stem}.{family}{part}" for part in ("Config", "Model", "Processor")}


def write_stub(folder: Path, member: type) -> None:
    names = ", ".join(target.partition(".")[2] for target in auto_map(member).values())
    source = f'"""This model needs the eventive package."""\n\nfrom eventive import {names}  # noqa: F401\n'
    (folder / STUB).write_text(source)


class InstalledCode:
    """Keeps `trust_remote_code` from taking these classes for code that the next save has to copy."""

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = None) -> None:
        pass


@dataclass
class Companions:
    """What is saved with a model's weights. The network uses none of it.

    Attributes:
        processor: The processor that the model was last paired with.
        files: Failing that, the processor's files from the folder that the model came from.
    """

    card: str | None = None
    processor: Any = None
    files: dict[str, bytes] = field(default_factory=dict)

    def __deepcopy__(self, _: Any) -> Companions:
        return replace(self)  # copying a large tokenizer takes a second

    @classmethod
    def load(cls, name: str | Path, **hub_options: Any) -> Companions:
        optional = {"_raise_exceptions_for_missing_entries": False, "_raise_exceptions_for_connection_errors": False}
        paths = {file: cached_file(name, file, **hub_options, **optional) for file in (*PROCESSOR_FILES, CARD)}
        files = {file: Path(path).read_bytes() for file, path in paths.items() if path}
        card = files.pop(CARD, b"").decode("utf-8-sig", "replace")
        return cls(card if is_model_card(card) else None, None, files)

    def write(self, folder: Path) -> None:
        if self.processor is not None:
            self.processor.save_pretrained(folder)
        else:
            for name, content in self.files.items():
                (folder / name).write_bytes(content)
        if self.card:
            (folder / CARD).write_text(relocated(self.card), "utf-8", newline="")


def make_way(staging: Path, folder: Path) -> None:
    """Remove what the staged files of a model would not replace, or would be mistaken with while they move in."""
    readme = folder / CARD
    if readme.exists() and (staging / CARD).exists() and not is_model_card(readme.read_text("utf-8-sig", "replace")):
        logger.warning("%s is not a model card, so it stays, and the model is saved without one.", readme)
        (staging / CARD).unlink()
    config = folder / "config.json"
    if config.exists() and config.read_bytes() != (staging / config.name).read_bytes():
        config.unlink()  # it moves in last, so a kill cannot leave new weights under the old labels
    old, new = ({path.name for pattern in WEIGHTS for path in place.glob(pattern)} for place in (folder, staging))
    for name in old - new if new else ():  # a `variant` has other names, and goes beside the main weights
        (folder / name).unlink()
