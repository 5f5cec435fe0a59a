import json

import pytest

from eventive.cli import main
from eventive.data_loaders import read_corpus
from tests.data_loaders.helpers import MIRA, SAMPLES, facts, write


@pytest.fixture
def run(capsys):
    def command(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return command


@pytest.mark.parametrize("to", ["jsonl", "brat", "oneie"])
def test_convert_writes_each_split(run, tmp_path, to):
    source = write(tmp_path / "in", {"train.jsonl": [MIRA], "dev.jsonl": [MIRA]})
    code, out, _ = run("convert", source, "--output", tmp_path / "out", "--to", to)
    assert (code, out) == (0, "")
    before, after = ({k: list(map(facts, v)) for k, v in read_corpus(f).items()} for f in (source, tmp_path / "out"))
    assert after == before


def test_convert_keeps_an_ldc_corpus_whole_or_says_what_is_lost(run, tmp_path):
    data = ("ace05", "--data-dir", SAMPLES, "--language", "en", "--language", "zh")
    run("convert", *data, "--output", tmp_path / "a")
    assert read_corpus(tmp_path / "a" / "train.jsonl") == read_corpus("ace05", data_dir=SAMPLES, language=["en", "zh"])
    assert "extents not written: 49" in run("convert", *data, "--output", tmp_path / "b", "--to", "brat")[2]


def test_bad_input_gives_one_line_and_no_output(run, tmp_path):
    source = write(tmp_path / "in", {"train.jsonl": [MIRA], "test.jsonl": '{"text": "a"}\n{"text": \n'})
    code, out, err = run("convert", source, "--output", tmp_path / "out")
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert "test.jsonl, line 2: broken JSON" in err
    assert not (tmp_path / "out").exists()
    assert run("convert", source, "--output", tmp_path / "out", "--skip-bad")[0] == 0


def test_inspect_counts_a_worked_example(run, tmp_path):
    # "Mira joined" holds an entity and a trigger; the trigger has two events; "She" is in another sentence.
    more = [{"id": "T3", "type": "X", "start": 0, "end": 11}, {"id": "T4", "type": "PER", "start": 20, "end": 23}]
    twin = MIRA["events"][0] | {"id": "E2", "arguments": [{"role": "Agent", "target": "T4"}]}
    record = MIRA | {"text": "Mira joined Orbis . She left.", "entities": MIRA["entities"] + more}
    write(tmp_path, {"a.jsonl": [record | {"events": [*MIRA["events"], twin]}, {"text": 3}]})
    summary = json.loads(run("inspect", tmp_path, "--json", "--skip-bad")[1])
    sizes = {"documents": 1, "sentences": 2, "events": 2, "arguments": 2, "entities": 4, "relations": 1}
    assert summary["splits"] == {"train": sizes | {"cross_sentence_links": 1}}
    assert summary["inventory"] == {"event_types": 1, "roles": 2, "entity_types": 3, "relation_types": 1}
    pairs = {"trigger_trigger": 1, "entity_entity": 1, "trigger_entity": 2}
    assert summary["nesting"] == pairs | {"nested_sentences": 1, "sentences": 2}
    assert [(problem["what"], problem["count"]) for problem in summary["problems"]] == [("bad documents left out", 1)]
    assert "published" not in run("inspect", tmp_path, "--skip-bad")[1]


def test_inspect_shows_published_counts_beside_ours(run):
    lines = [line.split() for line in run("inspect", SAMPLES / "ace_2005_td_v7", "--variant", "e++")[1].splitlines()]
    at = next(number for number, line in enumerate(lines) if line[:2] == ["en", "train"])
    assert (lines[at][2], lines[at][4]) == ("3", "12")
    assert lines[at + 1] == ["published", "19,371", "4,419", "6,609", "47,546", "7,172"]
    assert ["published", "0", "13,387", "716", "5,315", "21,044"] in lines
