import re

import pytest

from eventive.data_loaders import read_documents
from eventive.documents import EventiveError
from tests.data_loaders.helpers import write

# The same word recurs, so the nearest match is soon the wrong one.
CLEAN = "mix 🧪 é mix\nmix\n" * 12
CRLF = CLEAN.replace("\n", "\r\n")


def utf16(text):
    return len(text.encode("utf-16-le")) // 2


def load(folder, format, text, spans, **options):
    if format == "brat":
        lines = "".join(f"T{n}\tX {start} {end}\t{quote}\n" for n, (start, end, quote) in enumerate(spans, 1))
        files = {"d.txt": text, "d.ann": lines}
    else:
        entities = [{"type": "X", "start": start, "end": end, "text": quote} for start, end, quote in spans]
        files = {"d.jsonl": [{"text": text.removeprefix("\ufeff"), "entities": entities}]}
    return read_documents(write(folder, files), **options)[0]


@pytest.mark.parametrize("format", ["brat", "jsonl"])
@pytest.mark.parametrize(
    ("annotated", "measure", "saved", "note"),
    [
        (CRLF, len, CRLF, None),
        (CLEAN, len, "\ufeff" + CLEAN, None),
        (CLEAN, len, CRLF, "CRLF as one character"),
        (CRLF, len, CLEAN, "line ends as two characters"),
        ("\ufeff" + CLEAN, len, "\ufeff" + CLEAN, "a byte-order mark"),
        (CLEAN, utf16, CLEAN, "UTF-16 units"),
        (CLEAN, lambda text: len(text.encode()), CLEAN, "UTF-8 bytes"),
        (CLEAN, len, CLEAN.replace("\n", "  \n"), "no trailing spaces"),
        ("\ufeff" + CLEAN, utf16, CRLF, "a byte-order mark and CRLF as one character and UTF-16 units"),
    ],
    ids=range(9),
)
def test_each_span_lands_on_its_own_occurrence(tmp_path, log, format, annotated, measure, saved, note):
    starts = [measure(annotated[: match.start()]) for match in re.finditer("mix", annotated)]
    document = load(tmp_path, format, saved, [(start, start + 3, "mix") for start in starts])
    assert document.text == saved.removeprefix("\ufeff")
    assert [entity.offsets for entity in document.entities] == [m.span() for m in re.finditer("mix", document.text)]
    assert f"count {note}," in log.text if note else "recounted" not in log.text


def test_one_bad_span_does_not_hide_the_way_of_counting(tmp_path):
    spans = [(*match.span(), "mix") for match in re.finditer("mix", CLEAN)]
    document = load(tmp_path, "brat", CRLF, [*spans, (0, 3, "zzz")], skip_bad=True)
    assert [entity.offsets for entity in document.entities] == [m.span() for m in re.finditer("mix", CRLF)]


@pytest.mark.parametrize(("start", "end"), [(8, 11), (10, 13), (9, 13), (3, 6)])
def test_a_single_span_moves_to_its_only_near_match(tmp_path, start, end):
    document = load(tmp_path, "brat", "Add some tea now.", [(0, 3, "Add"), (start, end, "tea")])
    assert document.entities[1].offsets == (9, 12)


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("Add tea and more tea.", (10, 13, "tea")),
        ("Add water to the steam.", (10, 13, "tea")),
        ("Add tea." + " " * 100 + "Stir.", (108, 111, "tea")),
        ("Add tea.", (30, 33, "tea")),
    ],
)
def test_a_doubtful_match_is_an_error(tmp_path, text, span):
    with pytest.raises(EventiveError, match=r"d\.ann, line 2: entity T2"):
        load(tmp_path, "brat", text, [(0, 3, "Add"), span])


def test_near_matches_are_not_trusted_when_the_whole_text_has_drifted(tmp_path):
    text = "".join(f"word{n:02} " for n in range(12)) + "." * 100
    spans = [(*match.span(), match[0]) for match in re.finditer(r"\w+", text)]
    edited = "New title. " + text
    assert [entity.text for entity in load(tmp_path, "brat", edited, spans).entities] == [s[2] for s in spans]
    assert load(tmp_path, "brat", edited.replace("word11", "other!"), spans, skip_bad=True).entities == ()
