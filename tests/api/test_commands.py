"""The commands that need a model, run as a user would."""

import io
import json
import subprocess
import sys

import pytest

from eventive import Document, Extractor, read_documents, write_documents
from eventive.cli import main
from tests.tiny import SMALL_HEADS, corpus, graph_of


@pytest.fixture
def run(capsys):
    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as end:
            main(list(map(str, arguments)))
        return end.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def data(tmp_path):
    write_documents(corpus(), tmp_path / "data.jsonl")
    return tmp_path / "data.jsonl"


def test_train_takes_any_field_from_a_config_and_leaves_a_model(run, data, encoders, tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text(
        "\ufeffpreset: paper\r\nquery_layers: 1\r\nlearning_rate: 1e-4\r\nschema:\r\n  symmetric_relations: [Based]\r\n"
    )
    code, out, err = run(
        "train", data, "--encoder", encoders(), "--output", tmp_path / "m", "--config", config, "--epochs", 2
    )
    saved = Extractor.from_pretrained(tmp_path / "m").model.config
    assert (code, out) == (0, "") and "cannot represent" in err and not list((tmp_path / "m").glob("checkpoint*"))
    assert (saved.query_layers, saved.label_dropout, saved.schema.symmetric_relations) == (1, 0.8, ("Based",))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("learning_rat: 1", "did you mean 'learning_rate'"),
        ("a: 1\n b: 2", "config.yaml, line 2"),
        ("learning_rate: fast", "learning_rate cannot be 'fast'"),
        ("preset: best", "no preset 'best'"),
        ("- 1", "name: value"),
        (
            json.dumps({**SMALL_HEADS, "head_learning_rate": 1e30, "max_steps": 20, "save_strategy": "no"}),
            "loss became",
        ),
    ],
)
def test_a_bad_config_gives_one_line_and_no_model(run, data, encoders, tmp_path, content, cause):
    (tmp_path / "config.yaml").write_text(content)
    code, _, err = run(
        "train", data, "--encoder", encoders(), "--output", tmp_path / "m", "--config", tmp_path / "config.yaml"
    )
    assert code == 1 and cause in err.splitlines()[-1] and not list(tmp_path.glob("m/*"))


def test_evaluate_gives_what_extract_and_then_score_give(run, data, model_folder, tmp_path):
    options = ["--threshold", 0.001]
    assert run("extract", model_folder, data, "--output", tmp_path / "found.jsonl", *options)[:2] == (0, "")
    evaluated = json.loads(run("evaluate", model_folder, data, "--json", *options)[1])
    assert evaluated == json.loads(run("score", data, tmp_path / "found.jsonl", "--json")[1])
    assert evaluated["arg_c"]["recall"] == 1


def test_extract_reads_text_files_and_standard_input_alike(run, model_folder, tmp_path, monkeypatch):
    text = corpus()[0].text
    (tmp_path / "note.txt").write_text(text)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    for source in (["--text", text], [tmp_path / "note.txt"], ["-"]):
        (line,) = run("extract", model_folder, *source)[1].splitlines()
        assert graph_of(Document.from_dict(json.loads(line))) == graph_of(corpus()[0])
    empty = json.loads(run("extract", model_folder, "--text", "")[1])
    assert empty == {"id": "1", "text": "", "entities": [], "relations": [], "events": []}


def test_a_broken_line_leaves_an_earlier_output_as_it_was(run, data, model_folder, tmp_path):
    data.write_text(data.read_text() + '{"text": \n')
    (tmp_path / "found.jsonl").write_text("earlier")
    code, _, err = run("extract", model_folder, data, "--output", tmp_path / "found.jsonl")
    assert code == 1 and "data.jsonl, line 6" in err and (tmp_path / "found.jsonl").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.jsonl", "found.jsonl"]


def test_extract_does_not_write_over_its_input(run, data, model_folder):
    assert run("extract", model_folder, data, "--output", data)[0] == 1 and read_documents(data) == corpus()


def test_the_demo_trains_once_and_draws_the_users_text(run, encoders, tmp_path):
    code, out, _ = run("demo", "--output", tmp_path, "--encoder", encoders(), "--epochs", 0.03)
    weights = (tmp_path / "model" / "model.safetensors").stat().st_mtime_ns
    assert code == 0 and "model-made labels" in out and "trg_c" in out
    assert "Attack" in Extractor.from_pretrained(tmp_path / "model").schema.event_types
    assert run("demo", "--output", tmp_path, "--text", "Zorblat left.")[0] == 0
    assert "Zorblat" in (tmp_path / "events.html").read_text()
    code, _, err = run("demo", "--output", tmp_path, "--model", "metor")
    assert code == 1 and "another --output" in err
    assert (tmp_path / "model" / "model.safetensors").stat().st_mtime_ns == weights


def test_the_metor_demo_brings_its_own_triggers(run, encoders, tmp_path):
    assert run("demo", "--output", tmp_path, "--model", "metor", "--encoder", encoders(), "--epochs", 0.02)[0] == 0
    kinds = [Extractor.from_pretrained(tmp_path / name).model.config.model_type for name in ("model", "triggers")]
    assert kinds == ["metor", "jseegraph"] and "Dorvath" in (tmp_path / "events.html").read_text()


def test_light_commands_start_without_torch(data, tmp_path):
    commands = [["--help"], ["score", data, data], ["inspect", data], ["convert", data, "--output", tmp_path / "c"]]
    script = f"""
import sys
from eventive.cli import main
for command in {[list(map(str, command)) for command in commands]}:
    try:
        main(command)
    except SystemExit as end:
        assert not end.code, command
assert not {{"torch", "transformers", "datasets"}} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
