"""Documents with triggers and entities to METOR's tensors, and back with arguments."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from eventive.documents import (
    Argument,
    Document,
    DocumentLike,
    Entity,
    Event,
    EventiveError,
    Relation,
    Span,
    as_documents,
)
from eventive.modeling.batching import pad
from eventive.modeling.metor.configuration import MetorConfig
from eventive.modeling.metor.encoding import PairExample, encode_pairs, stand_ins
from eventive.modeling.metor.labels import NONE, RoleLabels
from eventive.modeling.processing import EventProcessor

logger = logging.getLogger(__name__)

NEEDS_ANNOTATIONS = (
    "a METOR model assigns roles to given triggers and entities, and plain text has neither; annotate it, or let a "
    "JSEEGraph model find them: --triggers-from MODEL, or in Python ChainedExtractor(jseegraph, metor)"
)
_MOST_WARNINGS = 20


class PairRoles(NamedTuple):
    """One example's rows of a `MetorOutput`."""

    roles: list[int]
    scores: list[float]
    features: np.ndarray | None = None


class MetorProcessor(EventProcessor):
    config: MetorConfig
    config_class = MetorConfig
    reserved_positions = 4
    _labels: RoleLabels | None = None
    _warned: frozenset[str] = frozenset()

    @property
    def labels(self) -> RoleLabels:
        known = self._labels
        if known is None or known.config is not self.config or known.schema is not self.config.schema:
            known = self._labels = RoleLabels(self.config)
        return known

    def read(self, inputs: Iterable[DocumentLike] | DocumentLike) -> Iterator[Document]:
        """Plain text is refused. A document is not, however empty: another model may have found nothing in it."""

        def annotated(item: DocumentLike) -> DocumentLike:
            if isinstance(item, str) or (isinstance(item, Mapping) and "text" in item and "events" not in item):
                raise EventiveError(NEEDS_ANNOTATIONS)
            return item

        items: Any = [inputs] if isinstance(inputs, str | Document | Mapping) else inputs
        return as_documents(map(annotated, items))

    def encode(
        self, documents: Sequence[Document], labels: bool = False, keep: Sequence[str] = ()
    ) -> list[list[PairExample]]:
        if set(keep) - {"entities", "triggers"}:
            raise EventiveError(f'a METOR model keeps "entities" and "triggers", and cannot keep {list(keep)}')
        if not self.config.schema.roles:
            raise EventiveError("the schema has no roles, so a METOR model has nothing to assign")
        eventful = [document for document in documents if document.events]
        if not labels:
            self._warn_of_new_types(eventful)
        windows = iter(self.windower(eventful))
        return [list(encode_pairs(d, next(windows), self.labels, labels)) if d.events else [] for d in documents]

    def _warn_of_new_types(self, documents: Sequence[Document]) -> None:
        config = self.config
        trained = config.role_counts or self.labels.entity_index
        entities = {config.entity_label(entity) for document in documents for entity in document.entities}
        events = {event.type for document in documents for event in document.events}
        notes = [
            f"event type {name!r:.60}, whose events get no arguments" for name in events - {*self.labels.event_types}
        ]
        notes += [f"entity type {name!r:.60}, whose roles are less sure" for name in entities - {*trained}]
        for note in sorted({*notes} - self._warned)[: _MOST_WARNINGS - len(self._warned)]:
            logger.warning("The model was not trained on the %s.", note)
            self._warned |= {note}

    def placeholder(self) -> list[PairExample]:
        event_type = next(name for name, roles in self.config.schema.event_roles.items() if roles)
        entity, event = Entity("T1", "", 0, 1), Event("E1", event_type, Span(2, 3))
        document = Document("a b", entities=(entity,), events=(event,))
        return list(encode_pairs(document, self.windower([document])[0], self.labels, False))

    def collate(self, examples: Sequence[Any]) -> dict[str, Tensor]:
        """
        Returns:
            `input_ids`, `attention_mask`, `marker_ids` and `tag_ids`, `[batch, subwords]`; each pair's row in those,
            `pair_rows`, and its `event_types`, `entity_types` and for training `role_labels`, `[pairs]`; and the
            half-open ranges of its trigger and candidate, `pair_spans` `[pairs, 2, 2]`.
        """
        pairs = np.concatenate([example.pairs for example in examples])
        arrays = {
            "pair_rows": np.repeat(np.arange(len(examples)), [len(example.pairs) for example in examples]),
            "pair_spans": pairs[:, :4].reshape(-1, 2, 2),
            "event_types": pairs[:, 4],
            "entity_types": pairs[:, 5],
        }
        if examples[0].gold is not None:
            arrays["role_labels"] = self.labels.rarest(np.concatenate([example.gold for example in examples]))
        return {
            "input_ids": pad([example.inputs[:, 0] for example in examples], self.tokenizer.pad_token_id or 0),
            "attention_mask": pad([np.ones(len(example.inputs), np.int64) for example in examples]),
            "marker_ids": pad([example.inputs[:, 1] for example in examples]),
            "tag_ids": pad([example.inputs[:, 2] for example in examples]),
            **{name: torch.from_numpy(np.ascontiguousarray(array)) for name, array in arrays.items()},
        }

    def unbatch(self, examples: Sequence[PairExample], output: Any) -> list[PairRoles]:
        roles, scores = output.roles.tolist(), output.scores.tolist()
        features = output.features.float().cpu().numpy() if examples[0].keeps_features else None
        ends = np.cumsum([len(example.pairs) for example in examples]).tolist()
        rows = map(slice, [0, *ends], ends)
        return [PairRoles(roles[own], scores[own], None if features is None else features[own]) for own in rows]

    def gold_predictions(self, examples: Sequence[Any]) -> list[PairRoles]:
        return [PairRoles(self.labels.rarest(example.gold).tolist(), [1.0] * len(example.gold)) for example in examples]

    def assemble(
        self,
        document: Document,
        examples: Sequence[PairExample],
        predictions: Sequence[PairRoles],
        thresholds: Mapping[str, float],
        keep: Sequence[str] = (),
    ) -> Document:
        """Everything but the arguments is kept, and twin events become one."""
        arguments = defaultdict(list)
        for example, found in zip(examples, predictions, strict=True):
            for (event, target), role, score in zip(example.nodes, found.roles, found.scores, strict=True):
                if role != NONE and score >= thresholds["argument"]:
                    quoted = document.text[slice(*target.offsets)]
                    arguments[event.id].append(Argument(self.labels.roles[role], target.id, quoted, round(score, 4)))
        merged = _without_twins(document)
        return replace(merged, events=tuple(replace(e, arguments=tuple(arguments[e.id])) for e in merged.events))


def _without_twins(document: Document) -> Document:
    """The first of each set of twins, with the attributes, the relations and the best score of all."""
    stand_in = stand_ins(document)
    renamed = {event.id: stand_in[event.id].id for event in document.events}
    events: dict[str, Event] = {}
    for twin in document.events:
        first = events.get(renamed[twin.id], twin)
        scores = [score for score in (first.score, twin.score) if score is not None]
        attributes = {**twin.attributes, **first.attributes}
        events[first.id] = replace(first, attributes=attributes, score=max(scores, default=None))
    relations: dict[tuple, Relation] = {}
    for relation in document.relations:
        source, target = (renamed.get(name, name) for name in (relation.source, relation.target))
        if source != target or relation.source == relation.target:
            moved = replace(relation, source=source, target=target)
            relations.setdefault((relation.type, source, target, relation.id), moved)
    return replace(document, events=tuple(events.values()), relations=tuple(relations.values()))
