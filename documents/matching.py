"""What it means for a prediction to be right. The scorer and the viewer both compare through this module.

Each annotation makes a claim about the text that names no id. A prediction is right when gold makes the same claim.
"""

import logging
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from eventive.documents.document import Argument, Document, Entity, Event, Offsets, Relation
from eventive.documents.errors import EventiveError
from eventive.documents.serialization import DocumentLike, as_documents

logger = logging.getLogger(__name__)

Documents = Iterable[DocumentLike] | DocumentLike
Annotation = Entity | Relation | Event | Argument

# The kinds of annotation, each with the score that counts its claims.
KINDS = {"entity": "entity", "relation": "relation", "trigger": "trg_c", "argument": "arg_c_plus"}


class Claim(NamedTuple):
    """An annotation without its ids.

    Attributes:
        label: A type, a role or an attribute's name.
        span: The mention or trigger, or the target of a link.
        source: Where a link starts: a relation's source or an argument's trigger.
        event_type: The type of the event that an argument or attribute belongs to.
        detail: An attribute's value, or a whole event's arguments.
    """

    label: str
    span: Offsets
    source: Offsets | None = None
    event_type: str | None = None
    detail: Hashable = None


def claims_of(document: Document, symmetric: Collection[str] = ()) -> Iterator[tuple[str, Claim, Annotation]]:
    """Each annotation with its kind and its claim. An event is followed by its own arguments."""
    spans = {name: node.offsets for name, node in document.nodes().items()}
    either_order = (symmetric,) if isinstance(symmetric, str) else symmetric
    try:
        for entity in document.entities:
            yield "entity", Claim(entity.type, entity.offsets), entity
        for relation in document.relations:
            source, target = spans[relation.source], spans[relation.target]
            if relation.type in either_order and target < source:
                source, target = target, source
            yield "relation", Claim(relation.type, target, source), relation
        for event in document.events:
            trigger = event.offsets
            yield "trigger", Claim(event.type, trigger), event
            for argument in event.arguments:
                yield "argument", Claim(argument.role, spans[argument.target], trigger, event.type), argument
    except KeyError as error:  # only a Document built in code gets here; reading checks its links
        raise EventiveError(f"document {document.id!r} links to {error}, but no entity or event has that id") from None


def attribute_claims(event: Event) -> list[Claim]:
    return [Claim(name, event.offsets, None, event.type, value) for name, value in event.attributes.items()]


def fractions(gold: int, predicted: int, correct: int) -> dict[str, Any]:
    """One entry of the scores. A fraction with nothing to count is zero."""
    return {
        "precision": correct / predicted if predicted else 0.0,
        "recall": correct / gold if gold else 0.0,
        "f1": 2 * correct / (gold + predicted) if correct else 0.0,
        "gold": gold,
        "predicted": predicted,
        "correct": correct,
    }


def pair_documents(gold: Documents, predicted: Documents) -> list[tuple[Document, Document]]:
    """Each gold document with the prediction of the same id, or with an empty one."""
    wanted, found = _by_id(gold, "gold"), _by_id(predicted, "predicted")
    if unknown := [name for name in found if name not in wanted]:
        raise EventiveError(
            f"{len(unknown)} of {len(found)} predicted documents have an id that is not in gold: {_some(unknown)}"
            f" (gold has {_some(list(wanted)) or 'no documents'})"
        )
    for name, document in found.items():
        if (text := wanted[name].text) != document.text:
            differences = (n for n, (a, b) in enumerate(zip(text, document.text, strict=False)) if a != b)
            at = next(differences, min(len(text), len(document.text)))
            raise EventiveError(
                f"document {name!r} has different text in gold and in the predictions, from character {at}:"
                f" {text[at : at + 20]!r} against {document.text[at : at + 20]!r}"
            )
    if absent := [name for name in wanted if name not in found]:
        logger.warning(
            "%d of %d gold documents have no prediction and count against recall: %s",
            len(absent),
            len(wanted),
            _some(absent),
        )
    return [(document, found.get(name) or Document(document.text, name)) for name, document in wanted.items()]


def _by_id(documents: Documents, side: str) -> dict[str, Document]:
    indexed: dict[str, Document] = {}
    for document in as_documents(documents):
        if document.id in indexed:
            raise EventiveError(f"two {side} documents have the id {document.id!r}; documents are paired by id")
        indexed[document.id] = document
    return indexed


def _some(names: list[str]) -> str:
    return ", ".join(f"{name!r:.60}" for name in names[:3]) + (", ..." if len(names) > 3 else "")
