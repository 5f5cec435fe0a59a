"""A JSEEGraph model's triggers, with a METOR model's roles."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from eventive.documents import Document, DocumentLike, EventiveError, Schema
from eventive.inference.extractor import Extractor


class ChainedExtractor:
    """Does what `roles(triggers(text))` does, lazily, and checks that the two models label alike.

    It is called like an `Extractor`. With `keep=["entities"]` the input's entities stand, as in the METOR paper.
    """

    def __init__(self, triggers: Extractor, roles: Extractor) -> None:
        first, second = triggers.model.config, roles.model.config
        if (first.model_type, second.model_type) != ("jseegraph", "metor"):
            raise EventiveError(
                "in a chain a jseegraph model finds the triggers and a metor model assigns the roles, "
                f"but here a {first.model_type} model is to feed a {second.model_type} model"
            )
        spans = first.schema.entity_spans, second.schema.entity_spans
        if all(spans) and spans[0] != spans[1]:
            raise _disagreement(f"entities as {spans[0]}", f"them as {spans[1]}")
        _require_shared("event", first.schema.event_types, second.schema.event_types)
        self.triggers, self.roles = triggers, roles

    @property
    def schema(self) -> Schema:
        return self.triggers.schema.join(self.roles.schema)

    __call__: Any = Extractor.__call__

    def stream(
        self,
        inputs: Iterable[DocumentLike] | DocumentLike,
        *,
        keep: Sequence[str] = (),
        threshold: float | None = None,
        progress: bool = False,
    ) -> Iterator[Document]:
        """As `Extractor.stream`. `threshold` holds for both models."""
        if not keep:
            first, second = self.triggers.model.config, self.roles.model.config
            labels = "untyped spans" if first.events_only else first.entity_labels
            if labels != second.entity_labels:
                raise _disagreement(f"entities with {labels}", f"{second.entity_labels}")
            _require_shared("entity", first.schema.entity_types, second.schema.entity_types)
        found = self.triggers.stream(inputs, keep=keep, threshold=threshold, progress=progress)
        return self.roles.stream(found, threshold=threshold)


def _disagreement(found: str, needed: str) -> EventiveError:
    return EventiveError(f"the models disagree: the jseegraph model has {found}, and the metor model needs {needed}")


def _require_shared(kind: str, found: Sequence[str], needed: Sequence[str]) -> None:
    if needed and not {*found} & {*needed}:
        raise _disagreement(f"the {kind} types {', '.join(found) or '(none)':.80}", f"{', '.join(needed):.80}")
