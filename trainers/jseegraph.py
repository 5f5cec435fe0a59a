"""Training JSEEGraph."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch

from eventive.documents import Document
from eventive.modeling.jseegraph.encoding import GraphExample, encode_gold, seated
from eventive.modeling.jseegraph.labels import NULL
from eventive.trainers.arguments import EventTrainingArguments, setting
from eventive.trainers.base import EventTrainer

_MOST_QUERIES = 8
# Every further query a word costs time on all words, so the rarest pile-ups of nodes are left to the ceiling.
_UNSEATED_SHARE = 0.005


@dataclass
class JSEEGraphTrainingArguments(EventTrainingArguments):
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "default": {
            "head_learning_rate": 1e-3,
            "layer_decay": 0.9,
            "weight_decay": 0.1,
            "head_weight_decay": 0.01,
            "freeze_embeddings": True,
            "warmup_steps": 0.06,
            "per_device_train_batch_size": 16,
            "tune_thresholds": True,
        },
        "paper": {
            "learning_rate": 4e-6,
            "head_learning_rate": 1e-4,
            "head_weight_decay": 1.2e-6,
            "warmup_steps": 1000,
            "num_train_epochs": 110,
            "tune_thresholds": False,
        },
    }

    compile_backend: str | None = setting('Compile the network for a few fixed shapes, with "cudagraphs" on a GPU.')


class JSEEGraphTrainer(EventTrainer):
    arguments_class = JSEEGraphTrainingArguments
    score_keys: Sequence[str] = ("entity", "relation", "trg_c", "arg_c")
    usual_epochs = (6, 20)
    aimed_steps = 1000
    least_steps = 400

    def fit_model(self, documents: Sequence[Document]) -> list[list[GraphExample]]:
        config, processor = self.model.config, self.processing_class
        self.model.compile_backend = self.args.compile_backend
        if config.events_only:
            self.score_keys = ("trg_c", "arg_c")
        windows = processor.windower(documents)

        def encoded(queries: int) -> list[list[GraphExample]]:
            return [
                list(encode_gold(*pair, processor.labels, queries)) for pair in zip(documents, windows, strict=True)
            ]

        if config.queries_per_word is None:
            needed = queries_needed([example for group in encoded(2 * _MOST_QUERIES) for example in group])
            self.model.reconfigure(queries_per_word=needed)
        groups = encoded(config.queries)
        if not config.trained:
            set_priors(self.model, [example for group in groups for example in group])
        return groups


def queries_needed(examples: Sequence[Any]) -> int:
    """The fewest queries a word, from two, that seat nearly all nodes."""
    spans = [example.nodes[:, :2].tolist() for example in examples]
    allowed = _UNSEATED_SHARE * sum(map(len, spans))
    for queries in range(2, _MOST_QUERIES):
        if sum(len(group) - len(seated(group, queries)) for group in spans) <= allowed:
            return queries
    return _MOST_QUERIES


@torch.no_grad()
def set_priors(model: Any, examples: Sequence[Any]) -> None:
    """Start each output at its frequency in the training data, so that the first steps are not spent learning it."""
    nodes = np.concatenate([example.nodes for example in examples])
    edges = np.concatenate([example.edges for example in examples])
    words = np.array([len(example.window.starts) for example in examples])
    sizes = np.array([len(example.nodes) for example in examples])

    def logit(hits: Any, trials: Any) -> torch.Tensor:
        return torch.as_tensor(np.log((hits + 0.5) / (np.maximum(trials - hits, 0) + 0.5)))

    counts = np.bincount(nodes[:, 2], minlength=len(model.labels.nodes))
    counts[NULL] = words.sum() * model.config.queries - len(nodes)
    model.node_label.bias.copy_(torch.as_tensor(np.log((counts + 0.5) / counts.sum())))
    if model.config.anchors == "membership":
        model.anchors.biaffine.left.bias.copy_(logit((nodes[:, 1] - nodes[:, 0] + 1).sum(), (sizes * words).sum()))
    model.edges.presence.left.bias[0] = logit(len(edges), (sizes * (sizes + 1)).sum())
    model.edges.label.left.bias.copy_(logit(np.bincount(edges[:, 2], minlength=len(model.labels.edges)), len(edges)))
    if model.attributes is not None:
        marked = np.concatenate([example.attributes for example in examples]).sum(0)
        model.attributes.bias.copy_(logit(marked, (edges[:, 0] == 0).sum()))
