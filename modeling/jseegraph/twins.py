"""Twin events share a trigger and a type: "expression of A and B" is two events with one theme each."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

from eventive.documents import Document

# A role is single where twins divide its fillers this many times more often than one event holds several.
_SINGLE_ODDS = 5
# An event that would split into more twins than this stays whole.
_MOST_TWINS = 32


class Mention(NamedTuple):
    """What twins share. `label` is a node label for an entity and an event type for an event."""

    start: int
    end: int
    is_event: bool
    label: int
    given: str = ""


@dataclass(slots=True, eq=False)
class Node:
    """`links` maps a target and an edge label to the link's score."""

    mention: Mention
    score: float
    attributes: tuple[tuple[str, str], ...] = ()
    links: dict[tuple["Node", int], float] = field(default_factory=dict)


def infer_single_roles(documents: Iterable[Document]) -> dict[str, list[str]]:
    """For each event type, the roles whose several fillers these annotations give an event each."""
    divided: Counter[tuple[str, str]] = Counter()
    shared: Counter[tuple[str, str]] = Counter()
    for document in documents:
        fillers = defaultdict(list)
        for event in document.events:
            for role in {argument.role for argument in event.arguments}:
                targets = frozenset(argument.target for argument in event.arguments if argument.role == role)
                fillers[event.offsets, event.type, role].append(targets)
        for (_, event_type, role), of_twins in fillers.items():
            if any(len(targets) > 1 for targets in of_twins):
                shared[event_type, role] += 1
            elif len(set(of_twins)) > 1:
                divided[event_type, role] += 1
    single = defaultdict(list)
    for event_type, role in sorted(divided):
        if divided[event_type, role] > _SINGLE_ODDS * shared[event_type, role]:
            single[event_type].append(role)
    return dict(single)


def split_twins(nodes: list[Node], single: Collection[tuple[int, int]]) -> list[Node]:
    """Give each filler of a single role, an (event type, edge label), its own event. A link reaches all the parts."""
    # Each pass carries the splits one event outwards. Corpora nest less deeply, and a predicted cycle must end.
    for _ in range(4 if single else 0):
        parts = {node: _parts(node, single) for node in nodes}
        if all(len(group) == 1 for group in parts.values()):
            break
        nodes = [part for group in parts.values() for part in group]
        for node in nodes:
            node.links = {(part, label): s for (target, label), s in node.links.items() for part in parts[target]}
    return nodes


def _parts(node: Node, single: Collection[tuple[int, int]]) -> list[Node]:
    choices, common = defaultdict(list), {}
    for link, score in node.links.items():
        if node.mention.is_event and (node.mention.label, link[1]) in single:
            choices[link[1]].append((link, score))
        else:
            common[link] = score
    if not 1 < math.prod(map(len, choices.values())) <= _MOST_TWINS:
        return [node]
    return [replace(node, links=common | dict(chosen)) for chosen in product(*choices.values())]


def merge_twins(nodes: list[Node]) -> list[Node]:
    """Drop twins that say nothing new: those like an earlier one, and those with no links after the first."""
    while len({node.mention for node in nodes}) < len(nodes):
        seen: dict[tuple, Node] = {}
        stand_in = {}
        for node in nodes:
            first = seen.setdefault((node.mention,), node)
            key = node.mention, frozenset(node.links), node.attributes
            stand_in[node] = seen.setdefault(key, node) if node.links else first
        kept = [node for node in nodes if stand_in[node] is node]
        if len(kept) == len(nodes):
            break
        nodes = kept  # the events that point at merged twins may now be alike too
        for node in nodes:
            node.links = {(stand_in[target], label): score for (target, label), score in node.links.items()}
    return nodes
