"""Reading MRP graphs as JSEEGraph writes them. The event type labels the edge from the top node to a trigger."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from eventive.data_loaders.assembly import Record
from eventive.data_loaders.formats.tokens import HAN, Mentions, other_keys, whole_sentence
from eventive.data_loaders.offsets import hull
from eventive.documents import EventiveError


def recognises(record: Record) -> bool:
    return "input" in record and ("nodes" in record or "framework" in record)


def _unspaced_anchors(graph: Any) -> list[Record]:
    """The anchors of a Chinese graph whose text has no spaces. Malformed graphs are left for `to_record` to name."""
    try:
        chinese = " " not in graph["input"] and HAN.search(graph["input"])
        anchors = [anchor for node in graph["nodes"] for anchor in node.get("anchors") or ()] if chinese else []
        return [anchor for anchor in anchors if type(anchor["from"]) is type(anchor["to"]) is int]
    except (KeyError, TypeError, AttributeError):
        return []


def respace(graphs: Iterable[Any]) -> int:
    """Correct anchors that count a space after each Chinese character. Returns the number of graphs changed.

    Anchors quote no text, so the evidence is the whole file: all start even and end odd, and some overrun.
    """
    found = [(graph["input"], anchors) for graph in graphs if (anchors := _unspaced_anchors(graph))]
    every = [(text, anchor) for text, anchors in found for anchor in anchors]
    spaced = all(anchor["from"] % 2 == 0 and anchor["to"] % 2 == 1 for _, anchor in every)
    if not spaced or all(anchor["to"] <= len(text) for text, anchor in every):
        return 0
    for _, anchor in every:
        anchor["from"], anchor["to"] = anchor["from"] // 2, anchor["to"] // 2 + 1
    return len(found)


def _span(node: Record, text: str) -> Record:
    anchors = sorted((anchor["from"], anchor["to"]) for anchor in node["anchors"])
    start, end = hull(anchors)
    gaps = any(text[left[1] : right[0]].strip() for left, right in pairwise(anchors))
    return {"start": start, "end": end, "fragments": anchors if gaps else None}


def to_record(graph: Record) -> Record:
    text, tops, edges = graph["input"], set(graph.get("tops") or ()), graph.get("edges") or ()
    nodes = {node["id"]: node for node in graph.get("nodes") or () if node["id"] not in tops}
    for edge in edges:
        if edge["target"] not in nodes or (edge["source"] not in nodes and edge["source"] not in tops):
            raise EventiveError(f"the edge from {edge['source']!r:.20} to {edge['target']!r:.20} names a missing node")
    events: list[Record] = []
    evoked: dict[Any, list[Record]] = {}
    for edge in edges:
        if edge["source"] in tops:
            trigger = _span(nodes[edge["target"]], text)
            events.append({"id": f"E{len(events) + 1}", "type": edge["label"], "trigger": trigger, "arguments": []})
            evoked.setdefault(edge["target"], []).append(events[-1])
    mentions, relations = Mentions(), []
    names = {
        key: (evoked[key][0] if key in evoked else mentions.add(_span(node, text), node.get("label")))["id"]
        for key, node in nodes.items()
    }
    for edge in edges:
        source, target = edge["source"], names[edge["target"]]
        if source in evoked:
            for event in evoked[source]:
                event["arguments"].append({"role": edge["label"], "target": target})
        elif source not in tops:
            relations.append({"type": edge["label"], "source": names[source], "target": target})
    return {
        **other_keys(graph, ("input", "tops", "nodes", "edges")),
        **whole_sentence(text),
        "entities": mentions.entities,
        "relations": relations,
        "events": events,
    }
