"""Reading the JSON of ace2005-preprocessing and JMEE: an array of sentences, on token offsets with an exclusive end."""

from eventive.data_loaders.assembly import Record
from eventive.data_loaders.formats.tokens import Mentions, Tokens, other_keys

_ENTITIES, _EVENTS = "golden_entity_mentions", "golden_event_mentions"


def _underscored(record: Record) -> Record:
    """Versions differ in whether their keys have hyphens or underscores."""
    return {key.replace("-", "_"): value for key, value in record.items()}


def recognises(record: Record) -> bool:
    return not _underscored(record).keys().isdisjoint((_ENTITIES, _EVENTS))


def to_record(original: Record) -> Record:
    line = _underscored(original)
    tokens, mentions = Tokens(line["words"], line.get("sentence")), Mentions()

    def span(item: Record) -> Record:
        return tokens.span(item["start"], item["end"], item.get("text"))

    def labels(item: Record) -> list[str]:
        return (item.get("entity_type") or "").split(":", 1)

    for item in map(_underscored, line.get(_ENTITIES) or ()):
        label, *subtype = labels(item)
        head = span(item["head"]) if item.get("head") else None
        mentions.add(span(item), label, item.get("entity_id"), subtype="".join(subtype) or None, head=head)
    events = [
        {
            "type": item["event_type"],
            "trigger": span(item["trigger"]),
            "arguments": [
                {"role": argument["role"], "target": mentions.at(span(argument), labels(argument)[0])["id"]}
                for argument in map(_underscored, item.get("arguments") or ())
            ],
        }
        for item in map(_underscored, line.get(_EVENTS) or ())
    ]
    read = ("sentence", "words", _ENTITIES, _EVENTS, _ENTITIES.replace("_", "-"), _EVENTS.replace("_", "-"))
    return {**other_keys(original, read), **tokens.sentence(), "entities": mentions.entities, "events": events}
