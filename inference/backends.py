"""Running a model's `predict` on a batch."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from typing import Any, Literal

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput

from eventive.modeling.base import EventModel
from eventive.modeling.hardware import gains_from_bf16
from eventive.modeling.kernels import FixedWeight

Precision = Literal["auto", "fp32", "bf16"]
# A smaller network spends its time outside matrix products, so bfloat16 would only cost it digits.
_LEAST_WEIGHTS_FOR_BF16 = 2_000_000


class TorchBackend:
    """Runs the model, or a bfloat16 copy of it where that is faster. The model itself keeps its weights exact."""

    def __init__(self, model: EventModel, precision: Precision = "auto") -> None:
        self.model = model
        self.precision = precision
        self._network = model
        self._parts: list[nn.Module] = []
        self._weights: list[nn.Parameter] = []
        self._weights_seen: list[tuple[int, int]] = []
        # glibc keeps freed memory in proportion to the largest block, up to 32 MB, that it has taken back. Without this
        # one it returns every batch's memory to the system, and faulting that in again takes a quarter of the time.
        torch.empty(31 * 2**20, dtype=torch.uint8)

    @property
    def batch_positions(self) -> int:
        """Padded subwords a batch: on a CPU few enough to stay in cache, on a GPU enough to fill it."""
        return 1024 if self.model.device.type == "cpu" else 16384

    def refresh(self) -> None:
        """Catch up with training, loading or moving that has changed the model since the last call."""
        parts = list(self.model.children())
        if parts != self._parts:  # walking all modules would take a tenth of a short call
            self._parts, self._weights = parts, list(self.model.parameters())
        weights = self._weights
        state = [(weight.data_ptr(), 0 if weight.is_inference() else weight._version) for weight in weights]
        state.append((self.model.training_passes, 0))  # fused optimisers do not count their writes
        if state == self._weights_seen:
            return
        self._weights_seen, self._network = state, self.model
        large = sum(weight.numel() for weight in weights) >= _LEAST_WEIGHTS_FOR_BF16
        native = gains_from_bf16(self.model.device)
        wanted = self.precision == "bf16" or (self.precision == "auto" and large and native)
        if self.model.dtype == torch.float32 and wanted:
            kind = FixedWeight if native and self.model.device.type == "cpu" else nn.Parameter
            halved: dict[int, Any] = {id(w): kind(w.detach().bfloat16(), requires_grad=False) for w in weights}
            self._network = deepcopy(self.model, {**halved, id(self.model.config): self.model.config}).eval()

    def start(self, batch: Mapping[str, Tensor], floor: float) -> Callable[[], ModelOutput]:
        """Set a GPU to work. The returned function waits for it and gives the output."""
        network, device = self._network, self._network.device
        inputs = {name: tensor.to(device, non_blocking=True) for name, tensor in batch.items()}
        finish = _infer(network, partial(network.start_predicting, **inputs, floor=floor))
        return partial(_infer, network, finish)


def _infer(network: EventModel, work: Callable[[], Any]) -> Any:
    training = network.training
    if training:
        network.eval()
    try:
        with torch.inference_mode():
            return work()
    finally:
        if training:
            network.train()
