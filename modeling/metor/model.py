"""The METOR network (Xu et al., 2023, section 4)."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput

from eventive.modeling.base import EventModel
from eventive.modeling.kernels import MASKED, Dropout, Linear
from eventive.modeling.losses import batch_means
from eventive.modeling.metor.configuration import MetorConfig
from eventive.modeling.metor.contrast import Contrast
from eventive.modeling.metor.labels import NONE, RoleLabels
from eventive.modeling.metor.layers import Table, pooling_ranges, range_maxima
from eventive.modeling.metor.word_encoders import WordEncoder


@dataclass
class MetorOutput(ModelOutput):
    """
    Attributes:
        losses: The terms of `loss`, before `contrastive_weight`.
        logits: `[pairs, roles]`, None first. Roles that the schema forbids are masked.
        roles, scores: Each pair's likeliest role other than None, and its probability, `[pairs]`. The role is
            None if that is below the floor.
        features: h of Eq. 7, `[pairs, width]`.
    """

    loss: Tensor | None = None
    losses: dict[str, Tensor] | None = None
    logits: Tensor | None = None
    roles: Tensor | None = None
    scores: Tensor | None = None
    features: Tensor | None = None


class MetorModel(EventModel):
    """Gives each pair of a trigger and a candidate a role, or None."""

    config: MetorConfig
    config_class = MetorConfig
    stages = ("score_pairs",)

    def build_encoder(self) -> Any:
        config: Any = self.config
        if config.reads_words:
            return WordEncoder(config.encoder_config, 2 * config.type_size)
        return super().build_encoder()

    def build_heads(self) -> None:
        config: Any = self.config  # the preset has filled every None by now
        config.check_settings()
        labels = self.labels = RoleLabels(config)
        self.event_types = Table(len(labels.event_types), config.type_size)
        self.entity_types = Table(len(labels.entity_types), config.type_size, blank=True)
        width = (5 if config.span_features else 3) * config.encoder_config.hidden_size
        self.markers = self.tags = None
        if config.reads_words:
            width += self.encoder.lexical_size
        else:
            width += (1 + config.use_entity_types) * config.type_size
            # Tables of their own leave the tokenizer and the encoder's vocabulary as they are.
            inputs = self.encoder.get_input_embeddings().weight.shape[1]
            if config.markers != "none":
                self.markers = Table(len(labels.markers), inputs, spread=0.05)
            if config.mention_tags:  # zero at first, so that a new type disturbs nothing
                self.tags = Table(len(labels.entity_types), inputs, spread=0.0, blank=True)
        self.dropout = Dropout(config.feature_dropout)
        self.classifier = Linear(width, len(labels.roles))
        self.contrast = Contrast(labels, width)

    def labelled_rows(self) -> dict[str, Sequence[Hashable]]:
        labels = self.labels
        return {
            "event_types.weight": labels.event_types,
            "markers.weight": labels.markers,
            **dict.fromkeys(("entity_types.weight", "tags.weight"), labels.entity_types),
            **dict.fromkeys(("classifier.weight", "classifier.bias", "contrast.roles.weight"), labels.roles),
        }

    def score_pairs(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        marker_ids: Tensor,
        tag_ids: Tensor,
        pair_rows: Tensor,
        pair_spans: Tensor,
        event_types: Tensor,
        entity_types: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Eq. 3-7 and 22. The processor's `collate` gives the shapes.

        Returns:
            Logits `[pairs, roles]` and features `[pairs, width]`.
        """
        config: Any = self.config
        events, lengths = self.event_types(event_types), attention_mask.sum(1)[pair_rows]
        tag_ids = tag_ids * int(config.use_entity_types and config.mention_tags)
        if config.reads_words:
            tags = self.entity_types(tag_ids[pair_rows])
            types = torch.cat([events[:, None].expand_as(tags), tags], -1)
            states, extras = self.encoder(input_ids[pair_rows], attention_mask[pair_rows] > 0, pair_spans, types)
            pair_rows = torch.arange(pair_rows.shape[0], device=pair_rows.device)
        else:
            inputs = self.encoder.get_input_embeddings()(input_ids)
            if self.tags is not None:
                inputs = inputs + self.tags(tag_ids)
            if self.markers is not None:
                inputs = torch.where(marker_ids[..., None] > 0, self.markers(marker_ids), inputs)
            states = self.encoder(inputs_embeds=inputs, attention_mask=attention_mask).last_hidden_state
            extras = [events, self.entity_types(entity_types)] if config.use_entity_types else [events]
        ranges = pooling_ranges(pair_spans, lengths, config.span_features)
        pooled = range_maxima(states, pair_rows, ranges, config.window_size).flatten(1)
        features = torch.cat([pooled, *(extra.to(pooled.dtype) for extra in extras)], -1)
        return self.classifier(self.dropout(features)).float(), features

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        marker_ids: Tensor,
        tag_ids: Tensor,
        pair_rows: Tensor,
        pair_spans: Tensor,
        event_types: Tensor,
        entity_types: Tensor,
        role_labels: Tensor | None = None,
        epoch: int = 1,
    ) -> MetorOutput:
        """The losses of `epoch`, counted from 1, if `role_labels` are given; else `predict`."""
        inputs = input_ids, attention_mask, marker_ids, tag_ids, pair_rows, pair_spans, event_types, entity_types
        if role_labels is None:
            return self.predict(*inputs)
        logits, features = self.score_pairs(*inputs)
        logits = _allowed(logits, self.labels, event_types, entity_types)
        each = nn.functional.cross_entropy(logits, role_labels, reduction="none")
        sums = {"cross_entropy": (each.sum(), torch.ones_like(each).sum())}
        if names := self.config.contrastive_terms(epoch):
            indices = torch.stack([event_types, entity_types, role_labels], 1)
            sums |= self.contrast(names, features, indices, self.event_types.weight, self.entity_types.weight)
        terms = batch_means(sums, across_processes=self.training)
        loss = terms["cross_entropy"] + self.config.contrastive_weight * sum(terms[name] for name in names)
        return MetorOutput(loss=loss, losses={name: term.detach() for name, term in terms.items()}, logits=logits)

    @torch.no_grad()
    def predict(  # type: ignore[override]
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        marker_ids: Tensor,
        tag_ids: Tensor,
        pair_rows: Tensor,
        pair_spans: Tensor,
        event_types: Tensor,
        entity_types: Tensor,
        floor: float = 0.0,
    ) -> MetorOutput:
        """Each pair's likeliest role, where it scores `floor` or more."""
        logits, features = self.score_pairs(
            input_ids, attention_mask, marker_ids, tag_ids, pair_rows, pair_spans, event_types, entity_types
        )
        logits = _allowed(logits, self.labels, event_types, entity_types)
        probabilities = logits.softmax(-1)
        roles = logits[:, NONE + 1 :].argmax(-1) + 1
        scores = probabilities.gather(1, roles[:, None])[:, 0]
        found = scores >= floor
        if self.config.argmax:
            found &= scores > probabilities[:, NONE]
        return MetorOutput(logits=logits, roles=roles * found, scores=scores, features=features)


def _allowed(logits: Tensor, labels: RoleLabels, event_types: Tensor, entity_types: Tensor) -> Tensor:
    allowed = torch.as_tensor(labels.allowed, device=logits.device)[event_types, entity_types]
    return logits.masked_fill(~allowed, MASKED)
