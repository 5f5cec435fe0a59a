"""The schema as the model's indices."""

import numpy as np

from eventive.documents import Entity, Event
from eventive.modeling.metor.configuration import MetorConfig

NONE = UNKNOWN = 0
OPEN, CLOSE = 0, 1


class RoleLabels:
    """Roles start with None and candidate types with "unknown"; both are the empty string.

    Attributes:
        entity_types: The types of candidates: entity labels and, where events can be arguments, event types.
        markers: The opening and closing marker of the candidate and of each event type, after one for "no marker".
        allowed: The roles that a pair can have, `[event types, entity types, roles]`.
    """

    def __init__(self, config: MetorConfig) -> None:
        schema = config.schema
        self.config, self.schema = config, schema
        self.event_types: tuple[str, ...] = schema.event_types
        self.roles = ("", *schema.roles)
        nested = [_as_candidate(name) for name in self.event_types if schema.roles_to_events]
        self.entity_types = ("", *config.entity_classes(), *nested)
        self.markers = [(None, None), *((name, side) for name in (None, *self.event_types) for side in (OPEN, CLOSE))]
        self.event_index, self.role_index, self.entity_index = (
            {name: index for index, name in enumerate(names)}
            for names in (self.event_types, self.roles, self.entity_types)
        )
        self.allowed = np.zeros((len(self.event_types), len(self.entity_types), len(self.roles)), dtype=bool)
        self.allowed[..., NONE] = True
        for event_type, roles in enumerate(schema.event_roles.values()):
            for role in roles:
                reach = len(self.entity_types) - (0 if role in schema.roles_to_events else len(nested))
                self.allowed[event_type, :reach, self.role_index[role]] = True
        self._counts: tuple[object, np.ndarray] | None = None

    @property
    def counts(self) -> np.ndarray:
        """I of Eq. 9, `[entity types, roles]`."""
        saved = self.config.role_counts
        if self._counts is None or self._counts[0] is not saved:
            rows = [(saved or {}).get(name, {}) for name in self.entity_types]
            self._counts = saved, np.array([[row.get(role, 0) for role in self.roles] for row in rows])
        return self._counts[1]

    def rarest(self, gold: np.ndarray) -> np.ndarray:
        """One role for each pair, from all that it has: `[pairs, roles]` to `[pairs]`."""
        return np.where(gold, self.counts.sum(0), np.inf).argmin(1)

    def of_candidate(self, node: Entity | Event) -> int | None:
        """An entity's type; its bare type if the subtype is new. None for an event that cannot be an argument."""
        if isinstance(node, Event):
            return self.entity_index.get(_as_candidate(node.type))
        return self.entity_index.get(self.config.entity_label(node), self.entity_index.get(node.type, UNKNOWN))

    @staticmethod
    def opening_marker(event_type: int | None) -> int:
        """That of a trigger or, for None, of the candidate. The closing marker is the next."""
        return 1 if event_type is None else 3 + 2 * event_type


def _as_candidate(event_type: str) -> str:
    return f"{event_type} (event)"
