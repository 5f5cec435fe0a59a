"""Exporting a model's stages to ONNX, and running them on ONNX Runtime under the model's own decoder."""

import logging
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput, cached_file

from eventive.documents import Document, Entity, Event, EventiveError, Span
from eventive.documents.files import atomic_files
from eventive.modeling.base import EventModel
from eventive.modeling.families import Family
from eventive.modeling.processing import EventProcessor

# The key of config.json that marks an exported folder. Its value is "fp32" or "int8".
EXPORT_KEY = "onnx_weights"
# A protobuf holds at most 2 GB; past this, weights go in a file beside the graph.
_MOST_INLINE_BYTES = 1_500_000_000


def _require(*modules: str) -> Any:
    try:
        return [import_module(module) for module in modules][-1]
    except ImportError as error:
        raise EventiveError(f'ONNX needs {error.name}; install eventive with its extra "onnx"') from None


def is_export(model: EventModel) -> bool:
    return hasattr(model.config, EXPORT_KEY)


def require_weights(model: EventModel) -> None:
    if is_export(model):
        raise EventiveError(
            f"{model.config.name_or_path} is an ONNX export, which can only extract; use the trained model"
        )


class _Stage(nn.Module):
    def __init__(self, model: EventModel, name: str) -> None:
        super().__init__()
        self.model, self.name = model, name

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return getattr(self.model, self.name)(*inputs)


def _sample_inputs(model: EventModel, processor: EventProcessor) -> dict[str, tuple[Tensor, ...]]:
    """What each stage is called with on an invented batch. No size is 1, which the exporter would take as fixed."""
    schema, documents = model.config.schema, []
    for words in (5, 7, 6):
        spans = [(2 * word, 2 * word + 1) for word in range(words)]
        entities = [Entity(f"T{a}", name, a, b) for a, b in spans[1:] for name in schema.entity_types[:1]]
        types = [name for name, roles in schema.event_roles.items() if roles]
        events = [Event("E1", name, Span(*spans[0])) for name in types[:1]]
        documents.append(Document("a " * words, entities=tuple(entities), events=tuple(events)))
    inputs = {}

    def recorded(name: str, stage: Callable, *tensors: Tensor) -> Any:
        inputs[name] = tuple(tensor.clone(memory_format=torch.contiguous_format) for tensor in tensors)
        return stage(*tensors)

    for name in model.stages:
        setattr(model, name, partial(recorded, name, getattr(model, name)))
    model.predict(**processor(documents), floor=0.0)
    for name in model.stages:
        delattr(model, name)
    return inputs


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide the exporter's notes to its own developers, and keep the quantiser from configuring the root logger."""
    root, placeholder = logging.getLogger(), logging.NullHandler()
    disabled = root.manager.disable
    root.addHandler(placeholder)
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(disabled)
        root.removeHandler(placeholder)


def export(model: EventModel, processor: EventProcessor, folder: str | Path, int8: bool = False) -> None:
    """Write a folder that `Extractor.from_pretrained` runs on ONNX Runtime."""
    optimizer, quantization = _require("onnx", "onnxscript.optimizer"), _require("onnxruntime.quantization")
    require_weights(model)
    if (Path(folder) / "config.json").exists() and not any(Path(folder).glob(f"{model.stages[0]}.onnx")):
        raise EventiveError(f"{folder} holds another model; export to a folder of its own")
    model = deepcopy(model).cpu().float().eval().requires_grad_(False)
    beside = 4 * model.num_parameters() > _MOST_INLINE_BYTES
    with atomic_files(folder) as staging:
        with _quietly():
            for name, inputs in _sample_inputs(model, processor).items():
                path = staging / f"{name}.onnx"
                program: Any = torch.onnx.export(
                    _Stage(model, name).eval(),
                    inputs,
                    input_names=[f"input_{number}" for number in range(len(inputs))],
                    dynamic_shapes=(tuple(dict.fromkeys(range(t.ndim), torch.export.Dim.AUTO) for t in inputs),),
                    dynamo=True,
                    opset_version=23,  # the first with attention as one operation
                    optimize=False,  # it would fuse rotary embeddings into a form that takes only one window
                    verbose=False,
                )
                # Only plain constants are quantised, and by default large reshaped weights are not folded into any.
                optimizer.optimize(program.model, input_size_limit=2**30, output_size_limit=2**30)
                _drop_source_notes(program.model)
                if int8:
                    graph = program.model_proto
                    del graph.graph.value_info[:]  # the quantiser infers its own
                    quantization.quantize_dynamic(
                        graph, path, ["MatMul", "Gemm"], per_channel=True, use_external_data_format=beside
                    )
                else:
                    program.save(path, external_data=beside)
        model.config.auto_map = {}  # the Auto classes would find no weights
        setattr(model.config, EXPORT_KEY, "int8" if int8 else "fp32")
        model.config.save_pretrained(staging)
        processor.save_pretrained(staging)


def _drop_source_notes(graph: Any) -> None:
    """The exporter notes a stack trace, with this machine's paths, on every node."""
    for node in graph.graph.all_nodes():
        node.metadata_props.clear()


def _run(session: Any, *inputs: Tensor) -> tuple[Tensor, ...]:
    given = {f"input_{number}": tensor for number, tensor in enumerate(inputs)}
    outputs = session.run(None, {used.name: given[used.name].contiguous().numpy() for used in session.get_inputs()})
    return tuple(map(torch.from_numpy, outputs))


def load_export(name: str | Path, kind: Family, **hub_options: Any) -> tuple[EventModel, EventProcessor]:
    """A model with no weights of its own, whose stages are ONNX Runtime sessions."""
    runtime = _require("onnxruntime")
    config = kind.config.from_pretrained(name, **hub_options)
    config.name_or_path = str(name)
    with torch.device("meta"):
        model = kind.model(config).eval()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.add_session_config_entry("session.force_spinning_stop", "1")  # torch and Python run between the stages
    for stage in model.stages:
        cached_file(name, f"{stage}.onnx.data", _raise_exceptions_for_missing_entries=False, **hub_options)
        path = cached_file(name, f"{stage}.onnx", **hub_options)
        try:
            # The fused sum and norm is three times slower than the two apart.
            session = runtime.InferenceSession(
                path, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
            )
        except Exception as error:  # the runtime's errors share no narrower base
            raise EventiveError(f"cannot load {path}: {error}") from error
        setattr(model, stage, partial(_run, session))
    return model, kind.processor.from_pretrained(name, config=config, **hub_options)


class OnnxBackend:
    batch_positions = 1024

    def __init__(self, model: EventModel) -> None:
        self.model = model

    def refresh(self) -> None:
        """Exported weights never change."""

    def start(self, batch: Mapping[str, Tensor], floor: float) -> Callable[[], ModelOutput]:
        return partial(self.model.predict, **batch, floor=floor)
