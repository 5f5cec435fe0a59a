"""The JSEEGraph network (You et al., 2023, section 4)."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from eventive.modeling.base import EventModel
from eventive.modeling.jseegraph import losses, matching
from eventive.modeling.jseegraph.calibration import calibrated
from eventive.modeling.jseegraph.configuration import JSEEGraphConfig
from eventive.modeling.jseegraph.decoding import JSEEGraphOutput, read_edges, read_queries
from eventive.modeling.jseegraph.heads import Anchors, Edges, Queries
from eventive.modeling.jseegraph.labels import NULL, TRIGGER, GraphLabels
from eventive.modeling.kernels import Dropout, Linear
from eventive.modeling.layers import LayerMix, SubwordAttention, Transformer, gather_rows
from eventive.modeling.losses import batch_means
from eventive.modeling.windows import WORD_SHAPES

# Edges are scored for this many node pairs at a time, which bounds memory when a low threshold lets every query in.
_CPU_PAIRS, _GPU_PAIRS = 2**16, 2**19


class JSEEGraphModel(EventModel):
    """Parses windows of text into graphs of entities, relations and events."""

    config: JSEEGraphConfig
    config_class = JSEEGraphConfig
    stages = ("score_queries", "score_edges")

    def build_heads(self) -> None:
        config: Any = self.config  # the preset has filled every None by now
        width = config.encoder_config.hidden_size
        self.labels = GraphLabels(config)

        def transformer(layers: int) -> Transformer:
            sizes = (layers, width, config.attention_heads, config.feed_forward_size)
            return Transformer(*sizes, config.transformer_dropout, config.attention_dropout, config.relative_positions)

        self.layer_mix = LayerMix(config.encoder_config.num_hidden_layers, width, config.layer_dropout)
        self.subword_attention = SubwordAttention(width)
        self.word_shapes = nn.Embedding(4 * WORD_SHAPES, width) if config.word_shapes else None
        self.word_transformer = transformer(config.word_layers)
        self.queries = Queries(width, config.queries)
        self.query_transformer = transformer(config.query_layers)
        self.label_dropout = Dropout(config.label_dropout)
        self.node_label = Linear(width, len(self.labels.nodes))
        self.anchors = Anchors(config, width)
        self.edges = Edges(config, width, len(self.labels.edges))
        self.attributes = Linear(width, len(self.labels.attributes)) if self.labels.attributes else None

    def labelled_rows(self) -> dict[str, Sequence[Hashable]]:
        modules: dict[str, Sequence[Hashable]] = {
            "queries.": range(len(self.queries.bias)),
            "node_label.": self.labels.nodes,
            "attributes.": self.labels.attributes,
            **dict.fromkeys(("edges.label.", "edges.pairs.label.", "edges.pairs.root_label."), self.labels.edges),
        }
        return {name: rows for name in self.state_dict() for start, rows in modules.items() if name.startswith(start)}

    def score_queries(
        self, input_ids: Tensor, attention_mask: Tensor, word_pieces: Tensor, word_shapes: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
        """Sections 4.1 and 4.2.

        Args:
            word_pieces: Each word's range of subwords, `[batch, words, 2]`; empty for padding.
            word_shapes: `[batch, words]`.
        Returns:
            Word states `[batch, words, width]`, query states `[batch, queries, width]`, label logits
            `[batch, queries, node labels]`, and the scores of first and last words, `[batch, queries, words]` each.
        """
        layers = self.encoder(input_ids, attention_mask=attention_mask, output_hidden_states=True).hidden_states
        words = self.subword_attention(self.layer_mix(layers[1:]), word_pieces)
        starts, ends = word_pieces[..., 0], word_pieces[..., 1]
        if self.word_shapes is not None:
            # One subword may cover several Han characters, which would otherwise be identical words.
            shared = (starts[:, 1:] < ends[:, :-1]) & (ends[:, 1:] > 0)
            sharing = nn.functional.pad(shared.long(), (1, 0)) + 2 * nn.functional.pad(shared.long(), (0, 1))
            # Scaled up, since an embedding starts far smaller than a normalised word.
            words = words + 10 * self.word_shapes(4 * word_shapes + sharing).to(words.dtype)
        real, positions = ends > 0, torch.arange(words.shape[1], device=words.device)
        words = self.word_transformer(words, real, positions)
        query_words = positions[:, None].expand(-1, self.config.queries).flatten()
        queries = self.query_transformer(self.queries(words), real[:, query_words], query_words)
        label_logits = self.node_label(self.label_dropout(queries)).float()
        return words, queries, label_logits, *self.anchors(queries, words, real, query_words)

    def score_edges(
        self, words: Tensor, queries: Tensor, label_logits: Tensor, node_queries: Tensor, node_spans: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Section 4.3, for the nodes `node_queries`, `[batch, nodes]`, on `node_spans`, `[batch, nodes, 2]`.

        Returns:
            Logits of edge presence and labels, `[batch, 1 + nodes, 1 + nodes, ...]` with the root first, and of
            attribute values, `[batch, nodes, values]`.
        """
        nodes = gather_rows(queries, node_queries)
        on_words = label_logits.detach().softmax(-1).unflatten(1, (-1, self.config.queries)).sum(2)
        density = torch.stack([on_words[..., TRIGGER], on_words[..., TRIGGER + 1 :].sum(-1)], -1)
        attributes = nodes[..., :0] if self.attributes is None else self.attributes(nodes)
        presence, labels = self.edges(nodes, words, node_spans, density)
        return presence, labels, attributes.float()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        word_pieces: Tensor,
        word_shapes: Tensor,
        node_spans: Tensor | None = None,
        node_labels: Tensor | None = None,
        node_twins: Tensor | None = None,
        attribute_labels: Tensor | None = None,
        edge_labels: Tensor | None = None,
        assign: Callable[[Tensor], Tensor] = matching.assign,
    ) -> JSEEGraphOutput:
        """The losses if `edge_labels` are given, else `predict`. The processor's `collate` gives the shapes.

        `assign` is the only part of the losses that needs the host.
        """
        if edge_labels is None:
            return self.predict(input_ids, attention_mask, word_pieces, word_shapes, node_spans, node_labels)
        assert node_spans is not None and node_labels is not None
        assert node_twins is not None and attribute_labels is not None
        config: Any = self.config
        words, queries, label_logits, *ends = self.score_queries(input_ids, attention_mask, word_pieces, word_shapes)
        real = word_pieces[..., 1] > 0
        candidates, anchors, decisions = _candidates(config, label_logits, ends, real, node_spans, node_labels)
        matched = assign(candidates)
        presence, labels, attributes = self.score_edges(words, queries, label_logits, matched, node_spans)

        edges = torch.zeros_like(labels, dtype=torch.bool)
        edges[tuple(edge_labels.T)] = edge_labels[:, 2] > 0  # only padding points at the root
        real_queries = real.repeat_interleave(config.queries, 1)
        sums = {
            "label": losses.node_label_loss(label_logits, real_queries, matched, node_labels, config.focal_gamma),
            "anchor": losses.anchor_loss(anchors, matched, node_labels, decisions),
            "edge_presence": losses.edge_presence_loss(presence, edges, node_labels, node_twins),
            "edge_label": losses.edge_label_loss(labels, edges),
        }
        if self.attributes is not None:
            sums["attribute"] = losses.attribute_loss(attributes, attribute_labels, node_labels == TRIGGER)
        if config.loss_per_node:
            # One for each window as well, so that a batch with hardly a node is not blown up.
            count = (node_labels != NULL).sum() + real.any(1).sum()
            sums = {name: (total, count) for name, (total, _) in sums.items()}
        terms = batch_means(sums, across_processes=self.training)
        loss = torch.stack(list(terms.values())).mean()
        return JSEEGraphOutput(loss=loss, losses={name: term.detach() for name, term in terms.items()})

    @torch.no_grad()
    def predict(self, *inputs: Any, **options: Any) -> JSEEGraphOutput:
        """The candidate graphs. The arguments are those of `start_predicting`."""
        return self.start_predicting(*inputs, **options)()

    def start_predicting(  # type: ignore[override]
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        word_pieces: Tensor,
        word_shapes: Tensor,
        node_spans: Tensor | None = None,
        node_labels: Tensor | None = None,
        floor: float = 0.05,
    ) -> Callable[[], JSEEGraphOutput]:
        """Score the queries. The returned function gives the nodes and edges that may score `floor` or more.

        Given `node_spans` and `node_labels` are the only entities, and come first among their window's nodes.
        """
        scored = self.score_queries(input_ids, attention_mask, word_pieces, word_shapes)
        return partial(self._decode, scored, word_pieces[..., 1] > 0, node_spans, node_labels, floor)

    def _decode(
        self,
        scored: Sequence[Tensor],
        real: Tensor,
        node_spans: Tensor | None,
        node_labels: Tensor | None,
        floor: float,
    ) -> JSEEGraphOutput:
        words, queries, label_logits, *ends = scored
        labels, spans, scores = read_queries(label_logits, ends[0], ends[1], real, self.labels)
        if self.config.calibration:
            scores = calibrated(labels, spans, scores, self.config.calibration)
        wanted = scores >= floor
        if not self.labels.event_types:
            wanted &= labels != TRIGGER
        rank = torch.arange(wanted.shape[1], device=wanted.device).repeat(len(wanted), 1)
        if node_spans is not None and node_labels is not None:
            matched = matching.assign(_candidates(self.config, label_logits, ends, real, node_spans, node_labels)[0])
            row, place = (node_labels != NULL).nonzero().T
            given = row, matched[row, place]
            wanted &= labels == TRIGGER
            wanted[given], scores[given], rank[given] = True, 1.0, place - node_labels.shape[1]
            labels[given], spans[given] = node_labels[row, place], node_spans[row, place]

        count = max(int(wanted.sum(1).max()), 1)
        chosen = torch.where(wanted, rank, wanted.shape[1]).argsort(dim=1, stable=True)[:, :count]  # [batch, nodes]
        labels, spans, scores = (
            (labels * wanted).gather(1, chosen),
            gather_rows(spans, chosen),
            scores.gather(1, chosen),
        )
        parts = []
        step = max(1, (_CPU_PAIRS if real.is_cpu else _GPU_PAIRS) // count**2)
        for start in range(0, len(chosen), step):
            rows = slice(start, start + step)
            presence, edge_logits, attributes = self.score_edges(
                words[rows], queries[rows], label_logits[rows], chosen[rows], spans[rows]
            )
            types, type_scores, edges, edge_scores = read_edges(presence, edge_logits, labels[rows], self.labels, floor)
            edges[:, 0] += start
            node_scores = torch.cat([(scores[rows] * type_scores)[..., None], attributes.sigmoid()], -1)
            parts.append((types, node_scores, edges, edge_scores))
        types, node_scores, edges, edge_scores = (torch.cat(part) for part in zip(*parts, strict=True))
        found = labels != NULL
        nodes = torch.cat([found.nonzero(), spans[found], labels[found, None], types[found, None]], -1)
        return JSEEGraphOutput(nodes=nodes, node_scores=node_scores[found], edges=edges, edge_scores=edge_scores)


def _candidates(
    config: Any, label_logits: Tensor, ends: Sequence[Tensor], real: Tensor, spans: Tensor, labels: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """What `assign` takes, every query's log-probability of every span, and the decisions behind a span, `[batch]`."""
    anchors = matching.span_log_probabilities(ends[0], ends[1], spans)
    decisions = real.sum(1) if config.anchors == "membership" else torch.full_like(labels[:, 0], 2)
    mean_anchors = anchors.detach() / decisions[:, None, None]
    scores = matching.matching_scores(label_logits, mean_anchors, spans, labels, config.queries, config.matching_prior)
    return matching.candidates(scores, spans, labels), anchors, decisions
