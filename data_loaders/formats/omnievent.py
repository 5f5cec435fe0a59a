"""Reading OmniEvent's unified JSON Lines: character offsets, with coreferent mentions grouped."""

from eventive.data_loaders.assembly import Record
from eventive.data_loaders.formats.tokens import Mentions


def recognises(record: Record) -> bool:
    events = record.get("events")
    grouped = isinstance(events, list) and any(isinstance(event, dict) and "triggers" in event for event in events)
    return grouped or "negative_triggers" in record


def _span(item: Record, key: str) -> Record:
    start, end = item["position"]
    return {"start": start, "end": end, "text": item.get(key)}


def to_record(line: Record) -> Record:
    # The file's own mention ids repeat or are missing in several of its corpora, so links go by span.
    mentions, events = Mentions(), []
    for number, entity in enumerate(line.get("entities") or (), 1):
        cluster = f"C{number}" if len(entity["mentions"]) > 1 else None
        for item in entity["mentions"]:
            mentions.add(_span(item, "mention"), entity.get("type"), cluster=cluster)
    for number, event in enumerate(line.get("events") or (), 1):
        cluster = f"H{number}" if len(event["triggers"]) > 1 else None
        for item in event["triggers"]:
            arguments = [
                {"role": argument["role"], "target": mentions.at(_span(mention, "mention"))["id"]}
                for argument in item.get("arguments") or ()
                for mention in argument["mentions"]
            ]
            trigger = _span(item, "trigger_word")
            events.append({"type": event["type"], "trigger": trigger, "cluster": cluster, "arguments": arguments})
    return {**line, "entities": mentions.entities, "events": events}
