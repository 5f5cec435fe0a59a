"""The typed columns of a loaded corpus. `Document.from_dict` reads a row back, losing nothing."""

from typing import Any

from datasets import Features, List, Value

from eventive.data_loaders.writing import dump_json
from eventive.documents import Document
from eventive.documents.serialization import PACKED_EXTRA

_TEXT, _OFFSET, _SCORE = Value("string"), Value("int32"), Value("float64")
_PAIRS = List(List(_OFFSET))
_SPAN = {"start": _OFFSET, "end": _OFFSET, "text": _TEXT, "fragments": _PAIRS, PACKED_EXTRA: _TEXT}
_REMARKS = {"score": _SCORE, "attributes": List({"name": _TEXT, "value": _TEXT}), PACKED_EXTRA: _TEXT}
_LABELS = {"id": _TEXT, "type": _TEXT, "subtype": _TEXT}
_ARGUMENT = {"role": _TEXT, "target": _TEXT, "text": _TEXT, **_REMARKS}
FEATURES = Features(
    {
        "id": _TEXT,
        "text": _TEXT,
        "entities": List({**_LABELS, **_SPAN, "head": _SPAN, "extent": _SPAN, "cluster": _TEXT, **_REMARKS}),
        "relations": List({**_LABELS, "source": _TEXT, "target": _TEXT, **_REMARKS}),
        "events": List({**_LABELS, "trigger": _SPAN, "arguments": List(_ARGUMENT), "cluster": _TEXT, **_REMARKS}),
        "language": _TEXT,
        "doc_id": _TEXT,
        "sentences": _PAIRS,
        "tokens": _PAIRS,
        PACKED_EXTRA: _TEXT,
    }
)


def _cell(item: Any, name: str, feature: Any) -> Any:
    if name == PACKED_EXTRA:
        return dump_json(dict(item.extra)) if item.extra else None
    value = getattr(item, name)
    if name == "attributes":
        return [{"name": key, "value": entry} for key, entry in value.items()]
    if isinstance(feature, Value) or value is None:
        if isinstance(value, str) and not value.isascii():
            value.encode()  # Arrow would refuse a lone surrogate later, when its document is no longer known
        return value
    if isinstance(feature, dict):
        return _row(value, feature)
    if isinstance(feature.feature, dict):
        return [_row(part, feature.feature) for part in value]
    return [list(pair) for pair in value]


def _row(item: Any, features: dict[str, Any]) -> dict[str, Any]:
    return {name: _cell(item, name, feature) for name, feature in features.items()}


def to_row(document: Document) -> dict[str, Any]:
    """Raises `UnicodeEncodeError` for text with a lone surrogate."""
    return _row(document, FEATURES)
