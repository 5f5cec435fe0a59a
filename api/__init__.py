"""Find events in text: what happened, to whom, where.

Names load on first use, so that reading and scoring never import torch.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "documents": ("Argument", "Document", "Entity", "Event", "EventiveError", "Relation", "Schema", "Span"),
    "data_loaders": ("load_corpus", "read_documents", "write_documents"),
    "metrics": ("score",),
    "modeling.jseegraph.configuration": ("JSEEGraphConfig",),
    "modeling.jseegraph.model": ("JSEEGraphModel",),
    "modeling.jseegraph.processor": ("JSEEGraphProcessor",),
    "inference.extractor": ("Extractor",),
    "trainers.jseegraph": ("JSEEGraphTrainer", "JSEEGraphTrainingArguments"),
}
_MODULES = {name: module for module, names in _HOMES.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'eventive' has no attribute {name!r}")
    return getattr(import_module(f"eventive.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
