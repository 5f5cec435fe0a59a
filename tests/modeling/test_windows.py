import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eventive import Document
from eventive.documents.segmentation import split_words
from tests.tiny import FAMILIES, corpus, jseegraph

PARTS = [
    "Mira",
    "bought",
    " ",
    " ",
    ". ",
    "\r\n",
    "\n\n",
    "公司",
    "😀",
    "e\u0301",
    "\u200b",
    "<pad>",
    "10",
    "x" * 90,
    "\ud800",
]
texts = st.lists(st.sampled_from(PARTS), max_size=60).map("".join)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("context", [0, 1])
def test_every_word_is_in_exactly_one_core_and_no_window_is_too_long(encoders, family, context):
    windower = jseegraph(encoders(family), corpus(), window_size=16, context_sentences=context).processor.windower

    @settings(max_examples=60, derandomize=True, deadline=None)
    @given(texts)
    def check(text):
        (windows,) = windower([Document(text)])
        owned = [word for w in windows for word in zip(w.starts, w.ends, strict=True) if w.owns(word[0])]
        assert owned == split_words(text)
        for window in windows:
            assert len(window.input_ids) <= 16 and len(window.starts) <= 16
            assert 1 not in window.input_ids  # the text "<pad>" is not padding
            assert all(1 <= first < end <= len(window.input_ids) - 1 for first, end in window.word_pieces)

    check()


@pytest.mark.parametrize("family", FAMILIES)
def test_each_word_reads_its_own_subwords(encoders, family):
    processor = jseegraph(encoders(family), corpus()).processor
    text = "The Bank of\r\nTarn  bought Orbis."
    ((window,),) = processor.windower([Document(text)])
    pieces = [processor.tokenizer.convert_ids_to_tokens(window.input_ids[a:b].tolist()) for a, b in window.word_pieces]
    spelled = ["".join(word).replace("#", "").strip("Ġ▁") for word in pieces]
    assert spelled == ["The", "Bank", "of", "Tarn", "bought", "Orbis", "."]


def test_an_overlong_sentence_gets_overlapping_windows(encoders):
    (windows,) = jseegraph(encoders(), corpus(), window_size=18).processor.windower([Document("a " * 40)])
    assert [(w.starts[0] // 2, w.starts[-1] // 2) for w in windows] == [(0, 15), (8, 23), (16, 31), (24, 39)]
