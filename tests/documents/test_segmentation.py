from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eventive import Document
from eventive.documents.segmentation import infer_line_breaks, sentences_of, split_sentences, split_words
from tests.documents.samples import annotate, quick

awkward_texts = st.lists(
    st.sampled_from([*'aB1.!?"() \t\n\r。中é\u0301\u200d\u00a0😀\ud83dب؟', "\r\n", "Dr. ", ". The "]), max_size=30
).map("".join)


def quoted(text, spans):
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Mira's 10ml, IL-2", "Mira ' s 10 ml , IL - 2"),
        ("收购了ABC公司。", "收 购 了 ABC 公 司 。"),
        ("cafe\u0301 👩‍🔬 \ufeffx", "cafe\u0301 👩‍🔬 x"),
        ("اعتقلَت الشرطة، हिन्दी", "اعتقلَت الشرطة ، हिन्दी"),
    ],
)
def test_words(text, words):
    assert quoted(text, split_words(text)) == words.split()


def test_words_of_a_stretch_keep_the_texts_offsets():
    assert split_words("one two three", 4, 7) == [(4, 7)]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (" Dr. Holt left. She\nran. ", ["Dr. Holt left.", "She\nran."]),
        ("😀 他走了。她来了！", ["😀 他走了。", "她来了！"]),
        ("Title\r\n \r\nBody\r\nmore", ["Title", "Body\r\nmore"]),
        (" \n", []),
    ],
)
def test_sentences(text, sentences):
    assert quoted(text, split_sentences(text)) == sentences


def test_line_breaks_can_end_sentences():
    assert split_sentences("Add water\r\nStir", line_breaks_end_sentences=True) == [(0, 9), (11, 15)]


@quick
@given(awkward_texts, st.booleans())
def test_sentences_hold_all_the_text_once(text, line_breaks):
    sentences = split_sentences(text, line_breaks)
    assert "".join("".join(quoted(text, sentences)).split()) == "".join(text.split())
    assert all(before[1] <= after[0] for before, after in pairwise(sentences))


@quick
@given(awkward_texts)
def test_words_hold_every_letter_and_digit_and_no_space(text):
    words = "".join(quoted(text, split_words(text)))
    assert list(filter(str.isalnum, words)) == list(filter(str.isalnum, text))
    assert not any(map(str.isspace, words))


def test_given_sentences_are_kept_and_the_rest_is_not_lost():
    document = Document("Head. One. Two. Tail", sentences=((6, 15),))
    assert quoted(document.text, sentences_of(document)) == ["Head.", "One. Two.", "Tail"]


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (Document("Add water\nStir well\nWait"), True),
        (Document("The firm said that it\nwould close."), False),
        (annotate("They met Mira\nHolt there.", [("Mira\nHolt", "PER")]), False),
        (Document("No line breaks."), False),
    ],
)
def test_whether_line_breaks_end_sentences_is_inferred(document, expected):
    assert infer_line_breaks([document]) is expected
