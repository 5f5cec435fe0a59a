"""Getting a model and its processor, from a trained folder or from a plain encoder."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoTokenizer, PreTrainedConfig

from eventive.documents import EventiveError, Schema
from eventive.documents.settings import checked_settings
from eventive.inference.onnx import EXPORT_KEY, load_export, require_weights
from eventive.modeling.base import EventModel
from eventive.modeling.families import FAMILIES, family
from eventive.modeling.metor.configuration import WORD_ENCODERS
from eventive.modeling.metor.vocabulary import start_word_model
from eventive.modeling.processing import HUB_OPTIONS, EventProcessor


@contextmanager
def _naming(name: str | Path) -> Iterator[None]:
    try:
        yield
    except EventiveError:
        raise
    except (OSError, ValueError, SafetensorError) as error:
        raise EventiveError(f"cannot load {name}: {str(error).strip().splitlines()[0]}") from error


def read_config(name: str | Path, **hub_options: Any) -> dict[str, Any]:
    """The config.json of a folder or repository."""
    path = Path(name)
    if path.is_file():
        raise EventiveError(f"{name} is a file; a model is a folder or a name on the Hub")
    if path.is_dir() and not (path / (hub_options.get("subfolder") or "") / "config.json").is_file():
        raise EventiveError(f"{name} holds no model: it has no config.json")
    if not path.exists() and (path.is_absolute() or str(name).startswith(".") or len(path.parts) > 2):
        raise EventiveError(f"{name} does not exist")
    with _naming(name):
        return PreTrainedConfig.get_config_dict(str(name), **hub_options)[0]


def load_trained(name: str | Path, **options: Any) -> tuple[EventModel, EventProcessor]:
    hub_options = {key: options[key] for key in HUB_OPTIONS if key in options}
    record = read_config(name, **hub_options)
    model_type = record.get("model_type")
    if model_type not in FAMILIES:
        raise EventiveError(
            f"{name} is a plain {model_type or 'unknown'} model, not a trained eventive model; "
            f"train one on it with `eventive train DATA --encoder {name} --output DIR`"
        )
    kind = FAMILIES[model_type]
    with _naming(name):
        if EXPORT_KEY in record:
            return load_export(name, kind, **hub_options)
        model, report = kind.model.from_pretrained(name, output_loading_info=True, **options)
        if report["missing_keys"]:
            raise EventiveError(
                f"{name} lacks weights that its config calls for, such as {min(report['missing_keys'])}"
            )
        return model, kind.processor.from_pretrained(name, config=model.config, **hub_options)


def start_model(
    encoder: str | Path, schema: Schema, model_type: str, settings: Mapping[str, Any]
) -> tuple[EventModel, EventProcessor]:
    """A model to train: new heads on a plain encoder, or a trained model whose schema is joined with this one."""
    kind = family(model_type)
    hub_options = {key: value for key, value in settings.items() if key in HUB_OPTIONS}
    settings = checked_settings(kind.config, {key: value for key, value in settings.items() if key not in hub_options})
    if encoder in WORD_ENCODERS:  # a folder of that name is ./cnn
        if model_type != "metor":
            raise EventiveError(f"only a metor model has the encoder {encoder}; {model_type} needs a transformer")
        return start_word_model(encoder, schema, settings)
    found = read_config(encoder, **hub_options).get("model_type")
    if found in FAMILIES:
        if found != model_type:
            raise EventiveError(f"{encoder} is a {found} model, so it cannot be trained further as {model_type}")
        model, processor = load_trained(encoder, dtype=torch.float32, **hub_options)
        require_weights(model)
        if settings.get("preset", model.config.preset) != model.config.preset:
            raise EventiveError(f"{encoder} was built with the preset {model.config.preset}, which cannot change")
        model.reconfigure(**settings, schema=model.config.schema.join(schema))
        return model, kind.processor(processor.tokenizer, model.config)
    with _naming(encoder):
        encoder_config = AutoConfig.from_pretrained(encoder, dtype=torch.float32, **hub_options)
        if encoder_config.is_encoder_decoder:
            raise EventiveError(f"{encoder} is an encoder-decoder; choose an encoder, such as BERT, RoBERTa or XLM-R")
        name = Path(encoder).resolve().name if Path(encoder).is_dir() else str(encoder)
        model = kind.model(kind.config(encoder_config=encoder_config, encoder_name=name, schema=schema, **settings))
        model.load_encoder(encoder, **hub_options)
        return model.eval(), kind.processor(AutoTokenizer.from_pretrained(encoder, **hub_options), model.config)
