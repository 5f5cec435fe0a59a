"""Checking users' settings against the dataclass that they are meant for."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from difflib import get_close_matches
from typing import Any, get_args

from huggingface_hub.dataclasses import type_validator

from eventive.documents.errors import EventiveError


def setting_names(kind: type) -> set[str]:
    return {field.name for field in fields(kind) if field.init}


def reject_unknown(names: Iterable[str], known: set[str]) -> None:
    for name in names:
        if name not in known:
            close = get_close_matches(str(name), known, n=1)
            raise EventiveError(f"there is no setting {name!r}" + (f"; did you mean {close[0]!r}?" if close else ""))


def checked_settings(kind: type, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings as keyword arguments of `kind`, which itself would accept any name and any type."""
    reject_unknown(settings, setting_names(kind))
    types = {field.name: field.type for field in fields(kind)}
    checked = {}
    for name, value in settings.items():
        options = get_args(types[name]) or (types[name],)
        try:
            # YAML reads 1e-4 as a string, and 1 is a fine float.
            as_float = float in options and str not in options and isinstance(value, str)
            as_float |= float in options and int not in options and type(value) is int
            checked[name] = float(value) if as_float else value
            type_validator(name, checked[name], types[name])
        except (TypeError, ValueError):
            expected = getattr(types[name], "__name__", "") if len(options) == 1 else str(types[name])
            expected = expected.replace("typing.", "")
            raise EventiveError(f"the setting {name} cannot be {value!r}; it takes {expected}") from None
    return checked


def apply_preset(target: Any, presets: Mapping[str, Mapping[str, Any]]) -> None:
    """Fill each field that was left at None from `target.preset`, which builds on the preset "default"."""
    if target.preset not in presets:
        raise EventiveError(f"there is no preset {target.preset!r}; choose from {', '.join(presets)}")
    for name, value in {**presets["default"], **presets[target.preset]}.items():
        if getattr(target, name) is None:
            setattr(target, name, value)


def require_range(target: Any, names: Iterable[str], least: float, most: float = float("inf")) -> None:
    for name in names:
        if (value := getattr(target, name)) is not None and not least <= value <= most:
            bounds = f"at least {least}" if most == float("inf") else f"between {least} and {most}"
            raise EventiveError(f"the setting {name} must be {bounds}, not {value}")
