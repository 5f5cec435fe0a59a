"""Text in, annotated documents out."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, overload

import torch
from huggingface_hub import CommitInfo
from tqdm.auto import tqdm

from eventive.documents import Document, DocumentLike, EventiveError, Schema
from eventive.inference.backends import Precision, TorchBackend
from eventive.inference.loading import load_trained, start_model
from eventive.inference.model_card import model_card
from eventive.inference.onnx import OnnxBackend, is_export, require_weights
from eventive.inference.sharding import chunks
from eventive.modeling.base import EventModel
from eventive.modeling.batching import batches_by_length
from eventive.modeling.processing import EventProcessor


class Extractor:
    """A model with its processor. It holds the only inference loop.

    Args:
        precision: "auto" runs in bfloat16 where the hardware gains from it, which moves scores in the second decimal;
            "fp32" is exact and slower.
        batch_size: The most windows a batch. By default only the batch's total length is limited.
    """

    def __init__(
        self, model: EventModel, processor: EventProcessor, precision: Precision = "auto", batch_size: int | None = None
    ) -> None:
        if precision not in ("auto", "fp32", "bf16"):
            raise EventiveError(f"there is no precision {precision!r}; choose from auto, fp32, bf16")
        processor.share_config(model.config)
        model.companions.processor = processor
        self.model = model
        self.processor = processor
        self.backend = OnnxBackend(model) if is_export(model) else TorchBackend(model, precision)
        self.batch_size = batch_size

    @classmethod
    def from_encoder(cls, encoder: str | Path, schema: Schema, model: str = "jseegraph", **settings: Any) -> Extractor:
        """An extractor to train. `settings` are fields of the model's config.

        If `encoder` is itself a trained model, the schemas are joined and the labels that it knows keep their weights.
        """
        return cls(*start_model(encoder, schema, model, settings))

    @classmethod
    def from_pretrained(
        cls,
        name: str | Path,
        *,
        device: str | int | torch.device | None = None,
        precision: Precision = "auto",
        batch_size: int | None = None,
        **options: Any,
    ) -> Extractor:
        """Load a trained folder or Hub repository, onto a GPU if there is one.

        `options` such as `dtype`, `revision`, `subfolder` and `token` are those of `transformers`.
        """
        model, processor = load_trained(name, **options)
        if is_export(model):
            if device is not None and str(device) != "cpu":
                raise EventiveError(f"{name} is an ONNX export, which runs on the CPU, not on {device}")
        elif "device_map" not in options:
            try:
                model.to(torch.device(device if device is not None else "cuda" if torch.cuda.is_available() else "cpu"))
            except (RuntimeError, AssertionError) as error:
                raise EventiveError(f"cannot use the device {device}: {str(error).splitlines()[0]}") from error
        if options.get("dtype", "auto") != "auto" and precision == "auto":
            precision = "fp32"  # no copy: the model runs in the type that was asked for
        return cls(model, processor, precision, batch_size)

    @property
    def schema(self) -> Schema:
        return self.model.config.schema

    def _with_card(self) -> EventModel:
        require_weights(self.model)
        companions = self.model.companions
        companions.processor, companions.card = self.processor, companions.card or model_card(self.model.config)
        return self.model

    def save_pretrained(self, folder: str | Path, **options: Any) -> None:
        """Write the model, its processor and its card."""
        self._with_card().save_pretrained(folder, **options)

    def push_to_hub(self, repo_id: str, **options: Any) -> CommitInfo:
        """Upload the same. `private`, `token`, `revision`, `create_pr` and the like are those of `transformers`."""
        return self._with_card().push_to_hub(repo_id, **options)

    @overload
    def __call__(self, inputs: DocumentLike, **options: Any) -> Document: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, inputs: Iterable[DocumentLike], **options: Any) -> list[Document]: ...
    def __call__(self, inputs: Any, **options: Any) -> Any:
        """One document for a string, dictionary or document; a list for many. The options are those of `stream`."""
        documents = list(self.stream(inputs, **options))
        return documents[0] if isinstance(inputs, str | Document | Mapping) else documents

    def stream(
        self,
        inputs: Iterable[DocumentLike] | DocumentLike,
        *,
        keep: Sequence[str] = (),
        threshold: float | None = None,
        progress: bool = False,
    ) -> Iterator[Document]:
        """Annotate documents lazily and in order, in memory that does not grow with their number.

        Args:
            keep: Annotations to take as given. A JSEEGraph model can keep "entities" and ignores all others.
            threshold: The least score of any prediction, in place of the model's own thresholds.
            progress: Draw a bar on a terminal.
        """
        if threshold is not None and not 0 <= threshold <= 1:
            raise EventiveError(f"the threshold must be between 0 and 1, not {threshold}")
        keep = [keep] if isinstance(keep, str) else keep
        thresholds = self.processor.thresholds(threshold)
        with tqdm(unit=" sentences", desc="Extracting", delay=1, disable=None if progress else True) as bar:
            for chunk in chunks(self.processor.read(inputs)):
                yield from self._annotate(chunk, thresholds, keep, bar)

    def _annotate(
        self, documents: Sequence[Document], thresholds: Mapping[str, float], keep: Sequence[str], bar: tqdm
    ) -> list[Document]:
        annotated = list(documents)
        with _collector_paused():
            encoded = self.processor.encode(documents, keep=keep)
            for index, found in self._predictions(encoded, min(thresholds.values()), bar):
                annotated[index] = self.processor.assemble(documents[index], encoded[index], found, thresholds, keep)
        return annotated

    def predict(self, encoded: Sequence[Sequence[Any]], floor: float, bar: tqdm | None = None) -> list[list[Any]]:
        """For each document's examples, the candidates that score at least `floor`, ready for `processor.assemble`."""
        found = dict(self._predictions(encoded, floor, bar))
        return [found[index] for index in range(len(encoded))]

    def _predictions(
        self, encoded: Sequence[Sequence[Any]], floor: float, bar: tqdm | None
    ) -> Iterator[tuple[int, list[Any]]]:
        """Each document's index and candidates, handed over while a GPU works on the next batch."""
        self.backend.refresh()
        places = [(index, place) for index, group in enumerate(encoded) for place in range(len(group))]
        examples = [example for group in encoded for example in group]
        found: list[dict[int, Any]] = [{} for _ in encoded]
        whole: list[tuple[int, list[Any]]] = [(index, []) for index, group in enumerate(encoded) if not group]
        for chosen in batches_by_length(list(map(len, examples)), self.backend.batch_positions, self.batch_size):
            batch = [examples[number] for number in chosen]
            finish = self.backend.start(self.processor.collate(batch), floor)
            yield from whole
            whole = []
            for number, prediction in zip(chosen, self.processor.unbatch(batch, finish()), strict=True):
                index, place = places[number]
                found[index][place] = prediction
                if len(found[index]) == len(encoded[index]):
                    whole.append((index, [found[index].pop(place) for place in range(len(encoded[index]))]))
            if bar is not None:
                bar.update(len(batch))
        yield from whole


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A chunk's many passing objects would set off full collections, each of which walks all of torch."""
    if enabled := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
