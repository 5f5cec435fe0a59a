import io
import json
import subprocess
import sys

import pytest

from eventive.data_loaders import json_line, read_documents, stream_inputs
from eventive.documents import EventiveError
from tests.data_loaders.helpers import MIRA, write
from tests.data_loaders.test_formats import ONEIE


def read(folder, files, **options):
    return list(stream_inputs([write(folder, files)], **options))


def test_text_is_untouched_and_named_after_its_file(tmp_path, log):
    files = {"a.b.txt": "\ufeffOne\r\ntwo\r\n", "empty.txt": "", "x/a.b.txt": "{not} JSON", "p.png": b"\0", ".x": "y"}
    found = [(document.id, document.text) for document in read(tmp_path, files)]
    assert found == [("a.b", "One\r\ntwo\r\n"), ("empty", ""), ("x/a.b", "{not} JSON")]
    assert "not input, not read: 1" in log.text


@pytest.mark.parametrize(
    "files", [{"a.jsonl": [{"text": "a"}, MIRA]}, {"a.json": [ONEIE]}, {"d.txt": "a", "d.ann": ""}]
)
def test_ids_are_those_that_the_gold_gets(tmp_path, files):
    assert read(tmp_path, files) == read_documents(tmp_path)


def test_ids_do_not_collide_across_files(tmp_path):
    documents = read(tmp_path, {name: [{"text": "a"}, MIRA] for name in ("a.jsonl", "b.jsonl")})
    assert [document.id for document in documents] == ["a.jsonl:1", "d1", "b.jsonl:1", f"{tmp_path / 'b.jsonl'}:d1"]
    with pytest.raises(EventiveError, match="line 2: the id 'd1' is already used at line 1"):
        read(tmp_path / "twice", {"a.jsonl": [MIRA, MIRA]})


def test_documents_come_before_the_rest_is_read(tmp_path):
    documents = stream_inputs(write(tmp_path, {"a.jsonl": '{"text": "a"}\n{broken\n'}))
    assert next(documents).text == "a"
    with pytest.raises(EventiveError, match="line 2: broken JSON"):
        next(documents)


@pytest.mark.parametrize(
    ("content", "column", "texts"),
    [
        ('{"text": "é"}\n{"text": "b"}\n', None, ["é", "b"]),
        ('{"body": "é", "text": "x"}\n', "body", ["é"]),
        ("é\r\nb", None, ["é\r\nb"]),
        ("n,body\n1,é\n", "body", ["é"]),
    ],
)
def test_standard_input(monkeypatch, content, column, texts):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode()), "ascii"))
    assert [document.text for document in stream_inputs(["-"], column=column)] == texts


@pytest.mark.parametrize(
    "content",
    [
        'id,body,text\na,"One, two",007\nb,"Say ""hi""\nnow",\n',
        '\ufeffid,body,text\r\n\r\na,"One, two",007\r\n,,\r\nb,"Say ""hi""\nnow",',
        'sep=;\nid;body;text\na;One, two;007\nb;"Say ""hi""\nnow";\n',
        'Export,,\n\nID,Body ,text,\na,"One, two",007,\nb,"Say ""hi""\nnow",,\n',
        'id\tbody\ttext\na\tOne, two\t007\nb\t"Say ""hi""\nnow"\t\n',
        'id, body, text\na, "One, two", 007\nb, "Say ""hi""\nnow",\n',
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, content):
    lines = [json.loads(json_line(document)) for document in read(tmp_path, {"a.csv": content}, column="body")]
    found = [(line["id"], line["text"], line["column_text"]) for line in lines]
    assert found == [("a", "One, two", "007"), ("b", 'Say "hi"\nnow', "")]


def test_one_column_holds_commas_and_long_cells(tmp_path):
    documents = read(tmp_path, {"a.csv": "text\nOne, two; three\n" + "x" * 200_000})
    assert [(document.id, len(document.text)) for document in documents] == [("1", 15), ("2", 200_000)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,body\na,b\n", "no column named 'text'.*id,body"),
        ("id,text\na,One, two\n", "line 2: the row has 3 cells and the header 2"),
        ('id,text\na,b\nc,"open\nd,e\n', "line 3: broken quoting"),
        ("text,text\na,b\n", "two columns"),
        ("id,text\n", "no documents"),
    ],
)
def test_ambiguous_tables_are_refused(tmp_path, content, message):
    with pytest.raises(EventiveError, match=message):
        read(tmp_path, {"a.csv": content})


def test_a_missing_file_is_reported_before_any_reading(tmp_path):
    with pytest.raises(EventiveError, match=r"gone\.txt: there is no such file"):
        stream_inputs([tmp_path, tmp_path / "gone.txt"])


def test_reading_imports_neither_datasets_nor_torch():
    code = (
        "import sys; from eventive.data_loaders import read_corpus; read_corpus('starter');"
        "print({'datasets', 'torch'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
