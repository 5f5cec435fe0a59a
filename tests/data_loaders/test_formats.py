import json

import pytest

from eventive.data_loaders import read_corpus, read_documents, write_documents
from eventive.documents import Document, EventiveError
from tests.data_loaders.helpers import MIRA, facts, write

TOKENS = ["Mira", "joined", "Orbis", "."]
ONEIE = {
    "doc_id": "d",
    "sent_id": "d-0",
    "tokens": TOKENS,
    "entity_mentions": [
        {"id": "e0", "text": "Mira", "entity_type": "PER", "start": 0, "end": 1},
        {"id": "e1", "text": "Orbis", "entity_type": "ORG", "start": 2, "end": 3},
    ],
    "relation_mentions": [
        {
            "relation_type": "ORG-AFF",
            "arguments": [{"entity_id": "e1", "role": "Arg-2"}, {"entity_id": "e0", "role": "Arg-1"}],
        }
    ],
    "event_mentions": [
        {
            "id": "v0",
            "event_type": "Start",
            "trigger": {"text": "joined", "start": 1, "end": 2},
            "arguments": [{"entity_id": "e0", "role": "Person"}],
        }
    ],
}
DYGIE = {
    "doc_key": "d",
    "sentences": [["Hello", "."], TOKENS],
    "ner": [[], [[2, 2, "PER"], [4, 4, "ORG"]]],
    "relations": [[], [[2, 2, 4, 4, "ORG-AFF"]]],
    "events": [[], [[[3, "Start"], [2, 2, "Person"]]]],
    "clusters": [[[2, 2], [4, 4]]],
}
EEQA = {
    "sentence": TOKENS,
    "s_start": 10,
    "ner": [],
    "relation": [],
    "event": [[[11, 11, "Start"], [10, 10, "Person"]]],
}
PERSON = {"text": "Mira", "entity-type": "PER:Individual", "start": 0, "end": 1}
JMEE = {
    "sentence": "Mira joined (Orbis).",
    "words": ["Mira", "joined", "-LRB-", "Orbis", "-RRB-", "."],
    "golden-entity-mentions": [
        {**PERSON, "head": {"text": "Mira", "start": 0, "end": 1}},
        {"text": "Orbis", "entity-type": "ORG:Commercial", "start": 3, "end": 4},
    ],
    "golden-event-mentions": [
        {
            "event_type": "Start",
            "trigger": {"text": "joined", "start": 1, "end": 2},
            "arguments": [{"role": "Person", **PERSON}],
        }
    ],
}
MENTION = {"id": "e0", "mention": "Mira", "position": [0, 4]}
TRIGGER = {"trigger_word": "joined", "position": [5, 11], "arguments": [{"role": "Person", "mentions": [MENTION]}]}
OMNIEVENT = {
    "id": "d-0",
    "text": MIRA["text"],
    "events": [{"type": "Start", "triggers": [TRIGGER]}],
    "negative_triggers": [],
    "entities": [{"type": "PER", "mentions": [MENTION]}],
}
MRP = {
    "id": "d-0",
    "input": MIRA["text"],
    "tops": [0],
    "nodes": [
        {"id": 0},
        {"id": 1, "label": "PER", "anchors": [{"from": 0, "to": 4}]},
        {"id": 2, "label": "ORG", "anchors": [{"from": 12, "to": 17}]},
        {"id": 3, "label": "trigger", "anchors": [{"from": 5, "to": 11}]},
    ],
    "edges": [
        {"source": 0, "target": 3, "label": "Start"},
        {"source": 3, "target": 1, "label": "Person"},
        {"source": 1, "target": 2, "label": "ORG-AFF"},
    ],
}
WORDS = [{"word": "Mira", "span": [0, 4], "role": "Person"}, {"word": "joined", "span": [5, 11], "role": "trigger"}]
FEWFC = {"id": "d", "content": MIRA["text"], "events": [{"type": "Start", "mentions": WORDS}]}

BOTH, LINK = [("ORG", "Orbis"), ("PER", "Mira")], [("ORG-AFF", "Mira", "Orbis")]
EXAMPLES = {
    "jsonl": (MIRA, BOTH, LINK),
    "oneie": (ONEIE, BOTH, LINK),
    "dygie": (DYGIE, BOTH, LINK),
    "eeqa": (EEQA, [("Entity", "Mira")], []),
    "jmee": (JMEE, BOTH, []),
    "omnievent": (OMNIEVENT, [("PER", "Mira")], []),
    "mrp": (MRP, BOTH, LINK),
    "fewfc": (FEWFC, [("Entity", "Mira")], []),
}
SAVED = {
    "lines": lambda record: json.dumps(record) + "\n",
    "windows": lambda record: "\ufeff\r\n" + json.dumps(record) + "  \r\n\r\n",
    "array": lambda record: json.dumps([record]),
    "indented array": lambda record: json.dumps([record], indent=2),
    "indented object": lambda record: json.dumps(record, indent=2),
}


