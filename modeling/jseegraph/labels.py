"""The schema as the model's output indices."""

import numpy as np

from eventive.documents import Entity
from eventive.modeling.jseegraph.configuration import JSEEGraphConfig

NULL, TRIGGER = 0, 1
UNTYPED = "Entity"


class GraphLabels:
    """Node labels are null, trigger and the entity labels. Edge labels are event types, roles and relation types.

    Attributes:
        allowed: Which edge labels may join two nodes, `[1 + event types, 2, edge labels]`. The first index is 0 for
            a source that is an entity, else 1 + its event type; the second says whether the target is an event.
        same_type: Whether two node labels differ at most in subtype, `[node labels, node labels]`.
    """

    def __init__(self, config: JSEEGraphConfig) -> None:
        schema = config.schema
        self.config = config
        classes = {UNTYPED: (UNTYPED, None)} if config.events_only else config.entity_classes()
        relations = () if config.events_only else schema.relation_types
        self.event_types: tuple[str, ...] = schema.event_types
        self.nodes: list[tuple[str, str | None]] = [("", "null"), ("", "trigger"), *classes.values()]
        self.entity_index = {label: index for index, label in enumerate(classes, 2)}
        self.edges = [("event", name) for name in self.event_types]
        self.edges += [("argument", name) for name in schema.roles] + [("relation", name) for name in relations]
        self.edges = self.edges or [("unused", "")]  # a corpus of entities alone still needs a layer with outputs
        self.edge_index = {label: index for index, label in enumerate(self.edges)}
        attributes = schema.event_attributes if config.predict_attributes else {}
        self.attributes = [(name, value) for name, values in attributes.items() for value in values]

        self.single_roles = {
            (self.edge_index["event", name], self.edge_index["argument", role])
            for name, roles in (config.single_roles or {}).items()
            for role in roles
            if role in schema.event_roles.get(name, ())
        }

        types = np.array([name for name, _ in self.nodes])
        self.same_type = (types[:, None] == types) & (types != "") | np.eye(len(types), dtype=bool)
        self.allowed = np.zeros((1 + len(self.event_types), 2, len(self.edges)), dtype=bool)
        for source, roles in enumerate(schema.event_roles.values(), 1):
            for role in roles:
                self.allowed[source, :, self.edge_index["argument", role]] = True, role in schema.roles_to_events
        for name in relations:
            sources = slice(None if name in schema.relations_from_events else 1)
            self.allowed[sources, :, self.edge_index["relation", name]] = True, name in schema.relations_to_events

    def of_entity(self, entity: Entity) -> int | None:
        """The entity's node label; its bare type if only the subtype is new; None if the type is."""
        if self.config.events_only:
            return self.entity_index[UNTYPED]
        return self.entity_index.get(self.config.entity_label(entity), self.entity_index.get(entity.type))
