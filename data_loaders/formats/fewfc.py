"""Reading FewFC: character offsets, no entity types, and the trigger as one of an event's mentions."""

from eventive.data_loaders.assembly import Record
from eventive.data_loaders.formats.tokens import Mentions, other_keys
from eventive.documents import EventiveError


def recognises(record: Record) -> bool:
    return "content" in record and "events" in record and "text" not in record


def to_record(line: Record) -> Record:
    mentions, events = Mentions(), []
    for event in line.get("events") or ():
        triggers, arguments = [], []
        for item in event["mentions"]:
            start, end = item["span"]
            span = {"start": start, "end": end, "text": item.get("word")}
            if item["role"] == "trigger":
                triggers.append(span)
            else:
                arguments.append({"role": item["role"], "target": mentions.at(span)["id"]})
        if len(triggers) != 1:
            raise EventiveError(f'an event needs one mention whose role is "trigger", not {len(triggers)}')
        events.append({"type": event["type"], "trigger": triggers[0], "arguments": arguments})
    return {**other_keys(line, ("content",)), "text": line["content"], "entities": mentions.entities, "events": events}
