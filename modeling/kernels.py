"""Stand-ins for a few of torch's operations. They compute the same, much faster on a CPU; elsewhere they are torch's.

In bfloat16 a CPU compiles and caches a kernel for each new shape of a matrix product, which takes longer than the
product itself. So large products are padded to a few shapes, and small ones run in float32.
"""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

# Finite, so that a row with nothing to attend to gives no NaN; and in range for float16.
MASKED = -1e4
ATTENTION = "eventive"
# Up to this length, and with no gradient, two plain products beat the fused attention.
_LONGEST_UNFUSED = 64


def _cpu_bf16(tensor: Tensor) -> bool:
    return tensor.is_cpu and (tensor.dtype == torch.bfloat16 or torch.is_autocast_enabled("cpu"))


def _row_step(rows: int, weights: int) -> int:
    """The power of two that rows are padded to a multiple of. The smaller the layer, the less a spare row costs.

    The steps keep all shapes of a training run within the 1,024 kernels that are cached, at 0.7 MB each.
    """
    bits = rows.bit_length()
    return 1 << max(4 if rows <= 64 else 5, bits - 5, min(bits, 23 - weights.bit_length()))


class FixedWeight(nn.Parameter):
    """A bfloat16 weight on a CPU that never changes, so that it is laid out for oneDNN once, not in every product."""

    @cached_property
    def packed(self) -> Tensor:
        return torch.ops.mkldnn._reorder_linear_weight(self.flatten(0, -2))

    def __getstate__(self) -> dict[str, Any]:
        return {}  # oneDNN's layout cannot be pickled


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    if isinstance(weight, FixedWeight) and inputs.dtype == weight.dtype:
        return torch.ops.mkldnn._linear_pointwise(inputs, weight.packed, bias, "none", [], "")
    return nn.functional.linear(inputs, weight.flatten(0, -2), bias)


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """As torch's, but `weight` may be a stack of matrices, whose outputs then lie side by side."""
    if not _cpu_bf16(inputs):
        return _linear(inputs, weight, bias)
    rows = inputs.flatten(0, -2)
    count = len(rows)
    spare = -count % _row_step(count, weight.numel())
    if not spare:
        return _linear(inputs, weight, bias)
    outputs = _linear(torch.cat([rows, rows.new_zeros(spare, rows.shape[1])]), weight, bias)
    return outputs[:count].view(*inputs.shape[:-1], -1)


def product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right`, for small matrices."""
    if not _cpu_bf16(right):
        return left.to(right.dtype) @ right
    with torch.autocast("cpu", enabled=False):
        return (left.float() @ right.float()).to(right.dtype)


def dropout(inputs: Tensor, rate: float) -> Tensor:
    """On a CPU the random draws are most of the cost, so each one makes four decisions."""
    if not inputs.is_cpu or not 0 < rate < 1:
        return nn.functional.dropout(inputs, rate)
    draws = torch.empty((inputs.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
    kept = draws.view(torch.int16)[: inputs.numel()].view(inputs.shape)
    # Clamping around the cut gives 0 or 1 in place, and integers convert faster than booleans do.
    cut = min(max(round(rate * 2**16), 1), 2**16 - 1) - 2**15
    return inputs * kept.clamp_(cut - 1, cut).sub_(cut - 1).to(inputs.dtype).mul_(1 / (1 - rate))


def attention(
    query: Tensor, key: Tensor, value: Tensor, bias: Tensor, rate: float, scale: float | None = None
) -> Tensor:
    """Scaled dot-product attention on `[batch, heads, length, width]`, with an additive bias and dropout."""
    if not query.is_cpu:
        return nn.functional.scaled_dot_product_attention(query, key, value, bias.to(query.dtype), rate, scale=scale)
    dtype = value.dtype
    short = dtype == torch.bfloat16 and not torch.is_grad_enabled() and query.shape[2] <= _LONGEST_UNFUSED
    layout = torch.contiguous_format if short else torch.preserve_format
    query, key, value, bias = (t.to(torch.float32, memory_format=layout) for t in (query, key, value, bias))
    with torch.autocast("cpu", enabled=False):
        if not (short or rate or bias.requires_grad):
            bias = bias.expand(-1, -1, query.shape[2], -1)  # ONNX Runtime broadcasts only the first two axes
            return nn.functional.scaled_dot_product_attention(query, key, value, bias, scale=scale).to(dtype)
        scores = torch.add(bias, query @ key.transpose(-1, -2), alpha=scale or query.shape[-1] ** -0.5)
        return (dropout(scores.softmax(-1), rate) @ value).to(dtype)


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.p) if self.training else input


def _encoder_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, attention_mask: Any, **options: Any
) -> Any:
    plain = not getattr(module, "is_causal", True) and key.shape == query.shape and options.get("position_bias") is None
    if not (plain and _cpu_bf16(value)):
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    bias = torch.zeros(1, 1, 1, key.shape[2]) if attention_mask is None else attention_mask
    bias = torch.where(bias, 0.0, MASKED) if bias.dtype == torch.bool else bias
    attended = attention(query, key, value, bias, options.get("dropout", 0.0), options.get("scaling"))
    return attended.transpose(1, 2).contiguous(), None


AttentionInterface.register(ATTENTION, _encoder_attention)
AttentionMaskInterface.register(ATTENTION, sdpa_mask)


def _stay_in_bf16(_: nn.Module, __: Any, states: Any) -> Any:
    """Otherwise every residual sum is float32, and every layer converts it anew."""
    return states.bfloat16() if isinstance(states, Tensor) and _cpu_bf16(states) else states


def use_fast_kernels(encoder: Any) -> None:
    """Switch an encoder to these operations. Its weights and their names stay as they are."""
    for module in encoder.modules():
        if type(module) in (nn.Linear, nn.Dropout):
            module.__class__ = Linear if type(module) is nn.Linear else Dropout
    if hasattr(encoder, "embeddings"):
        encoder.embeddings.register_forward_hook(_stay_in_bf16)
    if encoder.config._attn_implementation == "sdpa" and encoder.is_backend_compatible():
        encoder.config._attn_implementation = ATTENTION
