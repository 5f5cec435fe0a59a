"""The data model, the schema, words and sentences. Nothing here needs torch."""

from eventive.documents.document import Argument, Document, Entity, Event, Offsets, Relation, Span
from eventive.documents.errors import EventiveError
from eventive.documents.schema import Schema
from eventive.documents.serialization import DocumentLike, as_documents

__all__ = [
    "Argument",
    "Document",
    "DocumentLike",
    "Entity",
    "Event",
    "EventiveError",
    "Offsets",
    "Relation",
    "Schema",
    "Span",
    "as_documents",
]
