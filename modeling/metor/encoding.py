"""A document's triggers and candidates as pairs, grouped by the encoder input that they share."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eventive.documents import Document, Entity, Event, Offsets
from eventive.modeling.metor.labels import NONE, RoleLabels
from eventive.modeling.processing import Example
from eventive.modeling.windows import Window


@dataclass(slots=True)
class PairExample(Example):
    """One encoder pass.

    Attributes:
        inputs: Each position's subword, marker and mention tag, `[subwords, 3]`.
        pairs: The trigger's range, the candidate's range, the event type and the entity type, `[pairs, 6]`.
        nodes: Each pair's event and candidate.
        gold: Every role that each pair has, `[pairs, roles]`.
        keeps_features: Whether its prediction is to hold the pairs' features.
    """

    inputs: np.ndarray
    pairs: np.ndarray
    nodes: Sequence[tuple[Event, Entity | Event]]
    gold: np.ndarray | None = None
    keeps_features: bool = False

    def __len__(self) -> int:
        return max(len(self.inputs), len(self.pairs))


class _Pair(NamedTuple):
    event: Event
    candidate: Entity | Event
    row: tuple[int, ...]


def stand_ins(document: Document) -> dict[str, Entity | Event]:
    """For each id, the first node with the same span and type. The model cannot tell those apart."""
    first: dict[tuple, Entity | Event] = {}
    return {
        name: first.setdefault((node.offsets, node.type, isinstance(node, Event) or node.subtype), node)
        for name, node in document.nodes().items()
    }


def encode_pairs(
    document: Document, windows: Sequence[Window], labels: RoleLabels, with_gold: bool
) -> Iterator[PairExample]:
    """An event meets the candidates of the window that owns its trigger, if the schema has a role for them."""
    config, stand_in = labels.config, stand_ins(document)
    nodes = sorted((node for name, node in stand_in.items() if name == node.id), key=lambda node: node.offsets)
    starts = [node.offsets[0] for node in nodes]
    has_role = labels.allowed[..., NONE + 1 :].sum(-1) > 0
    roles = defaultdict(list)
    for event in document.events if with_gold else ():
        for argument in event.arguments:
            roles[stand_in[event.id].id, stand_in[argument.target].id].append(
                labels.role_index.get(argument.role, NONE)
            )

    for window in windows:
        low, high = min(window.starts[0], window.core[0]), max(window.ends[-1], window.core[1])
        near = [(node, _subwords(window, node)) for node in nodes[bisect_left(starts, low) : bisect_left(starts, high)]]
        candidates = [(node, span, kind) for node, span in near if (kind := labels.of_candidate(node)) is not None]
        inputs = np.zeros((len(window.input_ids), 3), np.int64)
        inputs[:, 0] = window.input_ids
        for _, (start, end), kind in sorted(candidates, key=lambda found: found[1][0] - found[1][1]):
            inputs[start:end, 2] = kind  # the innermost comes last
        passes = defaultdict(list)
        for node, trigger in near:
            event_type = labels.event_index.get(node.type)
            if not isinstance(node, Event) or event_type is None or not window.owns(node.offsets[0]):
                continue
            for candidate, span, kind in candidates:
                if candidate is not node and has_role[event_type, kind]:
                    row = (*trigger, *span, event_type, kind)
                    marked = (trigger, event_type) if config.markers == "trigger" else None
                    own_input = config.markers == "pair" or config.reads_words
                    passes[row[:5] if own_input else marked].append(_Pair(node, candidate, row))
        for pairs in passes.values():
            rows = np.array([pair.row for pair in pairs])
            gold = _gold(pairs, rows, roles, labels) if with_gold else None
            yield PairExample(window, *_marked(inputs, rows, labels), [pair[:2] for pair in pairs], gold)


def _subwords(window: Window, node: Entity | Event) -> Offsets:
    """The node's range of subwords. One that runs past the window, as over a wrong sentence end, is read in part."""
    start, end = node.offsets
    first = min(bisect_left(window.ends, start + 1), len(window.ends) - 1)
    last = max(bisect_left(window.starts, end) - 1, first)
    return int(window.word_pieces[first, 0]), int(window.word_pieces[last, 1])


def _marked(inputs: np.ndarray, rows: np.ndarray, labels: RoleLabels) -> tuple[np.ndarray, np.ndarray]:
    """The inputs with this pass's markers, and the pairs with their ranges moved to match."""
    if labels.config.markers == "none":
        return inputs, rows
    trigger_start, trigger_end, start, end, event_type, _ = rows[0].tolist()
    spans = [(trigger_start, trigger_end, labels.opening_marker(event_type))]
    if labels.config.markers == "pair":
        spans.append((start, end, labels.opening_marker(None)))
    # At one place, what closes comes before what opens, and an inner span's marker is nearer to its text.
    marks = [(start, 1, -end, -marker, marker) for start, end, marker in spans]
    marks += [(end, 0, -start, marker, marker + 1) for start, end, marker in spans]
    places, *_, markers = np.array(sorted(marks)).T
    inserted = np.zeros((len(places), 3), np.int64)
    inserted[:, 1] = markers
    rows = rows.copy()
    rows[:, 0:4:2] += places.searchsorted(rows[:, 0:4:2], "right")
    rows[:, 1:4:2] += places.searchsorted(rows[:, 1:4:2], "left")
    return np.insert(inputs, places, inserted, axis=0), rows


def _gold(
    pairs: Sequence[_Pair], rows: np.ndarray, roles: dict[tuple[str, str], list[int]], labels: RoleLabels
) -> np.ndarray:
    gold = np.zeros((len(pairs), len(labels.roles)), dtype=bool)
    for row, pair in zip(gold, pairs, strict=True):
        row[roles.get((pair.event.id, pair.candidate.id), [])] = True
    gold &= labels.allowed[rows[:, 4], rows[:, 5]]
    gold[:, NONE] = ~gold[:, NONE + 1 :].any(1)
    return gold
