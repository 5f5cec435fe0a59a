"""What the configurations of both models share."""

from copy import deepcopy
from typing import Any, ClassVar, Literal

from transformers import AutoConfig, PreTrainedConfig

from eventive.documents import Entity, EventiveError, Schema
from eventive.documents.schema import subtype_label
from eventive.documents.settings import apply_preset, require_range
from eventive.modeling.saving import InstalledCode

FORMAT_VERSION = 1


class EventConfig(InstalledCode, PreTrainedConfig):
    """A field left at None takes its value from the preset or, failing that, from the training data.

    Attributes:
        encoder_name: The encoder that training started from. It is a record, never looked up.
        entity_labels: Whether an entity's label is its type or its `Type:Subtype`.
        line_breaks_end_sentences: True for a step a line, False for hard-wrapped text.
        window_size: The most subwords, and words, that the encoder reads at once.
        context_sentences: Sentences on each side that share a sentence's window, for links across sentences.
        thresholds: The least score of each kind of prediction. Training tunes them on validation data.
        encoder_attention_dropout: False turns the encoder's attention dropout off, which allows a faster kernel.
        trained: Whether training has begun, after which the data no longer changes the settings above.
        data_credits: Whom to credit for each corpus that the weights have learned from.
    """

    sub_configs: ClassVar[dict[str, Any]] = {"encoder_config": AutoConfig}
    presets: ClassVar[dict[str, dict[str, Any]]] = {"default": {}}

    encoder_config: Any = None
    encoder_name: str | None = None
    schema: Any = None
    preset: str = "default"
    format_version: int = FORMAT_VERSION
    entity_labels: Literal["types", "subtypes"] | None = None
    line_breaks_end_sentences: bool | None = None
    window_size: int = 256
    context_sentences: int = 0
    thresholds: dict[str, float] | None = None
    encoder_attention_dropout: bool | None = None
    trained: bool = False
    data_credits: list[str] | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise EventiveError(
                f"this model has format version {self.format_version} and this eventive reads up to "
                f"{FORMAT_VERSION}; upgrade eventive"
            )
        # Sharing a live encoder's config would reset its attention, which then ignores the padding mask.
        self.encoder_config = deepcopy(self.encoder_config)
        if isinstance(self.encoder_config, dict):
            self.encoder_config = AutoConfig.for_model(**self.encoder_config)
        if not isinstance(self.schema, Schema):
            self.schema = Schema.from_dict(self.schema or {})
        apply_preset(self, self.presets)
        if self.encoder_attention_dropout is False:
            for name in ("attention_probs_dropout_prob", "attention_dropout"):
                if hasattr(self.encoder_config, name):
                    setattr(self.encoder_config, name, 0.0)
        if self.entity_labels is None or not self.schema.entity_subtypes:
            self.entity_labels = "subtypes" if self.schema.entity_subtypes else "types"
        require_range(self, ["window_size"], 8)
        require_range(self, ["context_sentences"], 0)
        super().__post_init__(**kwargs)

    def to_dict(self) -> dict[str, Any]:
        record = super().to_dict()
        record["schema"] = self.schema.to_dict()
        if record.get("encoder_config"):
            record["encoder_config"].pop("_name_or_path", None)  # a local path is nobody else's business
        return record

    def entity_classes(self) -> dict[str, tuple[str, str | None]]:
        """The type and subtype behind each entity label, in the order of the model's outputs."""
        subtypes = self.schema.entity_subtypes if self.entity_labels == "subtypes" else {}
        return {
            f"{name}:{subtype}" if subtype else name: (name, subtype)
            for name in self.schema.entity_types
            for subtype in (None, *subtypes.get(name, ()))
        }

    def entity_label(self, entity: Entity) -> str:
        return subtype_label(entity) if self.entity_labels == "subtypes" else entity.type
