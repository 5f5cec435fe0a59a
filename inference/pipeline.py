"""`transformers.pipeline("event-extraction")`. Importing this registers it."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from torch.utils.data import Dataset
from transformers import AutoModel
from transformers.pipelines import PIPELINE_REGISTRY, Pipeline

from eventive.documents import Document, EventiveError
from eventive.documents.settings import reject_unknown
from eventive.inference.backends import Precision
from eventive.inference.extractor import Extractor
from eventive.modeling.base import EventModel
from eventive.modeling.families import family

TASK = "event-extraction"


class EventExtractionPipeline(Pipeline):
    """An `Extractor` that returns dictionaries. It takes `threshold`, `keep` and `batch_size`, here or in a call.

    One input gives one result; a generator or a torch dataset gives them lazily; anything else gives a list.
    """

    # `pipeline` would load only a `ProcessorMixin`; the model brings its own.
    _load_processor = _load_tokenizer = False  # type: ignore[assignment]
    _load_image_processor = _load_video_processor = _load_feature_extractor = False  # type: ignore[assignment]
    processor: Any
    tokenizer: Any

    def __init__(self, model: Any, precision: Precision = "auto", **options: Any) -> None:
        if not isinstance(model, EventModel):
            raise EventiveError(f"{model.name_or_path} is a plain {model.config.model_type} model, not an eventive one")
        options.pop("local_files_only", None)
        super().__init__(model, **options)
        if options.get("dtype", "auto") != "auto" and precision == "auto":
            precision = "fp32"  # as in `Extractor.from_pretrained`
        self.extractor = Extractor(model, self._processor_of(model), precision)
        self.processor, self.tokenizer = self.extractor.processor, self.extractor.processor.tokenizer

    def _processor_of(self, model: EventModel) -> Any:
        kind = family(model.config.model_type).processor
        if isinstance(given := self.processor or self.tokenizer, str):
            return kind.from_pretrained(given, config=model.config)
        if given is not None:
            return self.processor or kind(given, model.config)
        if model.companions.processor is not None:
            return model.companions.processor
        model.require_processor()
        with tempfile.TemporaryDirectory() as folder:
            model.companions.write(Path(folder))
            return kind.from_pretrained(folder, config=model.config)

    def __call__(  # type: ignore[override]
        self, inputs: Any, *, batch_size: int | None = None, num_workers: Any = None, **options: Any
    ) -> Any:
        # The inherited loop would batch in the order of arrival, not by length.
        self.extractor.batch_size = batch_size or self._batch_size
        options = {**self._forward_params, **self._sanitize_parameters(**options)[1]}
        results = map(self.postprocess, self._forward(self.preprocess(inputs), **options))
        if isinstance(inputs, str | Document | Mapping):
            return next(results)
        return results if isinstance(inputs, Iterator | Dataset) else list(results)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        reject_unknown(options, {"keep", "threshold", "progress"})
        return {}, options, {}

    def preprocess(self, inputs: Any) -> Any:  # type: ignore[override]
        if isinstance(inputs, Dataset) and not hasattr(inputs, "__iter__"):
            return (inputs[index] for index in range(len(inputs)))  # type: ignore[arg-type]
        return inputs

    def _forward(self, inputs: Any, **options: Any) -> Iterator[Document]:  # type: ignore[override]
        return self.extractor.stream(inputs, **options)

    def postprocess(self, document: Document) -> dict[str, Any]:  # type: ignore[override]
        return document.to_dict()

    def save_pretrained(self, save_directory: Any, **options: Any) -> None:
        # The inherited method adds `custom_pipelines`, after which loading demands `trust_remote_code`.
        self.extractor.save_pretrained(save_directory, **options)

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:  # type: ignore[override]
        return self.extractor.push_to_hub(repo_id, **options)


PIPELINE_REGISTRY.register_pipeline(TASK, EventExtractionPipeline, pt_model=AutoModel, type="text")
