"""The word-level tokenizer of the CNN and the BiLSTM, from word vectors and from the training text."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers
from torch import nn
from transformers import PreTrainedTokenizerFast

from eventive.documents import Document, EventiveError, Schema
from eventive.documents.segmentation import UNSPACED_SCRIPTS, encodable
from eventive.modeling.metor.configuration import MetorConfig, WordEncoderConfig
from eventive.modeling.metor.model import MetorModel
from eventive.modeling.metor.processor import MetorProcessor
from eventive.modeling.windows import Windower

logger = logging.getLogger(__name__)

_SPECIAL = ("[PAD]", "[UNK]")
_WORD = rf"[\p{{L}}\p{{M}}&&[^{UNSPACED_SCRIPTS}]]+|\p{{Nd}}+|."


def word_tokenizer(words: Sequence[str]) -> PreTrainedTokenizerFast:
    """Lower-cases, and splits where the segmenter does."""
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate((*_SPECIAL, *words))}, _SPECIAL[1]))
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFC(), normalizers.Lowercase()])
    splits = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Split(Regex(_WORD), "isolated")]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(splits)
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token=_SPECIAL[0], unk_token=_SPECIAL[1])


def _words(tokenizer: Any, text: str) -> Iterator[str]:
    normal = tokenizer.normalizer.normalize_str(encodable(text))
    return (word for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(normal))


def read_word_vectors(path: Path, most: int) -> dict[str, np.ndarray]:
    """The first `most` words of a text file with a word and its numbers on each line. Of two cases the first wins."""
    tokenizer, width = word_tokenizer([]).backend_tokenizer, 0
    vectors: dict[str, np.ndarray] = {}
    if not path.is_file():
        raise EventiveError(f"{path}: there is no such file of word vectors")
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            cells = line.rstrip().replace("\t", " ").split(" ")
            if cells == [""] or (number == 1 and len(cells) == 2 and all(map(str.isdigit, cells))):  # word2vec's header
                continue
            if len(vectors) == most:
                logger.warning("%s: taking its first %d words; raise most_word_vectors for more.", path, most)
                break
            width = width or len(cells) - 1
            try:
                vector = np.array(cells[-width:], np.float32)
            except ValueError:
                vector = np.array([np.nan])
            if not 0 < width < len(cells) or not np.isfinite(vector).all():
                raise EventiveError(f"{path}, line {number}: expected a word and {width or 'its'} numbers, as in GloVe")
            word, *rest = [*_words(tokenizer, " ".join(cells[:-width]))] or [""]
            if word and not rest:  # the tokenizer never gives "well-known" as one word
                vectors.setdefault(word, vector)
    if not vectors:
        raise EventiveError(f"{path} holds no word vectors")
    return vectors


def start_word_model(network: Any, schema: Schema, settings: dict[str, Any]) -> tuple[MetorModel, MetorProcessor]:
    """An untrained CNN or BiLSTM. It knows only the words of `word_vectors` until a trainer shows it the data."""
    config = MetorConfig(
        encoder_config=WordEncoderConfig(network=network), encoder_name=network, schema=schema, **settings
    )
    vectors = {}
    if config.word_vectors:
        path = Path(config.word_vectors).expanduser()
        vectors = read_word_vectors(path, config.most_word_vectors)
        config.word_vectors = path.name
        config.encoder_config.word_size = len(next(iter(vectors.values())))
    config.encoder_config.vocab_size = len(_SPECIAL) + len(vectors)
    model = MetorModel(config)
    if vectors:
        model.encoder.word_embeddings.weight.data[len(_SPECIAL) :] = torch.from_numpy(np.stack([*vectors.values()]))
    return model.eval(), MetorProcessor(word_tokenizer([*vectors]), model.config)


def learn_words(model: MetorModel, processor: MetorProcessor, documents: Sequence[Document]) -> int:
    """Add the words that enough source documents share, and return how many are new.

    The vocabulary is saved and pushed with the model. So a word of one source stays out, and the order is
    alphabetical, which tells nothing about the text. The words left out also teach the model the unknown word.
    """
    tokenizer = processor.tokenizer.backend_tokenizer
    known = tokenizer.get_vocab()
    sources = defaultdict(set)
    for document in documents:
        for word in _words(tokenizer, document.text):
            sources[word].add(document.doc_id or document.id)
    new = sorted(w for w, seen in sources.items() if len(seen) >= model.config.least_word_sources and w not in known)
    if new:
        table = model.encoder.word_embeddings
        rows = table.spread * torch.randn(len(new), table.weight.shape[1]).to(table.weight)
        table.weight = nn.Parameter(torch.cat([table.weight.data, rows]))
        model.config.encoder_config.vocab_size = len(table.weight)
        processor.tokenizer = word_tokenizer([*sorted(known, key=known.__getitem__)[len(_SPECIAL) :], *new])
        processor.windower = Windower(processor.tokenizer, processor.config, processor.reserved_positions)
    return len(new)
