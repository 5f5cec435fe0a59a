"""The labels that a model knows, and which of them may go together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from eventive.documents.document import Entity, Event
from eventive.documents.errors import EventiveError
from eventive.documents.serialization import DocumentLike, as_documents


def subtype_label(entity: Entity) -> str:
    """`Type:Subtype`, or the type alone where the entity has no subtype."""
    return f"{entity.type}:{entity.subtype}" if entity.subtype else entity.type


@dataclass(frozen=True)
class Schema:
    """An ontology. It never ties a role to entity types.

    Attributes:
        event_roles: The roles of each event type; its keys are the event types.
        entity_subtypes: The subtypes of each entity type that has any.
        roles_to_events: Roles whose target may be an event.
        relations_from_events: Relation types whose source may be an event.
        relations_to_events: Relation types whose target may be an event.
        symmetric_relations: Relation types that hold in either order. Never inferred.
        event_attributes: The values of each event attribute.
        entity_spans: "heads" or "extents" where the corpus marks both and so shows which its mentions are.
    """

    entity_types: Sequence[str] = ()
    relation_types: Sequence[str] = ()
    event_roles: Mapping[str, Sequence[str]] = field(default_factory=dict)
    entity_subtypes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    roles_to_events: Sequence[str] = ()
    relations_from_events: Sequence[str] = ()
    relations_to_events: Sequence[str] = ()
    symmetric_relations: Sequence[str] = ()
    event_attributes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    entity_spans: str | None = None

    def __post_init__(self) -> None:
        # Labels are kept sorted, so that their indices never depend on how a file orders its keys.
        for item in fields(self):
            value = getattr(self, item.name)
            if item.default == ():
                object.__setattr__(self, item.name, _labels(value, item.name))
            elif item.name != "entity_spans":
                if not isinstance(value, Mapping):
                    raise EventiveError(f"the schema's {item.name} must map each name to a list of labels")
                keys = _labels(list(value), item.name)
                object.__setattr__(self, item.name, {key: _labels(value[key] or (), key) for key in keys})
        if self.entity_spans not in (None, "heads", "extents"):
            raise EventiveError(f'the schema\'s entity_spans must be "heads" or "extents", not {self.entity_spans!r}')
        relations = ("relations_from_events", "relations_to_events", "symmetric_relations")
        lists = {"roles_to_events": self.roles, "entity_subtypes": self.entity_types}
        for name, known in (lists | dict.fromkeys(relations, self.relation_types)).items():
            if unknown := sorted(set(getattr(self, name)) - set(known)):
                raise EventiveError(f"the schema's {name} names labels that it does not have: {', '.join(unknown)}")

    @property
    def event_types(self) -> tuple[str, ...]:
        return tuple(self.event_roles)

    @property
    def roles(self) -> tuple[str, ...]:
        return tuple(sorted({role for roles in self.event_roles.values() for role in roles}))

    @classmethod
    def infer(cls, documents: Iterable[DocumentLike], symmetric_relations: Sequence[str] = ()) -> Schema:
        """The labels that these documents use."""
        lists: dict[str, set[str]] = defaultdict(set)
        roles: dict[str, set[str]] = defaultdict(set)
        subtypes: dict[str, set[str]] = defaultdict(set)
        attributes: dict[str, set[str]] = defaultdict(set)
        for document in as_documents(documents):
            nodes = document.nodes()
            for entity in document.entities:
                lists["entity_types"].add(entity.type)
                if entity.subtype:
                    subtypes[entity.type].add(entity.subtype)
                if entity.extent and entity.extent.offsets != entity.offsets:
                    lists["spans"].add("heads")
                if entity.head and entity.head.offsets != entity.offsets:
                    lists["spans"].add("extents")
            for relation in document.relations:
                lists["relation_types"].add(relation.type)
                if isinstance(nodes[relation.source], Event):
                    lists["relations_from_events"].add(relation.type)
                if isinstance(nodes[relation.target], Event):
                    lists["relations_to_events"].add(relation.type)
            for event in document.events:
                roles[event.type].update(argument.role for argument in event.arguments)
                lists["roles_to_events"].update(a.role for a in event.arguments if isinstance(nodes[a.target], Event))
                for name, value in event.attributes.items():
                    attributes[name].add(value)
        spans = lists.pop("spans", set())
        tables = {"event_roles": roles, "entity_subtypes": subtypes, "event_attributes": attributes}
        chosen = {"symmetric_relations": symmetric_relations, "entity_spans": spans.pop() if len(spans) == 1 else None}
        return cls.from_dict({**lists, **tables, **chosen})

    def join(self, other: Schema) -> Schema:
        """Everything that either schema allows."""
        joined: dict[str, Any] = {"entity_spans": other.entity_spans or self.entity_spans}
        for name in (item.name for item in fields(self) if item.name not in joined):
            ours, theirs = getattr(self, name), getattr(other, name)
            if isinstance(ours, Mapping):
                joined[name] = {key: [*ours.get(key, ()), *theirs.get(key, ())] for key in {*ours, *theirs}}
            else:
                joined[name] = [*ours, *theirs]
        return Schema(**joined)

    def to_dict(self) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, Mapping):
                return {key: list(labels) for key, labels in value.items()}
            return list(value) if isinstance(value, tuple) else value

        return {item.name: plain(getattr(self, item.name)) for item in fields(self)}

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> Schema:
        known = [item.name for item in fields(cls)]
        if unknown := sorted(set(record) - set(known)):
            raise EventiveError(f"a schema has no field {', '.join(unknown)}; its fields are {', '.join(known)}")
        return cls(**record)


def _labels(value: Any, name: str) -> tuple[str, ...]:
    if not isinstance(value, list | tuple | set | frozenset) or not all(isinstance(label, str) for label in value):
        raise EventiveError(f"the schema's {name} must be a list of strings, not {value!r:.60}")
    return tuple(sorted(set(value)))
