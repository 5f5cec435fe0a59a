"""`eventive`, but a JSEEGraph model also trains with METOR's contrastive losses on its argument edges.

    python benchmarks/contrastive_edges.py train DATA ...

The instances are the gold pairs of a trigger and an entity, and their features the pair scorer's hidden layer. The
objective is METOR's default. What it adds to the model serves only training, so an ordinary model is saved.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from eventive import Document, JSEEGraphTrainer, MetorConfig
from eventive.cli import main
from eventive.modeling.jseegraph.labels import TRIGGER
from eventive.modeling.metor.contrast import Contrast
from eventive.modeling.metor.labels import RoleLabels
from eventive.modeling.metor.layers import Table
from eventive.trainers.families import TRAINERS


class ContrastiveTrainer(JSEEGraphTrainer):
    metor: Any
    hidden: Tensor

    def fit_model(self, documents: Sequence[Document]) -> list[list[Any]]:
        groups, config = super().fit_model(documents), self.model.config
        self.metor = MetorConfig(schema=config.schema, entity_labels=config.entity_labels)
        labels = RoleLabels(self.metor)
        counts = torch.zeros(len(labels.entity_types), len(labels.roles), dtype=torch.long)
        for group in filter(None, groups):
            _, entity_types, roles = self.instances_of(self.processing_class.collate(group))[1].T
            counts.index_put_((entity_types, roles), torch.tensor(1), accumulate=True)
        rows = zip(labels.entity_types, counts.tolist(), strict=True)
        self.metor.role_counts = {name: dict(zip(labels.roles, row, strict=True)) for name, row in rows}
        tables = [Table(len(names), self.metor.type_size) for names in (labels.event_types, labels.entity_types)]
        self.added = nn.ModuleList([Contrast(labels, config.pair_size), *tables]).apply(self.model._init_weights)
        self.model.edges.pairs.hidden.register_forward_hook(lambda _, __, hidden: setattr(self, "hidden", hidden))
        return groups

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        optimizer = super().create_optimizer(model)
        weights = list(self.added.to(self.args.device).parameters())
        optimizer.add_param_group({"params": weights, "lr": self.args.head_learning_rate})
        return optimizer

    def instances_of(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Which pairs of nodes are instances, `[batch, nodes, nodes]`; and their types and roles, `[pairs, 3]`."""
        nodes, edges = batch["node_labels"], batch["edge_labels"]
        types, roles = len(self.metor.schema.event_types), len(self.metor.schema.roles)
        edges = edges[edges[:, 3] < types + roles]
        labels = nodes.new_full((len(nodes), 1 + nodes.shape[1], 1 + nodes.shape[1]), types - 1)  # role 0 is None
        labels[tuple(edges[:, :3].T)] = edges[:, 3]
        pairs = (nodes == TRIGGER)[:, :, None] & (nodes > TRIGGER)[:, None]
        row, event, entity = pairs.nonzero().T
        columns = (
            labels[row, 0, event + 1],
            nodes[row, entity] - TRIGGER,
            labels[row, event + 1, entity + 1] - types + 1,
        )
        return pairs, torch.stack(columns, 1)

    def compute_loss(self, model: Any, inputs: dict[str, Any], *_: Any, **__: Any) -> Tensor:  # type: ignore[override]
        loss = super().compute_loss(model, inputs)
        self.added.zero_grad()
        pairs, indices = self.instances_of(inputs)
        if not len(indices):
            return loss
        terms = self.metor.contrastive_terms(int(self.state.epoch or 0) + 1)
        contrast, event_types, entity_types = self.added
        sums = contrast(terms, self.hidden[pairs].float(), indices, event_types.weight, entity_types.weight)
        # The model's loss is the mean of four terms, and this one weighs as much as each.
        return loss + sum(total / count for total, count in sums.values()) / 4


if __name__ == "__main__":
    TRAINERS["jseegraph"] = ContrastiveTrainer
    main()
