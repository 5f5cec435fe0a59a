"""Events as flat rows, for pandas, spreadsheets and the terminal."""

from collections.abc import Iterable
from typing import Any

from eventive.documents.serialization import DocumentLike, as_documents

_NO_ARGUMENT = dict.fromkeys(
    ("role", "argument", "argument_id", "argument_type", "argument_start", "argument_end", "argument_score")
)


def attribute_label(name: str, value: object) -> str:
    """A flag by its name alone, anything else as `name=value`."""
    return name if value == "true" else f"{name}={value}"


def event_rows(documents: Iterable[DocumentLike] | DocumentLike) -> list[dict[str, Any]]:
    """A row for each argument of each event. An event with no arguments has one row, with None in their columns."""
    rows = []
    for document in as_documents(documents):
        nodes = document.nodes()
        for event in document.events:
            shared = {
                "document_id": document.id,
                "event_id": event.id,
                "event_type": event.type,
                "trigger": document.text[slice(*event.offsets)],
                "trigger_start": event.trigger.start,
                "trigger_end": event.trigger.end,
                "event_score": event.score,
                "attributes": ", ".join(attribute_label(*item) for item in event.attributes.items()),
            }
            for argument in event.arguments:
                target = nodes[argument.target]
                start, end = target.offsets
                values = (argument.role, document.text[start:end], target.id, target.type, start, end, argument.score)
                rows.append(shared | dict(zip(_NO_ARGUMENT, values, strict=True)))
            if not event.arguments:
                rows.append(shared | _NO_ARGUMENT)
    return rows
