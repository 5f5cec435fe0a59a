"""Training JSEEGraph."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor
from transformers.trainer_utils import TrainOutput

from eventive.documents import Document, EventiveError
from eventive.documents.settings import require_range
from eventive.modeling.jseegraph.encoding import GraphExample, encode_gold, seated
from eventive.modeling.jseegraph.labels import NULL
from eventive.modeling.jseegraph.model import JSEEGraphModel
from eventive.trainers.arguments import EventTrainingArguments, setting
from eventive.trainers.base import EventTrainer
from eventive.trainers.calibration import fit_calibration
from eventive.trainers.cuda_graphs import CAPTURABLE_ENCODERS, GraphedPass, TrainingPass
from eventive.trainers.regularization import WeightAveraging, hide_subwords

_MOST_QUERIES = 8
# Every further query a word costs time on all words, so the rarest pile-ups of nodes are left to the ceiling.
_UNSEATED_SHARE = 0.005
# The shapes of CUDA graphs are planned from this many of the first batches.
_PLANNED_BATCHES = 1000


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
            "subword_dropout": 0.1,
            "average_weights": True,
        },
        "paper": {
            "learning_rate": 4e-6,
            "head_learning_rate": 1e-4,
            "head_weight_decay": 1.2e-6,
            "warmup_steps": 1000,
            "num_train_epochs": 110,
            "tune_thresholds": False,
            "subword_dropout": 0.0,
            "average_weights": False,
        },
    }

    subword_dropout: float | None = setting("The share of subwords that training replaces with the mask token.")
    average_weights: bool | None = setting("End on a moving average of the weights.")
    compile_backend: str | None = setting('"cudagraphs" replays each step on a GPU as CUDA graphs.')

    def __post_init__(self) -> None:
        if self.compile_backend not in ("cudagraphs", None):
            raise EventiveError(f'compile_backend must be "cudagraphs" or left out, not {self.compile_backend!r}')
        super().__post_init__()
        require_range(self, ["subword_dropout"], 0, 1)


class JSEEGraphTrainer(EventTrainer):
    arguments_class = JSEEGraphTrainingArguments
    score_keys: Sequence[str] = ("entity", "relation", "trg_c", "arg_c")
    usual_epochs = (6, 20)
    aimed_steps = 1000
    least_steps = 400
    _graphs: GraphedPass | None = None

    def fit_model(self, documents: Sequence[Document]) -> list[list[GraphExample]]:
        config, processor = self.model.config, self.processing_class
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

    def calibrate(self, documents: Sequence[Document]) -> None:
        config = self.model.config
        if config.joint_scores:
            with self.accelerator.autocast():
                weights = fit_calibration(self.model, self.processing_class, documents)
            config.calibration = {**(config.calibration or {}), **weights} or None

    def _can_replay(self) -> bool:
        """Whether a step is known to launch the same kernels every time, and to need nothing else."""
        args, model = self.args, self.model
        return (
            args.device.type == "cuda"
            and self.model_wrapped is model  # not distributed, sharded or compiled
            and type(model) is JSEEGraphModel
            and type(self).compute_loss is EventTrainer.compute_loss
            and model.config.encoder_config.model_type in CAPTURABLE_ENCODERS
            and args.optim.startswith("adamw")
            and not (args.fp16 or args.gradient_checkpointing or args.torch_compile)
        )

    def _start_graphs(self) -> GraphedPass:
        args, sampler = self.args, self.sampler
        assert sampler is not None
        coming = (indices for epoch in count() for indices in sampler.batches(epoch))
        planned = islice(coming, min(self.state.max_steps * args.gradient_accumulation_steps, _PLANNED_BATCHES))
        return GraphedPass(
            TrainingPass(self.model, args.bf16, accumulates=args.gradient_accumulation_steps > 1),
            (self.data_collator([self.train_dataset[index] for index in indices]) for indices in planned),
        )

    def training_step(self, model: Any, inputs: dict[str, Any], num_items_in_batch: Any = None) -> Tensor:
        tokenizer, rate = self.processing_class.tokenizer, self.args.subword_dropout
        if rate and tokenizer.mask_token_id is not None:
            hidden = hide_subwords(inputs["input_ids"], rate, tokenizer.mask_token_id, tokenizer.all_special_ids)
            inputs = {**inputs, "input_ids": hidden}
        if self.args.compile_backend and not self._can_replay():
            self.note("Training without CUDA graphs, which need one GPU, AdamW and an encoder like BERT or RoBERTa.")
            self.args.compile_backend = None
        if not self.args.compile_backend:
            return super().training_step(model, inputs, num_items_in_batch)
        if not model.training or self._graphs is None:
            model.train()
        if self._graphs is None or self._graphs.training_pass.is_outdated():
            self._graphs = self._start_graphs()
        loss, terms = self._graphs(inputs, 1 / self.current_gradient_accumulation_steps)
        model.count_training_pass()
        self.record_losses(terms)
        return loss

    def train(  # type: ignore[override]
        self, resume_from_checkpoint: str | bool | None = None, **options: Any
    ) -> TrainOutput:
        averaging = WeightAveraging()
        if self.args.average_weights:
            self.add_callback(averaging)
        try:
            return super().train(resume_from_checkpoint, **options)
        finally:
            self.pop_callback(averaging)
            self._graphs = None  # they hold gigabytes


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
