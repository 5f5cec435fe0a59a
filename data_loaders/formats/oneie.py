"""Reading the JSON Lines of OneIE, DEGREE and TextEE: a sentence a line, on token offsets with an exclusive end."""

from eventive.data_loaders.assembly import Record
from eventive.data_loaders.formats.tokens import Mentions, Tokens, other_keys
from eventive.documents import EventiveError

_SENTENCE_KEYS = (
    *("sent_id", "wnd_id", "sentence", "text", "tokens", "lang"),
    *("entity_mentions", "relation_mentions", "event_mentions"),
)
_SPAN_KEYS = ("start", "end", "text")


def recognises(record: Record) -> bool:
    return "entity_mentions" in record or "event_mentions" in record or {"tokens", "sent_id"} <= record.keys()


def to_record(line: Record) -> Record:
    tokens, mentions = Tokens(line["tokens"], line.get("sentence") or line.get("text")), Mentions()
    known: dict[str, Record] = {}

    def span(item: Record) -> Record:
        return tokens.span(item["start"], item["end"], item.get("text"))

    def target(argument: Record) -> str:
        if argument.get("entity_id") in known or "start" not in argument:
            return argument["entity_id"]
        return mentions.at(span(argument))["id"]

    for item in line.get("entity_mentions") or ():
        if known.get(item.get("id")) != item:  # a mention may be listed once for each role that it fills
            fields = other_keys(item, ("id", "entity_type", "entity_subtype", "mention_type", *_SPAN_KEYS))
            if item.get("mention_type"):
                fields["attributes"] = {**(item.get("attributes") or {}), "mention_type": item["mention_type"]}
            entity = mentions.add(span(item), item["entity_type"], item.get("id"))
            entity.update(fields | entity, subtype=item.get("entity_subtype"))
            known[entity["id"]] = item
    events = [
        {
            **other_keys(item, ("event_type", "event_subtype")),
            "id": None if item.get("id") in known else item.get("id"),
            "type": item["event_type"],
            "subtype": item.get("event_subtype"),
            "trigger": span(item["trigger"]),
            "arguments": [
                {**other_keys(argument, ("entity_id", *_SPAN_KEYS)), "target": target(argument)}
                for argument in item.get("arguments") or ()
            ],
        }
        for item in line.get("event_mentions") or ()
    ]
    relations = []
    for item in line.get("relation_mentions") or ():
        ends = item["arguments"]
        if len(ends) != 2:
            raise EventiveError(f"a relation needs two arguments, not {len(ends)}")
        first, second = ends[::-1] if ends[0].get("role") == "Arg-2" else ends
        fields = other_keys(item, ("relation_type", "relation_subtype", "arguments"))
        labels = {"type": item["relation_type"], "subtype": item.get("relation_subtype")}
        relations.append({**fields, **labels, "source": target(first), "target": target(second)})
    return {
        **other_keys(line, _SENTENCE_KEYS),
        **tokens.sentence(),
        "id": line.get("sent_id", line.get("wnd_id", line.get("id"))),
        "language": line.get("lang", line.get("language")),
        "entities": mentions.entities,
        "relations": relations,
        "events": events,
    }
