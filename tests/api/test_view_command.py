import pytest
import typer
from typer.testing import CliRunner

from eventive import Document, EventiveError
from eventive.commands.view import print_events, view
from eventive.documents.html import render_page
from tests.documents.samples import annotate, save, with_attributes

NEWS = annotate(
    "Mira joined Orbis.",
    [("Mira", "PER"), ("Orbis", "ORG")],
    [("joined", "Start", [("Person", "Mira", 0.5), ("Entity", "Orbis")], 0.9)],
)


def run(*arguments):
    app = typer.Typer()
    app.command()(view)
    assert CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout == ""


def test_a_page_is_written(tmp_path):
    run(save(tmp_path / "news.jsonl", NEWS), "--output", tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == render_page(NEWS, title="news.jsonl")


def test_gold_marks_the_mistakes(tmp_path):
    found, gold = save(tmp_path / "found.jsonl", Document(NEWS.text)), save(tmp_path / "gold.jsonl", NEWS)
    run(found, "--output", tmp_path / "page.html", "--gold", gold)
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert page == render_page(NEWS.text, gold=NEWS, title="found.jsonl against gold.jsonl")


def test_a_mistake_writes_nothing(tmp_path):
    found, gold = save(tmp_path / "found.jsonl", NEWS), save(tmp_path / "gold.jsonl", Document("Other."))
    before = found.read_bytes()
    with pytest.raises(EventiveError, match="different text"):
        run(found, "--output", tmp_path / "page.html", "--gold", gold)
    with pytest.raises(EventiveError, match="is an input"):
        run(found, "--output", found)
    assert found.read_bytes() == before and set(tmp_path.iterdir()) == {found, gold}


def test_events_print_as_each_document_arrives(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")

    def printed():
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]

    def arriving():
        yield with_attributes(NEWS, Negation="true")
        assert printed() == [
            "event trigger role argument",
            "document 1",
            "Start (Negation) joined 0.90 Person Mira 0.50",
            "Entity Orbis",
        ]
        yield Document("Nothing.", "2")

    print_events(arriving())
    assert printed() == ["document 2: no events"]


def test_text_is_neither_markup_nor_an_escape_nor_cut_short(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    odd = "[/b]:smile:\x1b[2J\u202e\ud83d " + "z" * 200
    print_events(annotate(f"met {odd}", [(odd, "X")], [("met", "Meet", [("[red]", odd)])]))
    output = capsys.readouterr().out
    assert r"[/b]:smile:\x1b[2J\u202e\ud83d" in output and "[red]" in output
    assert "\x1b" not in output and output.count("z") == 200
