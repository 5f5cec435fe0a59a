"""Training the encoder, queries and anchors through `torch.compile`, on a few fixed shapes.

At 16 sentences a step a GPU mostly waits for Python to launch kernels, and a CUDA graph launches them all at once.
Matching needs the host, so it and the small edge scorers after it stay outside.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from eventive.modeling.windows import longest_input

# Two sizes a doubling, for both the batch and the length, make a few dozen shapes.
_MOST_SHAPES = 64


def fixed_size(size: int) -> int:
    """The next of 1, 2, 3, 4, 6, 8, 12, 16, 24, ..."""
    power = 1 << (size - 1).bit_length()
    return 3 * power // 4 if 4 * size <= 3 * power else power


@cache
def _compiled(stage: Callable, backend: str) -> Callable:
    torch._dynamo.config.recompile_limit = max(torch._dynamo.config.recompile_limit, _MOST_SHAPES)
    return torch.compile(stage, backend=backend, dynamic=False)


def score_queries_compiled(
    model: Any, input_ids: Tensor, attention_mask: Tensor, word_pieces: Tensor, word_shapes: Tensor
) -> tuple[Tensor, ...]:
    """What `model.score_queries` gives, computed on padded inputs."""
    (batch, subwords), words = input_ids.shape, word_shapes.shape[1]
    longest = max(subwords, words)
    length = max(longest, min(fixed_size(max(longest, 16)), longest_input(model.config)))
    rows = fixed_size(batch) - batch
    mask = pad(attention_mask, (0, length - subwords, 0, rows))
    mask[:, 0] = 1  # a row with nothing to attend to would give NaN
    torch.compiler.cudagraph_mark_step_begin()
    word_states, query_states, label_logits, *ends = _compiled(type(model).score_queries, model.compile_backend)(
        model,
        pad(input_ids, (0, length - subwords, 0, rows)),
        mask,
        pad(word_pieces, (0, 0, 0, length - words, 0, rows)),
        pad(word_shapes, (0, length - words, 0, rows)),
    )
    queries = words * model.config.queries
    return (
        word_states[:batch, :words],
        query_states[:batch, :queries],
        label_logits[:batch, :queries],
        *(scores[:batch, :queries, :words] for scores in ends),
    )
