import json

import pytest
from hypothesis import given

from eventive.documents import Document, EventiveError, as_documents
from tests.documents.samples import documents, quick

MIRA = {"id": "T1", "type": "PER", "start": 0, "end": 4, "text": "Mira"}
TRIGGER = {"start": 5, "end": 11, "text": "joined"}
FULL = {
    "id": "d1",
    "text": "Mira joined Orbis.",
    "entities": [
        MIRA | {"score": 0.0, "subtype": "Individual", "cluster": "c1", "note": None},
        {
            "id": "T2",
            "type": "ORG",
            "start": 0,
            "end": 17,
            "text": "Mira joined Orbis",
            "fragments": [[0, 4], [12, 17]],
            "head": {"start": 12, "end": 17, "text": "Orbis"},
        },
    ],
    "relations": [{"id": "R1", "type": "ABOUT", "source": "E1", "target": "T2"}],
    "events": [
        {
            "id": "E1",
            "type": "Start-Position",
            "trigger": TRIGGER | {"lemma": "join"},
            "arguments": [{"role": "Person", "target": "T1", "text": "Mira", "score": 0.5}],
            "attributes": {"Negation": "true"},
        }
    ],
    "language": "en",
    "doc_id": "source",
    "sentences": [[0, 18]],
    "tokens": [[0, 4]],
    "meta": {"tags": [1, 2]},
    "extra": "a user's key of this name",
}


def test_every_key_survives_reading_and_writing():
    assert Document.from_dict(FULL).to_dict() == FULL


@quick
@given(documents("a😀\r\n é"))
def test_a_document_survives_json(document):
    assert Document.from_dict(json.loads(json.dumps(document.to_dict()))) == document


def test_only_the_text_is_required():
    assert Document.from_dict({"text": ""}).to_dict() == {
        "id": "1",
        "text": "",
        "entities": [],
        "relations": [],
        "events": [],
    }


def test_what_tables_do_to_a_record_is_undone():
    entity = {"type": "PER", "start": 0.0, "end": 4.0, "head": None, "attributes": [{"name": "n", "value": "v"}]}
    document = Document.from_dict(
        {"id": 0, "text": "Mira", "entities": [entity], "events": None, "extra_json": '{"a": 1}'}
    )
    assert (document.id, document.extra) == ("0", {"a": 1})
    assert document.to_dict()["entities"] == [MIRA | {"attributes": {"n": "v"}}]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"text": None}, 'needs a "text"'),
        ({"entities": "Mira"}, "must be a list"),
        ({"entities": [MIRA | {"end": 99}]}, "entity T1 has offsets 0-99, outside the text"),
        ({"entities": [MIRA | {"end": 0}]}, "the end must come after the start"),
        ({"entities": [MIRA | {"end": 3.5}]}, "whole numbers"),
        ({"entities": [MIRA | {"end": 5}]}, "quotes 'Mira', but the text at 0-5 is 'Mira '"),
        ({"entities": [MIRA | {"type": ""}]}, 'has no "type"'),
        ({"entities": [MIRA | {"score": "high"}]}, "must be a number"),
        ({"entities": [MIRA | {"score": float("inf")}]}, "must be a number"),
        ({"entities": [MIRA | {"fragments": [[0, 6]]}]}, "fragment outside"),
        ({"entities": [MIRA, MIRA]}, "the id T1 is used by two"),
        ({"relations": [{"type": "R", "source": "T1", "target": "T9"}]}, "names T9 as its target"),
        ({"events": [{"type": "X"}]}, "the trigger of event E1 must be an object"),
        ({"extra_json": "3"}, "must be a JSON object"),
    ],
)
def test_a_mistake_is_named(change, message):
    with pytest.raises(EventiveError, match=message):
        Document.from_dict(FULL | change)


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


@pytest.mark.parametrize("odd", [None, True, -1, 1.5, float("nan"), "", "x", [], [[]], [{}], {}, {"a": []}], ids=repr)
def test_any_value_in_any_place_is_read_or_refused_cleanly(odd):
    record = json.loads(json.dumps(FULL))
    for parent, key in list(places(record)):
        kept, parent[key] = parent[key], odd
        try:
            written = Document.from_dict(record).to_dict()
        except EventiveError:
            pass
        else:
            assert json.dumps(Document.from_dict(written).to_dict()) == json.dumps(written)
        parent[key] = kept


def test_as_documents_numbers_what_has_no_id_and_reads_lazily():
    read = as_documents(iter(["one", {"text": "two"}, Document("three", "x"), {"text": 4}]))
    assert [next(read).id for _ in range(3)] == ["1", "2", "x"]
    with pytest.raises(EventiveError, match=r"^document 4: "):
        next(read)


@pytest.mark.parametrize("single", ["text", {"text": "text"}, Document("text")])
def test_one_item_is_one_document(single):
    assert list(as_documents(single)) == [Document("text")]


def test_a_whole_corpus_is_not_taken_for_a_document():
    with pytest.raises(EventiveError, match=r"choose a split, as in corpus\['test'\]"):
        list(as_documents({"train": [FULL], "test": [FULL]}))
