"""Writing and reading gives the document back, and damage gives our error and no other."""

import contextlib
import copy
import json
import tempfile
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eventive.data_loaders import read_documents, stream_inputs, write_documents
from eventive.documents import Document, EventiveError
from eventive.documents.nesting import nested_pairs, nested_sentences
from tests.data_loaders.helpers import SAMPLES, facts, write
from tests.data_loaders.test_brat import ANN, TEXT
from tests.data_loaders.test_formats import EXAMPLES

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
LABELS = st.sampled_from(["PER", "Life:Die", "two words", "质押"])
ROLES = st.sampled_from(["Theme", "Acts-on", "Arg1", "Treatment.Drug"])
VALUES = st.sampled_from([None, True, -1, 0, 2, 10**30, 1.5, float("nan"), "", "T1", "\ud800", [], [[]], [1], {}, [{}]])


@st.composite
def documents(draw):
    text = draw(st.text("ab. \t\r\n\u2028\ufeff中🎣e\u0301", min_size=4, max_size=30))

    def span():
        size = draw(st.sampled_from([2, 2, 4]))
        edges = sorted(draw(st.sets(st.integers(0, len(text)), min_size=size, max_size=size)))
        return {"start": edges[0], "end": edges[-1], "fragments": [edges[:2], edges[2:]] if size == 4 else None}

    def labels():
        attributes = draw(st.dictionaries(st.sampled_from(["Negation", "tense"]), st.sampled_from(["true", "Past"])))
        return {"type": draw(LABELS), "subtype": draw(st.none() | LABELS), "attributes": attributes}

    entities = [{"id": f"T{n + 1}", **labels(), **span()} for n in range(draw(st.integers(1, 4)))]
    events = [{"id": f"E{n + 1}", **labels(), "trigger": span()} for n in range(draw(st.integers(0, 3)))]
    names = st.sampled_from([node["id"] for node in entities + events])
    for event in events:
        event["arguments"] = draw(st.lists(st.fixed_dictionaries({"role": ROLES, "target": names}), max_size=3))
    relations = [
        {"id": f"R{n + 1}", **labels(), "source": draw(names), "target": draw(names)}
        for n in range(draw(st.integers(0, 2)))
    ]
    return Document.from_dict(
        {"id": "d.1", "text": text, "entities": entities, "events": events, "relations": relations}
    )


def rewritten(document, format):
    with tempfile.TemporaryDirectory() as folder:
        write_documents([document], Path(folder) / "out", format)
        return read_documents(Path(folder) / "out")


@quick
@given(documents())
def test_brat_and_json_lines_give_the_document_back(document):
    assert rewritten(document, "brat") == [document]
    document = replace(document, text=document.text + "\ud800", language="zh", extra={"mine": [1, None]})
    assert rewritten(document, "jsonl") == [document]


@quick
@given(documents())
def test_oneie_keeps_every_visible_mention(document):
    entities = sorted(entity for line in rewritten(document, "oneie") for entity in facts(line)[0])
    assert entities == sorted((label, text.strip()) for label, text in facts(document)[0] if text.strip())


@quick
@given(documents())
def test_nesting_equals_comparing_every_pair(document):
    def characters(offsets):
        return set(range(*offsets))

    nodes = document.nodes().values()
    shared = {frozenset((a.id, b.id)): characters(a.offsets) & characters(b.offsets) for a, b in combinations(nodes, 2)}
    found = [frozenset((a.id, b.id)) for a, b in nested_pairs(document)]
    assert sorted(map(sorted, found)) == sorted(sorted(pair) for pair, both in shared.items() if both)
    for sentence, nested in nested_sentences(document).items():
        assert nested == any(both & characters(sentence) for both in shared.values())


def survives(files, read=read_documents):
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), files)
        for options in [{}, {"skip_bad": True}] if read is read_documents else [{}]:
            with contextlib.suppress(EventiveError):
                for document in read(folder, **options):
                    assert all(document.text[slice(*node.offsets)] == node.text for node in document.nodes().values())


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@pytest.mark.parametrize("name", EXAMPLES)
@quick
@given(data=st.data())
def test_wrong_values_give_our_error(name, data):
    record = copy.deepcopy(EXAMPLES[name][0])
    parent, key = data.draw(st.sampled_from(list(slots(record))))
    if data.draw(st.integers(0, 4)):
        parent[key] = data.draw(VALUES)
    else:
        del parent[key]
    survives({"a.jsonl": json.dumps(record)})


def sample(pattern):
    return {path.name: path.read_bytes() for path in sorted(SAMPLES.rglob(pattern)) if "expected" not in path.name}


FILES = {
    "brat": {"d.txt": TEXT.encode(), "d.ann": ANN.encode()},
    "json": {"a.json": json.dumps([EXAMPLES["jsonl"][0]], indent=1).encode()},
    "ace": sample("ALH*"),
    "ere": sample("ENG_DF*"),
    "csv": {"a.csv": b'id,text,n\r\na,"one, ""two""",1\r\nb,three,2\r\n'},
}


@pytest.mark.parametrize("name", FILES)
@quick
@given(data=st.data())
def test_damaged_bytes_give_our_error(name, data):
    files = dict(FILES[name])
    victim = data.draw(st.sampled_from(sorted(files)))
    start = data.draw(st.integers(0, len(files[victim])))
    end = start + data.draw(st.sampled_from([0, 1, 3, 40, 10**6]))
    filling = data.draw(st.sampled_from([b"", b"9", b" ", b"\n", b"\r", b'"', b"<", b"&", b":", b"\xff", b"\0"]))
    files[victim] = files[victim][:start] + filling + files[victim][end:]
    survives(files, stream_inputs if name == "csv" else read_documents)
