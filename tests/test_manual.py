"""Runs the Python of the README and the manual, each page's blocks in order, with tiny stand-ins for what they name."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
import typer
import yaml

from eventive import Extractor, write_documents
from eventive.cli import app
from eventive.trainers.recipe import build_trainer
from tests.tiny import corpus
from tests.tiny_metor import metor_trainer

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def pages_with(language):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, language)], ids=lambda p: p.name)


@pytest.fixture(scope="module")
def stand_ins(encoders, model_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    metor_trainer(encoders(), corpus(), folder / "roles", max_steps=2).train()
    for split in ("train", "dev", "test"):
        write_documents([replace(d, id=split + d.id) for d in corpus()], folder / "data" / f"{split}.jsonl")
    (folder / "split").mkdir()
    (folder / "split" / "train.txt").write_text("APW_ENG_20990314.0101")
    return {
        "me/events": model_folder,
        "eventive-demo/model": model_folder,
        "me/roles": folder / "roles",
        "my_annotations/": folder / "data",
        "FacebookAI/xlm-roberta-base": encoders(),
        "google-bert/bert-base-uncased": encoders(),
        "google-bert/bert-base-cased": encoders(),
        "ace_2005_td_v7": ROOT / "tests/fixtures/ldc-samples/ace_2005_td_v7",
        "ace05-en": folder / "split",
    }


@pages_with("python")
def test_python_runs(page, stand_ins, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        if "push_to_hub(" in block:  # tests/hub runs these against a mock Hub
            continue
        for name, path in stand_ins.items():
            block = block.replace(f'"{name}"', repr(str(path)))
        exec(compile(block, page.name, "exec"), names)
    assert len(names) > 1


@pages_with("bash")
def test_commands_have_the_options_that_they_are_shown_with(page):
    commands = typer.main.get_command(app).commands
    text = "".join(blocks(page, "bash")).replace("\\\n", " ")
    for line in re.findall(r"(?:^|-m |/)eventive (.*)", text, re.MULTILINE):
        name, *words = shlex.split(line, comments=True)
        known = {option for parameter in commands[name].params for option in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= known, line


def test_the_sample_config_is_accepted(encoders, tmp_path):
    (settings,) = blocks(ROOT / "docs" / "training.md", "yaml")
    settings = yaml.safe_load(settings.replace("Sibling", "Based"))
    trainer = build_trainer({"train": corpus()}, "jseegraph", str(encoders()), tmp_path, settings)
    assert trainer.args.learning_rate == 5e-5
    assert Extractor(trainer.model, trainer.processing_class).schema.symmetric_relations == ("Based",)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], anchor
