"""The windows' candidate graphs as one annotated document."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from eventive.documents import Argument, Document, Entity, Event, Relation, Span
from eventive.modeling.jseegraph.encoding import GraphExample
from eventive.modeling.jseegraph.labels import TRIGGER, GraphLabels
from eventive.modeling.jseegraph.twins import Mention, Node, merge_twins, split_twins

_DIGITS = 4


class WindowGraph(NamedTuple):
    """One window's rows of a `JSEEGraphOutput`, without the window's index."""

    nodes: list[list[int]]
    node_scores: list[list[float]]
    edges: list[list[int]]
    edge_scores: list[list[float]]


class Assembler:
    """Gathers one document's nodes and links, window by window."""

    def __init__(self, document: Document, labels: GraphLabels, thresholds: Mapping[str, float], keep: bool) -> None:
        self.document, self.labels, self.thresholds, self.keep = document, labels, thresholds, keep
        self.nodes: dict[tuple[Mention, int], Node] = {}  # by mention and twin number

    def add(self, example: GraphExample, graph: WindowGraph) -> None:
        """A window speaks for the nodes that start in its core, and for their links."""
        window = example.window
        twins: dict[Mention, int] = defaultdict(int)
        found: dict[int, tuple[tuple[Mention, int], list[float]]] = {}
        for (place, first, last, label, event_type), scores in zip(graph.nodes, graph.node_scores, strict=True):
            is_event = label == TRIGGER
            if place < len(example.given):
                entity = example.given[place]
                mention = Mention(entity.start, entity.end, False, label, entity.id)
            elif scores[0] >= self.thresholds["event" if is_event else "entity"]:
                mention = Mention(window.starts[first], window.ends[last], is_event, event_type if is_event else label)
            else:
                continue
            found[place] = (mention, twins[mention]), scores
            twins[mention] += is_event  # duplicate entities merge
            if window.owns(mention.start):
                self._node(*found[place])

        claims, joint_scores = defaultdict(list), self.labels.config.joint_scores
        for (source, target, label), (score, share) in zip(graph.edges, graph.edge_scores, strict=True):
            if source in found and target in found and found[source][0] != found[target][0]:
                ends = found[source][0][0], found[target][0][0]
                if window.owns(ends[0].start):
                    if joint_scores:
                        score *= found[source][1][0] * found[target][1][0]
                    claims[(*ends, label)].append((share, score, source, target))
        for (_, _, label), rivals in claims.items():
            score = max(rival[1] for rival in rivals)
            if score >= self.thresholds[self.labels.edges[label][0]]:
                for _, _, source, target in [rival for rival in rivals if rival[0] >= 0.5] or [max(rivals)]:
                    self._node(*found[source]).links[self._node(*found[target]), label] = round(score, _DIGITS)

    def _node(self, key: tuple[Mention, int], scores: list[float]) -> Node:
        node = self.nodes.get(key)
        if node is None:
            ranked = sorted(zip(scores[1:], self.labels.attributes, strict=True)) if key[0].is_event else []
            attributes = {name: value for score, (name, value) in ranked if score >= 0.5}  # the best value stays
            node = self.nodes[key] = Node(key[0], 0.0, tuple(sorted(attributes.items())))
        node.score = max(node.score, round(scores[0], _DIGITS))
        return node

    def finish(self) -> Document:
        text, labels = self.document.text, self.labels
        nodes = merge_twins(split_twins([self.nodes[key] for key in sorted(self.nodes)], labels.single_roles))
        if labels.config.events_only:
            arguments = {target for node in nodes for target, _ in node.links}
            nodes = [node for node in nodes if node.mention.is_event or node in arguments]
        entities = list(self.document.entities) if self.keep else []
        taken = {entity.id for entity in entities}
        fresh = {False: _ids("T", taken), True: _ids("E", taken)}
        names = {node: node.mention.given or next(fresh[node.mention.is_event]) for node in nodes}

        events, symmetric = [], labels.config.schema.symmetric_relations
        relations: dict[tuple[str, str, str], float] = {}
        for node in nodes:
            start, end, is_event, label, given = node.mention
            found = []
            for (target, edge), score in sorted(node.links.items(), key=lambda link: (link[0][0].mention, link[0][1])):
                kind, name = labels.edges[edge]
                if target is node:
                    continue
                if kind == "argument":
                    quoted = text[target.mention.start : target.mention.end]
                    found.append(Argument(name, names[target], quoted, score))
                    continue
                key = name, names[node], names[target]
                if name in symmetric and (name, key[2], key[1]) in relations:
                    key = name, key[2], key[1]
                relations[key] = max(score, relations.get(key, 0))
            score = node.score
            if is_event:
                trigger, attributes = Span(start, end, text[start:end]), dict(node.attributes)
                events.append(
                    Event(names[node], labels.event_types[label], trigger, tuple(found), score, attributes=attributes)
                )
            elif not given:
                name, subtype = labels.nodes[label]
                entities.append(Entity(names[node], name, start, end, text[start:end], score, subtype))
        return replace(
            self.document,
            entities=tuple(entities),
            relations=tuple(Relation(*key, score) for key, score in relations.items()),
            events=tuple(events),
        )


def _ids(prefix: str, taken: set[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"{prefix}{number}") not in taken)
