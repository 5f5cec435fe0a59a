"""A model's card. It is made of labels, settings and scores: never of corpus text or paths."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from huggingface_hub import EvalResult, ModelCardData

from eventive.documents import Schema
from eventive.modeling.configuration import EventConfig
from eventive.modeling.hub import location_line

_SUMMARIES = {
    "jseegraph": ("JSEEGraph", "reads text and finds its entities, relations and events"),
    "metor": ("METOR", "is given triggers and typed entities, and assigns the events' argument roles"),
}
_MEASURES = ("precision", "recall", "f1")
_TASK = "event-extraction"


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _code(value: Any) -> str:
    """Inside a code span nothing is markup, HTML or a link."""
    text = _one_line(str(value))
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _prose(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>&#|$~]|^[-+=]|(?<=\d)[.)](?= ))", r"\\\1", _one_line(" ".join(text.split())))


def _listed(values: Iterable[Any]) -> str:
    return ", ".join(map(_code, values)) or "none"


def _snippet(config: EventConfig) -> Iterator[str]:
    yield from ("```python", "from eventive import Extractor", "", location_line())
    yield "extractor = Extractor.from_pretrained(name)"
    if config.model_type == "metor":
        kind, subtype = next(iter(config.entity_classes().values()), ("Entity", None))
        entity = {"type": kind, **({"subtype": subtype} if subtype else {}), "start": 0, "end": 4}
        event = {"type": next(iter(config.schema.event_types), "Event"), "trigger": {"start": 5, "end": 11}}
        given = {"text": "Acme bought Initech on Monday.", "entities": [entity], "events": [event]}
        yield "given = {"
        yield from (f'    "{key}": {_one_line(json.dumps(value, ensure_ascii=False))},' for key, value in given.items())
        yield from ("}", "document = extractor(given)")
    else:
        yield 'document = extractor("Acme bought Initech on Monday.")'
    yield from ("print(document.to_dict())", "```")


def _labels(schema: Schema, entities: Iterable[str]) -> Iterator[str]:
    yield f"- Entities: {_listed(entities)}"
    yield f"- Relations: {_listed(schema.relation_types)}"
    for title, table in (("Events, with their roles", schema.event_roles), ("Attributes", schema.event_attributes)):
        if table:
            yield f"- {title}:"
            yield from (f"  - {_code(name)}: {_listed(values)}" for name, values in table.items())


def _scores(scores: Mapping[str, Mapping[str, Any]], dataset: str) -> Iterator[str]:
    yield f"Micro-averaged percentages on the validation documents of {_prose(dataset)}, by `eventive.score`."
    yield "Training may choose its checkpoint and thresholds on those documents, so expect less on new ones."
    yield from ("", "| score | precision | recall | F1 | gold |", "|---|--:|--:|--:|--:|")
    for key, row in scores.items():
        yield f"| `{key}` | {' | '.join(f'{100 * row[measure]:.1f}' for measure in _MEASURES)} | {row['gold']:,} |"


def model_card(
    config: EventConfig,
    *,
    scores: Mapping[str, Mapping[str, Any]] | None = None,
    settings: Mapping[str, Any] | None = None,
    dataset: str | None = None,
    model_name: str | None = None,
    tags: Sequence[str] | str = (),
    **metadata: Any,
) -> str:
    """The text of README.md.

    Args:
        scores: The validation scores of these very weights, on `dataset`.
        settings: How the model was trained.
        metadata: Further fields of the card's header, such as `license` and `language`.
    """
    scores = {key: row for key, row in (scores or {}).items() if row["gold"]}
    dataset, encoder = " ".join((dataset or "a custom corpus").split()), config.encoder_name or "unknown"
    kind, summary = _SUMMARIES[config.model_type]
    model_name = model_name or f"{kind} on {encoder.rpartition('/')[2]}"
    results = [
        EvalResult(_TASK, "custom", dataset, f"{key}_{measure}", round(row[measure], 4), dataset_split="validation")
        for key, row in scores.items()
        for measure in _MEASURES
    ]
    header = {
        "base_model": encoder if "/" in encoder else None,  # a local folder is nothing that the Hub can link to
        "pipeline_tag": "token-classification",  # the nearest of the Hub's own tasks
        **metadata,
        "library_name": "eventive",
        "tags": [_TASK, config.model_type, *([tags] if isinstance(tags, str) else tags)],
    }
    data = ModelCardData(model_name=_one_line(model_name), eval_results=results or None, **header)
    lines = ["---", data.to_yaml(), "---", "", f"# {_prose(model_name)}", ""]
    origin = f"Its base model is {_code(encoder)}."
    if getattr(config, "reads_words", False):
        origin = f"Its {_code(encoder)} encoder is its own, and its tokenizer lists single words of the training text."
    lines += [f"This {kind} model {summary}. {origin}", ""]
    sections = {
        "Use": ["With the `eventive` package installed:", "", *_snippet(config)],
        "Labels": list(_labels(config.schema, config.entity_classes())),
        "Scores": list(_scores(scores, dataset)) if scores else [],
        "Training data": [f"- {_prose(credit)}" for credit in config.data_credits or ()],
        "Training settings": [f"- {name}: {_code(value)}" for name, value in (settings or {}).items()],
    }
    for title, body in sections.items():
        lines += [f"## {title}", "", *body, ""] if body else []
    return "\n".join(lines)
