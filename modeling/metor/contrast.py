"""The weights that only the contrastive losses use, and the batch of all processes that those losses see."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, distributed, nn

from eventive.modeling.kernels import Linear
from eventive.modeling.metor import losses
from eventive.modeling.metor.labels import NONE, RoleLabels
from eventive.modeling.metor.layers import Table


class _SumOverProcesses(torch.autograd.Function):
    """Every process's loss depends on every process's rows, so the gradients are summed as well."""

    @staticmethod
    def forward(context: Any, tensor: Tensor) -> Tensor:
        total = tensor.clone(memory_format=torch.contiguous_format)
        distributed.all_reduce(total)
        return total

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:  # type: ignore[override]
        return _SumOverProcesses.forward(context, gradient)


def gather_batch(tensors: Sequence[Tensor]) -> tuple[list[Tensor], slice]:
    """Each `[pairs, dim]` tensor with the rows of all processes, and where this process's rows are."""
    if not distributed.is_initialized() or distributed.get_world_size() == 1:
        return list(tensors), slice(None)
    rank, own = distributed.get_rank(), len(tensors[0])
    sizes = torch.zeros(distributed.get_world_size(), dtype=torch.long, device=tensors[0].device)
    sizes[rank] = own
    distributed.all_reduce(sizes)
    before, after = int(sizes[:rank].sum()), int(sizes[rank + 1 :].sum())
    placed = (nn.functional.pad(tensor, (0, 0, before, after)) for tensor in tensors)
    return [_SumOverProcesses.apply(tensor) for tensor in placed], slice(before, before + own)


class Contrast(nn.Module):
    """The projection head (Eq. 17), and W_R, U and v of the learned relevance (Eq. 13-14)."""

    def __init__(self, labels: RoleLabels, width: int) -> None:
        super().__init__()
        config: Any = labels.config
        self.labels = labels
        size, joined = config.projection_size, 3 * config.type_size
        self.projection = nn.Sequential(Linear(width, size, bias=False), nn.ReLU(), Linear(size, size, bias=False))
        self.roles = Table(len(labels.roles), config.type_size)
        self.U = nn.Linear(joined, joined, bias=False)
        self.v = nn.Linear(joined, 1, bias=False)

    def forward(
        self, terms: Sequence[str], features: Tensor, indices: Tensor, event_table: Tensor, entity_table: Tensor
    ) -> dict[str, tuple[Tensor, Tensor]]:
        """Each term's sum over this process's anchors, and their number.

        Args:
            indices: Each pair's event type, entity type and role, `[pairs, 3]`.
            event_table, entity_table: W_T and W_E.
        """
        config: Any = self.labels.config
        tensors = [self.projection(features).float(), indices]
        (z, indices), own = gather_batch(tensors) if self.training else (tensors, slice(None))
        _, entity_types, roles = indices.unbind(1)
        anchors = ((roles != NONE) | config.none_anchors)[own]
        sums = {}
        with torch.autocast(z.device.type, enabled=False):  # the temperature magnifies rounding
            for term in terms:
                if term == "negative":
                    each = losses.pseudo_positive_loss(z, entity_types, roles, config.margin)
                elif term == "vanilla":
                    each = losses.weighted_nt_xent(z, losses.same_role(roles), 1.0, config.temperature)
                else:
                    positives = losses.select_positives(entity_types, roles)
                    weights = self.weights(indices, positives, event_table.float(), entity_table.float())
                    each = losses.weighted_nt_xent(z, positives, weights, config.temperature)
                sums[term] = (each[own] * anchors).sum(), anchors.sum()
        return sums

    def weights(self, indices: Tensor, positives: Tensor, event_table: Tensor, entity_table: Tensor) -> Tensor:
        """Eq. 16 in the form that the config asks for, `[pairs, pairs]`."""
        config = self.labels.config
        event_types, entity_types, roles = indices.unbind(1)
        counts = torch.as_tensor(self.labels.counts, device=indices.device)
        anchors = event_table[event_types], entity_table[entity_types], self.roles(roles).float()
        scores = losses.relevance_scores(*anchors, entity_table, self.U.weight.float(), self.v.weight[0].float())
        among = counts.any(1)
        if config.relevance == "positives":
            among = positives.float() @ nn.functional.one_hot(entity_types, len(counts)).float() > 0
        scores = scores.detach() if config.relevance == "frozen" else scores
        weights = losses.positive_weights(counts, scores, entity_types, roles, config.alpha, among)
        return losses.unit_mean(weights, positives) if config.unit_weights else weights
