"""The settings of a JSEEGraph model."""

from typing import Any, ClassVar, Literal

from eventive.documents.settings import require_range
from eventive.modeling.configuration import EventConfig

DEFAULT_QUERIES = 2

_PRESETS: dict[str, dict[str, Any]] = {
    "default": {
        "encoder_attention_dropout": False,
        "word_shapes": True,
        "word_layers": 1,
        "query_layers": 0,
        "feed_forward_size": 768,
        "relative_positions": True,
        "anchors": "pointers",
        "anchor_size": 128,
        "edge_size": 96,
        "pair_size": 256,
        "matching_prior": 0.1,
        "focal_gamma": 0.0,
        "loss_per_node": True,
        "joint_scores": True,
        "predict_attributes": True,
        "layer_dropout": 0.1,
        "transformer_dropout": 0.1,
        "attention_dropout": 0.1,
        "label_dropout": 0.1,
        "anchor_dropout": 0.1,
        "presence_dropout": 0.1,
        "edge_label_dropout": 0.1,
        "thresholds": {"entity": 0.4, "event": 0.4, "argument": 0.3, "relation": 0.3},
    },
    "paper": {
        "entity_labels": "types",
        "queries_per_word": 2,
        "single_roles": {},
        "encoder_attention_dropout": True,
        "word_shapes": False,
        "word_layers": 0,
        "query_layers": 3,
        "feed_forward_size": 3072,
        "relative_positions": False,
        "anchors": "membership",
        "anchor_size": 256,
        "edge_size": 256,
        "pair_size": 0,
        "matching_prior": 1.0,
        "focal_gamma": 2.0,
        "loss_per_node": False,
        "joint_scores": False,
        "predict_attributes": False,
        "transformer_dropout": 0.25,
        "label_dropout": 0.8,
        "anchor_dropout": 0.4,
        "presence_dropout": 0.4,
        "edge_label_dropout": 0.3,
        "thresholds": {"entity": 0.5, "event": 0.5, "argument": 0.5, "relation": 0.5},
    },
}


class JSEEGraphConfig(EventConfig):
    """A field left at None takes its value from `preset`, "default" or "paper".

    Attributes:
        events_only: The paper's "w/o ent&rel": no relations, and no entities but untyped argument spans.
        queries_per_word: How many nodes can sit on one word. By default the training data decides.
        single_roles: For each event type, the roles in which several fillers mean several events. By default the
            training data decides.
        word_shapes: Tell each word its case, and its place in a subword that it shares.
        word_layers, query_layers: Transformer layers before and after words become queries.
        relative_positions: Bias those layers and the anchors by distance.
        anchors: "membership" asks of every word whether it is in the span; "pointers" picks a first and a last word.
        pair_size: Width of the edge scorer that sees both spans, the words between and the distance; 0 leaves it out.
        matching_prior: Matching multiplies a query's score by this if its word does not end the span, and again for
            each earlier query of its word.
        loss_per_node: Divide every loss by the number of gold nodes, in place of its own number of decisions.
        joint_scores: A score is the probability of the whole prediction, not only of its node or edge being there.
        calibration: The weights that correct entities' and events' scores. Training fits them on validation data.
    """

    model_type = "jseegraph"
    presets: ClassVar[dict[str, dict[str, Any]]] = _PRESETS

    events_only: bool = False
    queries_per_word: int | None = None
    single_roles: dict[str, list[str]] | None = None
    word_shapes: bool | None = None
    word_layers: int | None = None
    query_layers: int | None = None
    attention_heads: int = 8
    feed_forward_size: int | None = None
    relative_positions: bool | None = None
    anchors: Literal["pointers", "membership"] | None = None
    anchor_size: int | None = None
    edge_size: int | None = None
    pair_size: int | None = None
    matching_prior: float | None = None
    focal_gamma: float | None = None
    loss_per_node: bool | None = None
    joint_scores: bool | None = None
    calibration: dict[str, list[float]] | None = None
    predict_attributes: bool | None = None
    layer_dropout: float | None = None
    transformer_dropout: float | None = None
    attention_dropout: float | None = None
    label_dropout: float | None = None
    anchor_dropout: float | None = None
    presence_dropout: float | None = None
    edge_label_dropout: float | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        require_range(self, [name for name in _PRESETS["default"] if name.endswith("dropout")], 0, 1)
        require_range(self, ["matching_prior"], 0.01, 1)
        require_range(self, ["word_layers", "query_layers", "pair_size", "focal_gamma"], 0)
        require_range(self, ["queries_per_word", "attention_heads", "feed_forward_size", "anchor_size", "edge_size"], 1)

    @property
    def queries(self) -> int:
        return self.queries_per_word or DEFAULT_QUERIES
