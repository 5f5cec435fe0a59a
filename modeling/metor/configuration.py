"""The settings of a METOR model."""

from typing import Any, ClassVar, Literal

from transformers import AutoConfig, PreTrainedConfig

from eventive.documents import EventiveError
from eventive.documents.settings import require_range
from eventive.modeling.configuration import EventConfig

WORD_ENCODERS = ("cnn", "rnn")

_PRESETS: dict[str, dict[str, Any]] = {
    "default": {
        "encoder_attention_dropout": False,
        "markers": "trigger",
        "span_features": True,
        "mention_tags": True,
        "type_size": 50,
        "feature_dropout": 0.1,
        "cycle": 3,
        "relevance": "positives",
        "argmax": False,
        "thresholds": {"argument": 0.4},
    },
    "paper": {
        "encoder_attention_dropout": True,
        "markers": "pair",
        "span_features": False,
        "mention_tags": False,
        "relevance": "all_types",
        "argmax": True,
        "thresholds": {"argument": 0.0},
    },
}
# Section 5.1. These come before either preset.
_CNN = {"markers": "none", "span_features": False, "mention_tags": True, "type_size": 5, "feature_dropout": 0.5}
_WORD_ENCODER_SETTINGS: dict[str, dict[str, Any]] = {"cnn": _CNN, "rnn": {**_CNN, "cycle": 4}}


class WordEncoderConfig(PreTrainedConfig):
    """The sizes of the CNN or the BiLSTM. `hidden_size` counts the filters, or both directions together."""

    model_type = "metor_words"

    network: Literal["cnn", "rnn"] = "cnn"
    vocab_size: int = 2
    word_size: int = 100
    position_size: int = 5
    hidden_size: int = 300
    num_hidden_layers: int = 1


AutoConfig.register(WordEncoderConfig.model_type, WordEncoderConfig, exist_ok=True)


class MetorConfig(EventConfig):
    """A field left at None takes its value from `preset`, "default" or "paper".

    Attributes:
        markers: What is marked in the encoder's input, which takes a pass a window, an event or a pair.
        span_features: Add the max-pooled trigger and candidate to Eq. 7.
        mention_tags: Add to each subword of a candidate an embedding of its type.
        use_entity_types: False keeps the candidates' types out of the features (Table 7's baselines).
        type_size: d_s, the width of the embeddings of event types, entity types and roles.
        projection_size: d_1 and d_2 of Eq. 17.
        objective: What is added to cross-entropy. "cyclic" is Eq. 24; the others are Tables 6 and 7.
        cycle, temperature, margin, alpha: f, τ, γ and α of Eq. 24, 18, 21 and 16.
        relevance: Eq. 15's softmax runs over "all_types" or over the anchor's "positives"; "frozen" is the former
            with no gradient.
        unit_weights: Scale an anchor's weights (Eq. 16) to a mean of one.
        none_anchors: Whether pairs with no role are anchors of the contrastive losses. Negatives they always are.
        contrastive_weight: Multiplies the contrastive terms.
        argmax: A role must be likelier than None, as well as pass the threshold.
        word_vectors: For a CNN or RNN, a file in GloVe's format to start from. Only its name is saved.
        most_word_vectors: How many words are taken from the top of that file.
        corpus_words: For a CNN or RNN, whether words of the training text join the saved vocabulary.
        least_word_sources: In how many source documents such a word must occur.
        role_counts: I of Eq. 9: how often each type had each role in training. None is the empty string.
    """

    model_type = "metor"
    presets: ClassVar[dict[str, dict[str, Any]]] = _PRESETS

    markers: Literal["none", "trigger", "pair"] | None = None
    span_features: bool | None = None
    mention_tags: bool | None = None
    use_entity_types: bool = True
    type_size: int | None = None
    projection_size: int = 512
    feature_dropout: float | None = None
    objective: Literal["cyclic", "cross_entropy", "vanilla", "positive", "negative", "summed"] = "cyclic"
    cycle: int | None = None
    temperature: float = 0.1
    margin: float = 0.1
    alpha: float = 0.7
    relevance: Literal["all_types", "positives", "frozen"] | None = None
    unit_weights: bool = False
    none_anchors: bool = True
    contrastive_weight: float = 1.0
    argmax: bool | None = None
    word_vectors: str | None = None
    most_word_vectors: int = 100_000
    corpus_words: bool = True
    least_word_sources: int = 2
    role_counts: dict[str, dict[str, int]] | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        if isinstance(self.encoder_config, WordEncoderConfig):
            for name, value in _WORD_ENCODER_SETTINGS[self.encoder_config.network].items():
                if getattr(self, name) is None:
                    setattr(self, name, value)
        super().__post_init__(**kwargs)
        self.check_settings()

    def check_settings(self) -> None:
        require_range(self, ["feature_dropout", "alpha"], 0, 1)
        require_range(self, ["margin", "contrastive_weight"], 0)
        require_range(self, ["temperature"], 0.001)
        require_range(self, ["type_size", "projection_size", "cycle", "most_word_vectors", "least_word_sources"], 1)
        if self.reads_words and self.markers != "none":
            raise EventiveError("a cnn or rnn encoder takes no markers: its position embeddings mark the pair")
        if self.word_vectors and not self.reads_words:
            raise EventiveError("the setting word_vectors is for the encoders cnn and rnn")

    @property
    def reads_words(self) -> bool:
        """Whether the encoder is the CNN or the BiLSTM."""
        return isinstance(self.encoder_config, WordEncoderConfig)

    def contrastive_terms(self, epoch: int) -> tuple[str, ...]:
        """What joins cross-entropy in this epoch, counted from 1 (Eq. 24)."""
        if self.objective == "cyclic":
            return ("positive",) if epoch % (self.cycle or 1) else ("negative",)
        return {"cross_entropy": (), "summed": ("positive", "negative")}.get(self.objective, (self.objective,))
