"""What both processors share. Documents become examples, examples tensors, and outputs documents again."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from torch import Tensor
from transformers import AutoTokenizer, BatchFeature, PreTrainedTokenizerBase
from transformers.utils import ModelOutput, PushToHubMixin

from eventive.documents import Document, DocumentLike, as_documents
from eventive.documents.segmentation import infer_line_breaks
from eventive.modeling.batching import pad
from eventive.modeling.configuration import EventConfig
from eventive.modeling.saving import HUB_OPTIONS as HUB_OPTIONS
from eventive.modeling.saving import InstalledCode, auto_map, hub_options_in
from eventive.modeling.windows import Window, Windower


@dataclass(slots=True)
class Example:
    """One encoder input. A model's own examples add what they know about the window."""

    window: Window

    def __len__(self) -> int:
        """The positions that it takes in a batch."""
        return max(len(self.window.input_ids), len(self.window.starts))


class EventProcessor(InstalledCode, PushToHubMixin):
    """Subword indices never leave a processor. All its settings are in the model's config, which it shares."""

    config_class: ClassVar[type[EventConfig]]
    reserved_positions: ClassVar[int] = 0

    def __init__(self, tokenizer: PreTrainedTokenizerBase, config: EventConfig) -> None:
        self.tokenizer = tokenizer
        self.config = config
        self.windower = Windower(tokenizer, config, self.reserved_positions)

    def share_config(self, config: EventConfig) -> None:
        """Follow this very object, so that what training settles reaches the model's config and its files."""
        if config is not self.config:
            self.config = config
            self.windower = Windower(self.tokenizer, config, self.reserved_positions)

    def read(self, inputs: Iterable[DocumentLike] | DocumentLike) -> Iterator[Document]:
        """A user's inputs as documents. A model that needs more than text refuses the others here."""
        return as_documents(inputs)

    def encode(self, documents: Sequence[Document], labels: bool = False, keep: Sequence[str] = ()) -> list[list[Any]]:
        """Each document's examples. Gold is read only for `labels`, or where the task gives it (`keep`)."""
        raise NotImplementedError

    def collate(self, examples: Sequence[Any]) -> dict[str, Tensor]:
        """The model's inputs. This gives `input_ids` and `attention_mask`, `[batch, subwords]`."""
        ids = [example.window.input_ids for example in examples]
        return {
            "input_ids": pad(ids, self.tokenizer.pad_token_id or 0),
            "attention_mask": pad([np.ones_like(row) for row in ids]),
        }

    def unbatch(self, examples: Sequence[Any], output: ModelOutput) -> list[Any]:
        """One prediction for each example, on the host."""
        raise NotImplementedError

    def gold_predictions(self, examples: Sequence[Any]) -> list[Any]:
        """What a faultless model would predict for these labelled examples."""
        raise NotImplementedError

    def assemble(
        self,
        document: Document,
        examples: Sequence[Any],
        predictions: Sequence[Any],
        thresholds: Mapping[str, float],
        keep: Sequence[str] = (),
    ) -> Document:
        """The document with its examples' predictions as its annotations."""
        raise NotImplementedError

    def thresholds(self, threshold: float | None = None) -> dict[str, float]:
        """The least score of each kind of prediction: the model's own, or one for all."""
        saved = {**self.config.presets["default"].get("thresholds", {}), **(self.config.thresholds or {})}
        return saved if threshold is None else dict.fromkeys(saved, threshold)

    def fit(self, documents: Sequence[Document]) -> None:
        """Settle how text is cut, from the training data, unless the config already says."""
        if self.config.line_breaks_end_sentences is None:
            self.config.line_breaks_end_sentences = infer_line_breaks(documents)

    def round_trip(self, documents: Sequence[Document], encoded: Sequence[Sequence[Any]]) -> list[Document]:
        """Gold, encoded with labels and decoded again. What it loses, no model of this shape can find."""
        return [
            self.assemble(document, examples, self.gold_predictions(examples), self.thresholds(0.5))
            for document, examples in zip(documents, encoded, strict=True)
        ]

    def __call__(self, documents: Iterable[DocumentLike] | DocumentLike, return_tensors: str = "pt") -> BatchFeature:
        """All the documents' examples as one batch of tensors, for `model(**batch)`."""
        examples = [example for group in self.encode(list(self.read(documents))) for example in group]
        return BatchFeature(self.collate(examples or self.placeholder()), return_tensors)

    def placeholder(self) -> list[Any]:
        """Examples that stand in for none, as a network needs some input."""
        return self.encode([Document("a")])[0]

    def decode(
        self, documents: Iterable[DocumentLike] | DocumentLike, output: ModelOutput, threshold: float | None = None
    ) -> list[Document]:
        """The documents that were given to `__call__`, annotated with the model's output."""
        given = list(self.read(documents))
        encoded = self.encode(given)
        examples = [example for group in encoded for example in group]
        predictions = iter(self.unbatch(examples, output) if examples else ())
        return [
            self.assemble(document, group, [next(predictions) for _ in group], self.thresholds(threshold))
            for document, group in zip(given, encoded, strict=True)
        ]

    def save_pretrained(self, save_directory: str | Path, push_to_hub: bool = False, **options: Any) -> None:
        folder = Path(save_directory)
        self.tokenizer.save_pretrained(folder)
        record = {"processor_class": type(self).__name__, "auto_map": auto_map(type(self))}
        (folder / "processor_config.json").write_text(json.dumps(record, indent=2) + "\n")
        if push_to_hub:
            self.push_to_hub(options.pop("repo_id", folder.resolve().name), **options)

    @classmethod
    def from_pretrained(cls, name: str | Path, config: Any = None, **options: Any) -> EventProcessor:
        """Load from a model's folder or repository."""
        hub_options = hub_options_in(options)
        config = config or cls.config_class.from_pretrained(name, **hub_options)
        return cls(AutoTokenizer.from_pretrained(name, config=config.encoder_config, **hub_options), config)
