import json
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from eventive import EventiveError, score
from eventive.commands import scoring
from tests.documents.samples import annotate, save

TEXT = "Mira met Orbis."
MEETING = [("met", "Meet", [("Entity", "Mira")])]
GOLD = annotate(TEXT, [("Mira", "PER"), ("Orbis", "ORG")], MEETING, [("NEAR", "Mira", "Orbis")])
PREDICTED = annotate(TEXT, [("Mira", "PER", 0.9), ("Orbis", "[red]\x1b[2J", 0.4)], MEETING, [("NEAR", "Orbis", "Mira")])


@pytest.fixture
def run(tmp_path):
    app = typer.Typer()
    app.command()(scoring.score)
    files = save(tmp_path / "gold.jsonl", GOLD), save(tmp_path / "predicted.jsonl", PREDICTED)

    def invoke(*options, gold=files[0], predicted=files[1]):
        return CliRunner().invoke(app, [str(gold), str(predicted), *options], catch_exceptions=False).stdout

    return invoke


def test_plain_json_is_only_the_scores(run):
    assert json.loads(run("--json")) == score(GOLD, PREDICTED)


def test_further_sections_stand_beside_the_scores(run):
    report = json.loads(run("--json", "--by", "label", "--errors", "--calibration"))
    assert list(report) == ["scores", "by_label", "errors", "calibration"]
    assert report["by_label"]["ORG"]["entity"]["recall"] == 0
    assert report["errors"]["entity"]["wrong_label"] == 1
    assert report["calibration"]["entity"]["ece"] == pytest.approx(0.25)


def test_tables_give_percentages_and_keep_labels_as_text(run):
    output = run("--by", "label", "--errors", "--calibration")
    rows = [" ".join(line.split()) for line in output.splitlines()]
    assert "entity 50.0 50.0 50.0 2 2 1" in rows
    assert r"entity [red]\x1b[2J 0.0 0.0 0.0 0 1 0" in rows
    assert "entity 1 0 0 0 1 0" in rows
    assert "entity 0.4-0.5 1 40.0 0.0" in rows
    assert "\x1b" not in output


def test_symmetric_relations_and_a_misspelt_one(run, caplog):
    assert json.loads(run("--json", "--symmetric", "NEAR"))["relation"]["f1"] == 1
    assert not caplog.text
    assert json.loads(run("--json", "--symmetric", "near"))["relation"]["f1"] == 0
    assert "'near' has no effect" in caplog.text


def test_a_split_of_a_corpus_is_scored(run, tmp_path):
    corpus = tmp_path / "corpus"
    save(corpus / "train.jsonl", annotate("Something else."))
    save(corpus / "test.jsonl", GOLD)
    assert json.loads(run("--json", "--split", "test", gold=corpus)) == score(GOLD, PREDICTED)
    assert json.loads(run("--json", "--split", "test", gold=corpus, predicted=corpus)) == score(GOLD, GOLD)
    with pytest.raises(EventiveError, match="different text"):
        run("--split", "train", gold=corpus)


def test_a_report_reads_generators_once_and_warns_once(capsys, caplog):
    scoring.print_report(iter([GOLD]), iter([]), as_json=True, by="language", errors=True)
    assert json.loads(capsys.readouterr().out)["errors"]["entity"]["missed"] == 2
    assert len(caplog.records) == 1


def test_scoring_and_viewing_import_nothing_heavy():
    code = (
        "import sys, eventive.commands.scoring, eventive.commands.view, eventive.documents.html;"
        "print({'torch', 'datasets', 'evaluate'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
