"""JSEEGraph's forward and backward pass as CUDA graphs.

At 16 sentences a step a GPU mostly waits for Python to launch kernels, and a graph launches them all at once. Matching
needs the host, so a pass is two graphs with the Hungarian step between them. A graph has fixed shapes, so batches of
like length are padded to the largest among them.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from eventive.modeling.jseegraph.matching import assign

Batch = Mapping[str, Tensor]
Shapes = dict[str, tuple[int, ...]]

# A graph cannot hold an encoder that asks the host for a decision. These do not.
CAPTURABLE_ENCODERS = ("bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta")


def length_class(batch: Batch) -> int:
    """The batch's length, rounded up to one of four steps a doubling."""
    length = batch["input_ids"].shape[1]
    step = 1 << max(length.bit_length() - 3, 2)
    return -(-length // step) * step


def padded(batch: Batch, shapes: Shapes) -> dict[str, Tensor]:
    """The batch with empty windows, words, nodes and edges added, none of which counts in a loss."""
    larger = {name: tensor.new_zeros(shapes[name]) for name, tensor in batch.items()}
    for name, tensor in batch.items():
        larger[name][tuple(map(slice, tensor.shape))] = tensor
    larger["attention_mask"][:, 0] = 1  # a row with nothing to attend to would give NaN
    return larger


class TrainingPass:
    """Forward and backward, from and into tensors that never move.

    Autocast would convert each matrix, and its gradient, with a kernel of its own; here a few kernels convert them all.
    """

    def __init__(self, model: Any, bf16: bool, accumulates: bool) -> None:
        self.model, self.accumulates = model, accumulates
        self.learning = [(weight, weight.requires_grad) for weight in model.parameters()]
        self.weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        linear = {id(w) for part in model.modules() if isinstance(part, nn.Linear) for w in part.parameters()}
        self.halved = [name for name, weight in self.weights.items() if bf16 and id(weight) in linear]
        self.stand_ins = {name: weight.detach() for name, weight in self.weights.items()}
        self.stand_ins.update({name: self.stand_ins[name].bfloat16() for name in self.halved})
        for stand_in in self.stand_ins.values():
            stand_in.requires_grad_()
        self.gradients = {name: torch.zeros_like(weight) for name, weight in self.weights.items()}
        self.share = torch.ones((), device=model.device)

    def __call__(self, inputs: Batch, assign: Callable[[Tensor], Tensor]) -> tuple[Tensor, dict[str, Tensor]]:
        """The loss times `share`, and its terms. The gradients go to `gradients`."""
        if self.halved:
            with torch.no_grad():
                torch._foreach_copy_([self.stand_ins[n] for n in self.halved], [self.weights[n] for n in self.halved])
        output = torch.func.functional_call(self.model, self.stand_ins, kwargs={**inputs, "assign": assign})
        loss = output.loss * self.share
        found = torch.autograd.grad(loss, list(self.stand_ins.values()), materialize_grads=True)
        write: Any = torch._foreach_add_ if self.accumulates else torch._foreach_copy_
        for dtype in {gradient.dtype for gradient in found}:  # only like tensors share a kernel
            pairs = zip(self.gradients.values(), found, strict=True)
            write(*zip(*((kept, new.contiguous()) for kept, new in pairs if new.dtype == dtype), strict=True))
        return loss.detach(), output.losses

    def is_outdated(self) -> bool:
        """Whether weights have been frozen or thawed since."""
        return any(weight.requires_grad != learned for weight, learned in self.learning)

    def begin(self, share: float) -> None:
        """Hand the weights their gradients, which the Trainer takes away after each step."""
        self.share.fill_(share)
        first = next(iter(self.weights))
        if self.weights[first].grad is not self.gradients[first]:
            if self.accumulates:
                torch._foreach_zero_(list(self.gradients.values()))
            for name, weight in self.weights.items():
                weight.grad = self.gradients[name]


@dataclass
class _Capture:
    shapes: Shapes
    inputs: dict[str, Tensor]
    before: torch.cuda.CUDAGraph
    candidates: Tensor
    matched: Tensor
    after: torch.cuda.CUDAGraph
    loss: Tensor
    terms: dict[str, Tensor]


class GraphedPass:
    """Replays a `TrainingPass`. Each length is captured when it is first met, and again if a batch outgrows it.

    Args:
        expected: Batches to come, which spare most of those second captures.
    """

    def __init__(self, training_pass: TrainingPass, expected: Iterable[Batch]) -> None:
        self.training_pass = training_pass
        self.stream, self.pool = torch.cuda.Stream(), torch.cuda.graph_pool_handle()
        self.shapes: dict[int, Shapes] = {}
        self.captures: dict[int, _Capture] = {}
        for batch in expected:
            self._make_room(batch)

    def _make_room(self, batch: Batch) -> Shapes:
        known = self.shapes.setdefault(length_class(batch), {})
        for name, tensor in batch.items():
            known[name] = tuple(map(max, known.get(name, tensor.shape), tensor.shape))
        return known

    def __call__(self, batch: Batch, share: float) -> tuple[Tensor, dict[str, Tensor]]:
        """The loss times `share`, and its terms, of a batch on the host. The weights get their gradients."""
        length, shapes = length_class(batch), self._make_room(batch)
        batch = padded(batch, shapes)
        if length not in self.captures or self.captures[length].shapes != shapes:
            self.captures[length] = self._capture(batch)
        capture = self.captures[length]
        self.training_pass.begin(share)
        for name, tensor in batch.items():
            capture.inputs[name].copy_(tensor, non_blocking=True)
        capture.before.replay()
        capture.matched.copy_(assign(capture.candidates.cpu()), non_blocking=True)
        capture.after.replay()
        # Copies, since all graphs share their memory.
        loss, *terms = torch.stack([capture.loss, *capture.terms.values()])
        return loss, dict(zip(capture.terms, terms, strict=True))

    def _capture(self, batch: Batch) -> _Capture:
        inputs = {name: tensor.to(self.stream.device) for name, tensor in batch.items()}
        before, after = torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
        matched, asked = torch.zeros_like(inputs["node_labels"]), []

        def cut_here(candidates: Tensor) -> Tensor:
            asked.append(candidates)
            before.capture_end()
            after.capture_begin(self.pool, "thread_local")
            return matched

        torch.cuda.synchronize()
        with torch.cuda.stream(self.stream):
            if not self.captures:  # the libraries set themselves up in a first run, which a graph cannot hold
                self.training_pass(inputs, assign)
                torch.cuda.synchronize()
                torch.cuda.empty_cache()
            before.capture_begin(self.pool, "thread_local")
            loss, terms = self.training_pass(inputs, cut_here)
            after.capture_end()
        shapes = {name: tuple(tensor.shape) for name, tensor in batch.items()}
        return _Capture(shapes, inputs, before, asked[0], matched, after, loss, terms)
