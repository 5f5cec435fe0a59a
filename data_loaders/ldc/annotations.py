"""What an ACE or ERE annotation file says, before its spans are placed in a text."""

from dataclasses import dataclass, field

from eventive.data_loaders.assembly import Located
from eventive.data_loaders.placement import Claim

# Spans that only the LDC corpora mark. They end up among a record's extra keys.
SIDE_SPANS = ("scope", "event_extent", "relation_extent", "relation_trigger")


@dataclass
class Annotations:
    """Records in the JSON Lines form, but for their spans, which are still `Claim`s under their own keys.

    An entity has an `extent` and perhaps a `head`; an event has a `trigger`.
    """

    entities: list[Located] = field(default_factory=list)
    relations: list[Located] = field(default_factory=list)
    events: list[Located] = field(default_factory=list)

    def claims(self) -> list[tuple[Located, str, Claim]]:
        items = (*self.entities, *self.events, *self.relations)
        return [(item, key, value) for item in items for key, value in item.items() if isinstance(value, Claim)]
