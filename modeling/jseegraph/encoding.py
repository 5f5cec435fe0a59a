"""A document's annotations as one graph for each window."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eventive.documents import Document, Entity, Event, Offsets
from eventive.modeling.jseegraph.labels import TRIGGER, GraphLabels
from eventive.modeling.processing import Example
from eventive.modeling.windows import Window, nodes_by_window

Links = dict[str, list[tuple[str, int]]]


@dataclass(slots=True)
class GraphExample(Example):
    """
    Attributes:
        nodes: First word, last word, label and twin group, `[nodes, 4]`.
        edges: Source, target and label, `[edges, 3]`. The root is 0 and nodes count from 1.
        attributes: `[nodes, attribute values]`.
        given: The entities that `nodes` stand for, where the caller keeps them.
    """

    nodes: np.ndarray | None = None
    edges: np.ndarray | None = None
    attributes: np.ndarray | None = None
    given: Sequence[Entity] = ()


def seated(spans: Sequence[Offsets], queries_per_word: int) -> list[int]:
    """The indices of as many spans as can each have a query on one of their own words."""
    taken: dict[int, int] = defaultdict(int)
    fitting = []
    # Earliest deadline first, into the earliest free seat, is optimal for intervals.
    for index in sorted(range(len(spans)), key=lambda index: spans[index][::-1]):
        first, last = spans[index]
        word = next((word for word in range(first, last + 1) if taken[word] < queries_per_word), None)
        if word is not None:
            taken[word] += 1
            fitting.append(index)
    return sorted(fitting)


def encode_given(document: Document, windows: Sequence[Window], labels: GraphLabels) -> Iterator[GraphExample]:
    """The entities alone, as inputs. One of a type that the model has never seen is matched as its first type."""
    for window, found in zip(windows, nodes_by_window(document.entities, windows), strict=True):
        entities = [(node, words) for node, words in found if isinstance(node, Entity) and labels.entity_index]
        entities = [entities[index] for index in seated([words for _, words in entities], labels.config.queries)]
        rows = [(*words, labels.of_entity(entity) or TRIGGER + 1, 0) for entity, words in entities]
        yield GraphExample(window, np.array(rows, np.int64).reshape(-1, 4), given=[entity for entity, _ in entities])


def encode_gold(
    document: Document, windows: Sequence[Window], labels: GraphLabels, queries_per_word: int
) -> Iterator[GraphExample]:
    """Labels that the schema lacks, links that leave the window and nodes with no query to spare are left out."""
    by_id = document.nodes()
    links = _links(document, labels)
    arguments = {argument.target for event in document.events for argument in event.arguments}
    known: list[Entity | Event] = [e for e in document.events if ("event", e.type) in labels.edge_index]
    known += [
        entity
        for entity in document.entities
        if labels.of_entity(entity) and (entity.id in arguments or not labels.config.events_only)
    ]

    def identity(node: Entity | Event, words: Offsets) -> tuple:
        """Equal for mentions that make one node. Its order gives events on one trigger a steady order of queries."""
        if isinstance(node, Entity):
            return *words, labels.of_entity(node), -1, ()
        reach = sorted((by_id[target].offsets, label, target) for target, label in links.get(node.id, ()))
        return *words, TRIGGER, labels.edge_index["event", node.type], tuple(reach), sorted_attributes(node)

    for window, found in zip(windows, nodes_by_window(known, windows), strict=True):
        mentions = defaultdict(list)
        for node, words in found:
            mentions[identity(node, words)].append(node)
        keys = sorted(mentions)
        keys = [keys[index] for index in seated([key[:2] for key in keys], queries_per_word)]
        place = {node.id: index for index, key in enumerate(keys, 1) for node in mentions[key]}
        twins: dict[tuple, int] = {}
        nodes = [(*key[:3], twins.setdefault(key[:4], index)) for index, key in enumerate(keys)]
        edges = {(0, index, key[3]) for index, key in enumerate(keys, 1) if key[2] == TRIGGER}
        edges.update(
            (source, place[target], label)
            for name, source in place.items()
            for target, label in links.get(name, ())
            if place.get(target, source) != source
        )
        attributes = [[key[2] == TRIGGER and value in key[5] for value in labels.attributes] for key in keys]
        yield GraphExample(
            window,
            np.array(nodes, np.int64).reshape(-1, 4),
            np.array(sorted(edges), np.int64).reshape(-1, 3),
            np.array(attributes, bool).reshape(len(keys), len(labels.attributes)),
        )


def sorted_attributes(event: Event) -> tuple[tuple[str, str], ...]:
    return tuple(sorted(event.attributes.items()))


def _links(document: Document, labels: GraphLabels) -> Links:
    """The target and edge label of each link that the schema allows, by its source."""
    by_id = document.nodes()
    named = [(event.id, a.target, ("argument", a.role)) for event in document.events for a in event.arguments]
    for relation in document.relations:
        named.append((relation.source, relation.target, ("relation", relation.type)))
        if relation.type in labels.config.schema.symmetric_relations:
            named.append((relation.target, relation.source, ("relation", relation.type)))
    links: Links = defaultdict(list)
    for source, target, name in named:
        node = by_id[source]
        kind = labels.edge_index.get(("event", node.type), -1) + 1 if isinstance(node, Event) else 0
        label = labels.edge_index.get(name)
        if label is not None and labels.allowed[kind, int(isinstance(by_id[target], Event)), label]:
            links[source].append((target, label))
    return links
