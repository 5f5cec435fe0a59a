import os
import shutil
from pathlib import Path

import pytest
import torch

from eventive import EventiveError, cli
from eventive.trainers.checkpoints import checkpoints_in, is_whole
from tests.hub import killed_runs
from tests.hub.support import MODEL_FILES, MODELS, TRAINERS, finish, start, write_corpus
from tests.tiny import corpus


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        cli.main(list(map(str, arguments)))
    return stop.value.code


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def killed(encoders, tmp_path_factory):
    """The folders that killed runs have left, beside those of runs that were left alone."""
    if not hasattr(os, "fork") or torch.accelerator.is_available():
        pytest.skip("runs repeat exactly only on a CPU, and these are forked")
    root = tmp_path_factory.mktemp("killed")
    write_corpus(root / "data", copies=8)  # enough gold to choose the best checkpoint by
    for model in MODELS:
        (root / f"{model}.yaml").write_text(killed_runs.SETTINGS % killed_runs.BATCH_SIZES[model])
    finish(start("tests.hub.killed_runs", root, encoders()))
    for model in MODELS:
        assert run(*killed_runs.command(root, encoders(), model, "whole")) == 0
    return root


@pytest.mark.parametrize(
    ("model", "moment", "said"),
    [
        ("jseegraph", "before any checkpoint", "starts from the beginning"),
        ("jseegraph", "saving the weights", "checkpoint-2."),
        ("jseegraph", "saving the state", "checkpoint-4."),
        ("jseegraph", "rotating checkpoints", "checkpoint-6."),
        ("jseegraph", "the final save", "checkpoint-6."),
        ("jseegraph", "clearing up", "Resuming from"),
        ("metor", "saving the state", "checkpoint-4."),
    ],
)
def test_a_killed_and_resumed_run_ends_as_one_left_alone(killed, encoders, model, moment, said, capsys):
    (killed / model / moment).rename(killed / model / f"{moment}, moved")
    assert run(*killed_runs.command(killed, encoders(), model, f"{moment}, moved"), "--resume") == 0
    assert said in capsys.readouterr().err
    resumed, whole = (killed / model / name / "model" for name in (f"{moment}, moved", "whole"))
    assert {path.name for path in resumed.iterdir()} == {*MODEL_FILES, "trainer_state.json"}
    assert [name for name in MODEL_FILES if (resumed / name).read_bytes() != (whole / name).read_bytes()] == []


@pytest.fixture
def trainer(encoders, tmp_path):
    """Makes trainers that keep their last weights, and write checkpoints every second step."""
    usual = {"max_steps": 5, "save_strategy": "steps", "save_steps": 2, "per_device_train_batch_size": 2}

    def make(model="jseegraph", documents=None, folder="out", **changes):
        return TRAINERS[model](encoders(), documents or corpus(), tmp_path / folder, **{**usual, **changes})

    return make


def unfinished(trainer, **options):
    """The folder of a run that stopped between its last checkpoint and its final save."""
    run = trainer(**options)
    run.train()
    folder = Path(run.args.output_dir)
    (folder / "config.json").unlink()
    return folder


@pytest.mark.parametrize("damaged", ["optimizer.pt", "rng_state.pth", "trainer_state.json", None])
def test_the_last_weights_are_the_same_after_a_file_was_cut_short(trainer, model, damaged):
    folder = unfinished(trainer, model=model)
    weights, (last, _) = (folder / "model.safetensors").read_bytes(), checkpoints_in(folder)
    if damaged:
        os.truncate(last / damaged, (last / damaged).stat().st_size - 30)
    assert is_whole(last) == (not damaged)
    resumed = trainer(model)
    resumed.train(resume_from_checkpoint=True)
    assert resumed.state.global_step == 5 and (folder / "model.safetensors").read_bytes() == weights


def test_another_runs_checkpoints_are_neither_mixed_in_nor_lost_unasked(trainer, caplog):
    folder = unfinished(trainer)
    before = contents(folder)
    for changes, resume, cause in [
        ({}, None, "checkpoints of an earlier run"),
        ({"documents": corpus()[::-1]}, True, "training data was"),
        ({"seed": 1}, True, "seed was 42 and is now 1"),
        ({"settings": {"window_size": 32}}, True, "window_size was 256"),
        ({}, str(folder / "checkpoint-4"), "checkpoint-5 is not part of the run"),
        ({}, str(folder / "absent"), "not a whole checkpoint"),
    ]:
        with pytest.raises(EventiveError, match=cause):
            trainer(**changes).train(resume)
    assert contents(folder) == before
    trainer(max_steps=2, overwrite_output_dir=True).train()
    assert [path.name for path in checkpoints_in(folder)] == ["checkpoint-2"]
    assert "checkpoint-5, checkpoint-4" in caplog.text


def test_a_checkpoint_of_another_program_is_not_removed(trainer, tmp_path):
    (tmp_path / "out" / "checkpoint-9").mkdir(parents=True)
    (tmp_path / "out" / "checkpoint-9" / "weights.bin").write_text("precious")
    with pytest.raises(EventiveError, match="checkpoint-9 is not part of the run"):
        trainer().train(True)


def test_a_run_can_be_made_longer(trainer, caplog):
    trainer().train()
    assert trainer(max_steps=7).train(True).global_step == 7 and "max_steps was 5 and is now 7" in caplog.text


def test_a_model_is_not_overwritten_and_the_command_says_so_before_reading_anything(trainer, saved, tmp_path, capsys):
    folder = shutil.copytree(saved / "metor", tmp_path / "out")
    before = contents(folder)
    assert run("train", tmp_path / "absent", "--output", folder) == 1
    assert "already holds a model" in capsys.readouterr().err
    assert run("train", tmp_path / "absent", "--output", folder, "--resume") == 0
    assert "Nothing to resume" in capsys.readouterr().err
    for resume in (None, True):
        with pytest.raises(EventiveError, match="overwrite_output_dir"):
            trainer().train(resume)
    assert contents(folder) == before
    trainer(overwrite_output_dir=True).train()
    assert '"jseegraph"' in (folder / "config.json").read_text()
