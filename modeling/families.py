"""The kinds of model, by the name that `model_type` and `--model` give them."""

from typing import Any, NamedTuple

from eventive.documents import EventiveError
from eventive.modeling.jseegraph.configuration import JSEEGraphConfig
from eventive.modeling.jseegraph.model import JSEEGraphModel
from eventive.modeling.jseegraph.processor import JSEEGraphProcessor
from eventive.modeling.metor.configuration import MetorConfig
from eventive.modeling.metor.model import MetorModel
from eventive.modeling.metor.processor import MetorProcessor


class Family(NamedTuple):
    config: Any
    model: Any
    processor: Any


FAMILIES = {
    "jseegraph": Family(JSEEGraphConfig, JSEEGraphModel, JSEEGraphProcessor),
    "metor": Family(MetorConfig, MetorModel, MetorProcessor),
}


def family(name: str) -> Family:
    if name not in FAMILIES:
        raise EventiveError(f"there is no model {name!r}; choose from {', '.join(FAMILIES)}")
    return FAMILIES[name]
