"""Find events in text: what happened, to whom, where.

Names load on first use, so that reading and scoring never import torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from eventive.registration import register_on_import

if TYPE_CHECKING:  # the same names as in _HOMES
    from eventive.data_loaders import load_corpus as load_corpus
    from eventive.data_loaders import read_documents as read_documents
    from eventive.data_loaders import write_documents as write_documents
    from eventive.documents import Argument as Argument
    from eventive.documents import Document as Document
    from eventive.documents import Entity as Entity
    from eventive.documents import Event as Event
    from eventive.documents import EventiveError as EventiveError
    from eventive.documents import Relation as Relation
    from eventive.documents import Schema as Schema
    from eventive.documents import Span as Span
    from eventive.inference.chain import ChainedExtractor as ChainedExtractor
    from eventive.inference.diagnosis import diagnose as diagnose
    from eventive.inference.extractor import Extractor as Extractor
    from eventive.metrics import score as score
    from eventive.modeling.jseegraph.configuration import JSEEGraphConfig as JSEEGraphConfig
    from eventive.modeling.jseegraph.model import JSEEGraphModel as JSEEGraphModel
    from eventive.modeling.jseegraph.processor import JSEEGraphProcessor as JSEEGraphProcessor
    from eventive.modeling.metor.configuration import MetorConfig as MetorConfig
    from eventive.modeling.metor.model import MetorModel as MetorModel
    from eventive.modeling.metor.processor import MetorProcessor as MetorProcessor
    from eventive.trainers.jseegraph import JSEEGraphTrainer as JSEEGraphTrainer
    from eventive.trainers.jseegraph import JSEEGraphTrainingArguments as JSEEGraphTrainingArguments
    from eventive.trainers.metor import MetorTrainer as MetorTrainer
    from eventive.trainers.metor import MetorTrainingArguments as MetorTrainingArguments

__version__ = "0.1.0"

_HOMES = {
    "documents": ("Argument", "Document", "Entity", "Event", "EventiveError", "Relation", "Schema", "Span"),
    "data_loaders": ("load_corpus", "read_documents", "write_documents"),
    "metrics": ("score",),
    "modeling.jseegraph.configuration": ("JSEEGraphConfig",),
    "modeling.jseegraph.model": ("JSEEGraphModel",),
    "modeling.jseegraph.processor": ("JSEEGraphProcessor",),
    "modeling.metor.configuration": ("MetorConfig",),
    "modeling.metor.model": ("MetorModel",),
    "modeling.metor.processor": ("MetorProcessor",),
    "trainers.metor": ("MetorTrainer", "MetorTrainingArguments"),
    "inference.chain": ("ChainedExtractor",),
    "inference.diagnosis": ("diagnose",),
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


register_on_import()
