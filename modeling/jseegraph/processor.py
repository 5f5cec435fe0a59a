"""Documents to JSEEGraph's tensors and back."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from eventive.documents import Document, EventiveError
from eventive.modeling.batching import pad
from eventive.modeling.jseegraph.assembly import Assembler, WindowGraph
from eventive.modeling.jseegraph.configuration import JSEEGraphConfig
from eventive.modeling.jseegraph.encoding import GraphExample, encode_given, encode_gold
from eventive.modeling.jseegraph.labels import GraphLabels
from eventive.modeling.jseegraph.twins import infer_single_roles
from eventive.modeling.processing import EventProcessor


class JSEEGraphProcessor(EventProcessor):
    config: JSEEGraphConfig
    config_class = JSEEGraphConfig
    _labels: tuple[Any, GraphLabels] | None = None

    @property
    def labels(self) -> GraphLabels:
        settings = self.config.schema, self.config.single_roles  # training may replace either
        if self._labels is None or self._labels[0] != settings:
            self._labels = settings, GraphLabels(self.config)
        return self._labels[1]

    def fit(self, documents: Sequence[Document]) -> None:
        super().fit(documents)
        if self.config.single_roles is None:
            self.config.single_roles = infer_single_roles(documents)

    def encode(
        self, documents: Sequence[Document], labels: bool = False, keep: Sequence[str] = ()
    ) -> list[list[GraphExample]]:
        if set(keep) - {"entities"}:
            raise EventiveError(f'a JSEEGraph model can keep only "entities", not {list(keep)}')
        pairs = zip(documents, self.windower(documents), strict=True)
        if labels:
            return [list(encode_gold(*pair, self.labels, self.config.queries)) for pair in pairs]
        if keep:
            return [list(encode_given(*pair, self.labels)) for pair in pairs]
        return [[GraphExample(window) for window in windows] for _, windows in pairs]

    def collate(self, examples: Sequence[Any]) -> dict[str, Tensor]:
        """
        Returns:
            `word_pieces` `[batch, words, 2]` and `word_shapes` `[batch, words]`; for known nodes `node_spans`
            `[batch, nodes, 2]` and `node_labels` `[batch, nodes]`; for training `node_twins` `[batch, nodes]`,
            `attribute_labels` `[batch, nodes, values]` and `edge_labels`, rows of window, source, target and label.
        """
        batch = super().collate(examples)
        batch["word_pieces"] = pad([example.window.word_pieces for example in examples])
        batch["word_shapes"] = pad([example.window.word_shapes for example in examples])
        if examples[0].nodes is not None:
            nodes = pad([example.nodes for example in examples])
            batch.update(node_spans=nodes[..., :2], node_labels=nodes[..., 2])
        if examples[0].edges is not None:
            rows = np.repeat(np.arange(len(examples)), [len(example.edges) for example in examples])
            edges = np.column_stack([rows, np.concatenate([example.edges for example in examples])])
            attributes = pad([example.attributes for example in examples])
            batch.update(node_twins=nodes[..., 3], attribute_labels=attributes, edge_labels=torch.from_numpy(edges))
        return batch

    def unbatch(self, examples: Sequence[GraphExample], output: Any) -> list[WindowGraph]:
        def by_window(rows: Tensor, scores: Tensor) -> list[tuple[list, list]]:
            indices, values = rows.cpu().numpy(), scores.tolist()
            cuts, rest = indices[:, 0].searchsorted(range(len(examples) + 1)).tolist(), indices[:, 1:].tolist()
            return [
                (rest[cuts[row] : cuts[row + 1]], values[cuts[row] : cuts[row + 1]]) for row in range(len(examples))
            ]

        nodes, edges = by_window(output.nodes, output.node_scores), by_window(output.edges, output.edge_scores)
        return [WindowGraph(*left, *right) for left, right in zip(nodes, edges, strict=True)]

    def gold_predictions(self, examples: Sequence[Any]) -> list[WindowGraph]:
        graphs = []
        for example in examples:
            edges = example.edges.tolist()
            types = {target - 1: label for source, target, label in edges if source == 0}
            nodes = [[place, *row[:3], types.get(place, 0)] for place, row in enumerate(example.nodes.tolist())]
            links = [[source - 1, target - 1, label] for source, target, label in edges if source]
            scores = [[1.0, *values] for values in example.attributes.tolist()]
            graphs.append(WindowGraph(nodes, scores, links, [[1.0, 1.0]] * len(links)))
        return graphs

    def assemble(
        self,
        document: Document,
        examples: Sequence[GraphExample],
        predictions: Sequence[WindowGraph],
        thresholds: Mapping[str, float],
        keep: Sequence[str] = (),
    ) -> Document:
        assembler = Assembler(document, self.labels, thresholds, bool(keep))
        for example, graph in zip(examples, predictions, strict=True):
            assembler.add(example, graph)
        return assembler.finish()