def read(folder, *records, **options):
    return read_documents(write(folder, {"data.json": list(records)}), **options)


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", EXAMPLES)
def test_each_format_is_recognised_however_it_is_saved(tmp_path, name, saved):
    record, entities, relations = EXAMPLES[name]
    (document,) = read_documents(write(tmp_path, {"data.json": SAVED[saved](record)}))
    assert facts(document) == (entities, relations, [("Start", "joined", [("Person", "Mira")])])


def test_a_sentence_keeps_its_source_tokens_and_own_text(tmp_path):
    (document,) = read(tmp_path, ONEIE | {"sentence": "Mira  joined Orbis.", "lang": "en", "topic": 3})
    assert (document.id, document.doc_id, document.language, document.extra) == ("d-0", "d", "en", {"topic": 3})
    assert (document.text, document.sentences) == ("Mira  joined Orbis.", ((0, 19),))
    assert [document.text[start:end] for start, end in document.tokens] == TOKENS
    (document,) = read(tmp_path, ONEIE | {"sentence": "Something else"})
    assert (document.text, document.extra) == ("Mira joined Orbis .", {"original_text": "Something else"})


def test_chinese_characters_are_joined_without_spaces(tmp_path):
    entity = {"id": "e", "entity_type": "X", "start": 1, "end": 4, "text": "买 3 辆"}
    (document,) = read(tmp_path, {"tokens": list("他买3辆车"), "entity_mentions": [entity]})
    assert (document.text, document.entities[0].text) == ("他买3辆车", "买3辆")


def test_details_of_dygie_and_jmee(tmp_path):
    (document,) = read(tmp_path, DYGIE)
    assert [document.text[start:end] for start, end in document.sentences] == ["Hello .", "Mira joined Orbis ."]
    assert [entity.cluster for entity in document.entities] == ["C1", "C1"]
    (document,) = read(tmp_path, JMEE)
    assert document.text == JMEE["sentence"]
    assert (document.entities[0].subtype, document.entities[0].head.text) == ("Individual", "Mira")


@pytest.mark.parametrize("anchors", [[(0, 3), (8, 11)], [(0, 2), (4, 6)]])
def test_chinese_graphs_with_and_without_counted_spaces(tmp_path, anchors):
    graphs = [{"input": "警方逮捕男子", "nodes": [{"id": 1, "anchors": [{"from": a, "to": b}]}]} for a, b in anchors]
    assert [document.entities[0].text for document in read(tmp_path, *graphs)] == ["警方", "男子"]


def with_entity(**changes):
    return json.dumps({"text": "Mira", "entities": [{"type": "PER", "start": 0, "end": 4} | changes]})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a"', "broken JSON"),
        ('{"text": "a", "text": "b"}', "occurs twice"),
        ('{"words": "a"}', 'needs a "text"'),
        (json.dumps(MIRA), "already used at .*line 1"),
        (with_entity(end=40), "outside the text"),
        (with_entity(start="0"), "whole numbers"),
        (with_entity(text="Orbis"), "quotes 'Orbis'"),
        (json.dumps(MIRA | {"id": "d2", "entities": []}), "names T1"),
    ],
)
def test_a_bad_line_is_named_or_skipped(tmp_path, log, line, message):
    write(tmp_path, {"data.jsonl": f"{json.dumps(MIRA)}\n\n{line}\n"})
    with pytest.raises(EventiveError, match=rf"data\.jsonl, line 3: .*{message}"):
        read_documents(tmp_path)
    assert read_documents(tmp_path, skip_bad=True)[0] == Document.from_dict(MIRA)
    assert "left out: 1" in log.text


@pytest.mark.parametrize(("end", "quote"), [(1, "Mira joined"), (2, "Mira")])
def test_token_offsets_with_the_wrong_end_are_refused(tmp_path, end, quote):
    entity = {"id": "e", "entity_type": "X", "start": 0, "end": end, "text": quote}
    with pytest.raises(EventiveError, match="line 1: entity e quotes"):
        read(tmp_path, {"tokens": TOKENS, "entity_mentions": [entity]})


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_other_encodings_are_refused_by_name(tmp_path, encoding):
    with pytest.raises(EventiveError, match=r"a\.jsonl, line 1: .*save the file as UTF-8"):
        read_documents(write(tmp_path, {"a.jsonl": '{"text": "René"}'.encode(encoding)}))


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a.jsonl", "b.jsonl"], {"train": ["a.jsonl:1", "b.jsonl:1"]}),
        (["Training.json", "dev.oneie.json", "test_base.jsonl"], {"train": ["1"], "validation": ["1"], "test": ["1"]}),
        (["x/training_data/devel/a.jsonl", "x/training_data/train/a.jsonl"], {"train": ["1"], "validation": ["1"]}),
        (["all.jsonl", "testing.jsonl"], {"train": ["1"], "test": ["1"]}),
        (["train.jsonl", "predictions.jsonl"], {"train": ["1"]}),
    ],
)
def test_splits_come_from_names(tmp_path, names, expected):
    corpus = read_corpus(write(tmp_path, {name: [{"text": "a"}] for name in names} | {"schema.json": [{"x": 1}]}))
    assert {split: [document.id for document in part] for split, part in corpus.items()} == expected


def test_one_split_or_all_of_them(tmp_path):
    write(tmp_path, {"train.jsonl": [{"text": "a"}], "dev.jsonl": [{"text": "b"}, {"text": "c"}]})
    assert [document.id for document in read_documents(tmp_path, split="Develop")] == ["1", "2"]
    assert [document.id for document in read_documents(tmp_path)] == ["train/1", "validation/1", "2"]
    with pytest.raises(EventiveError, match="no test split; it has train, validation"):
        read_documents(tmp_path, split="test")


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({}, {}, "holds no documents"),
        ({".DS_Store": b"\0", "train.jsonl": "\n"}, {}, "holds no documents"),
        ({"a.jsonl": "{"}, {"skip_bad": True}, "holds no documents; bad documents left out: 1"),
        ({"a.jsonl": [MIRA], "b.jsonl": [ONEIE]}, {}, "holds jsonl .* and oneie"),
        ({"a.jsonl": [MIRA]}, {"format": "xml"}, "no format named"),
        ({"a.jsonl": [MIRA]}, {"format": "oneie"}, "line 1: the oneie format needs the key 'tokens'"),
        ({"a.jsonl": [MIRA]}, {"variant": "e+"}, "applies to ACE 2005"),
        ({"a.parquet": "text"}, {}, r"a\.parquet: the table cannot be read"),
    ],
)
def test_data_that_cannot_be_read(tmp_path, files, options, message):
    with pytest.raises(EventiveError, match=message):
        read_corpus(write(tmp_path, files), **options)


def test_language_filters_documents_that_name_one(tmp_path):
    records = [{"text": "a", "language": "en"}, {"text": "b", "language": "es"}, {"text": "c"}]
    assert [(d.text, d.language) for d in read(tmp_path, *records, language="Spanish")] == [("b", "es"), ("c", "es")]


def test_writing_oneie_cuts_tokens_and_counts_what_it_loses(tmp_path, log):
    text = "Mira's antiOrbis talk. It ended."
    entities = [
        {"id": "T1", "type": "PER", "start": 0, "end": 4},
        {"id": "T2", "type": "ORG", "start": 11, "end": 16, "score": 0.5},
    ]
    talk = {"type": "Talk", "trigger": {"start": 17, "end": 21}, "arguments": [{"role": "Topic", "target": "T2"}]}
    links = [{"role": "Theme", "target": "E1"}, {"role": "Agent", "target": "T1"}]
    events = [talk, {"type": "End", "trigger": {"start": 26, "end": 31}, "arguments": links}]
    write_documents([{"id": "d", "text": text, "entities": entities, "events": events}], tmp_path / "o.json", "oneie")
    first, second = read_documents(tmp_path / "o.json")
    assert (first.text, second.text, second.doc_id) == ("Mira's antiOrbis talk.", "It ended.", "d")
    assert facts(first) == (BOTH, [], [("Talk", "talk", [("Topic", "Orbis")])])
    assert facts(second) == ([], [], [("End", "ended", [])])
    for loss in ("arguments that link to an event", "arguments across sentences", "scores"):
        assert f"{loss} not written: 1" in log.text


def test_brat_files_stay_inside_their_folder(tmp_path):
    names = ["../up", "a/b", "a_b", "A_B", ".hidden", "x" * 400]
    write_documents([Document(name, name) for name in names], tmp_path / "out", "brat")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert sorted(document.text for document in read_documents(tmp_path / "out")) == sorted(names)
