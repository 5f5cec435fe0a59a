import json
import runpy
import sys

import pytest
import torch
from accelerate.commands.config.config_args import load_config_from_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from eventive import Extractor
from tests.hub import two_processes
from tests.hub.support import MODEL_FILES, ROOT, assert_alike, finish, free_port, start, write_corpus
from tests.tiny import corpus

LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
CONFIGS = ROOT / "examples" / "accelerate"


def launch(*arguments):
    """`accelerate launch`, which with no GPU to see gives two processes on the CPU."""
    address = ("--main_process_ip", "127.0.0.1", "--main_process_port", free_port())
    settings = ("--config_file", CONFIGS / "several_gpus.yaml", "--mixed_precision", "no", *address)
    return finish(start("accelerate.commands.launch", *settings, *arguments, **LOOPBACK))


@pytest.fixture(scope="module")
def ranks(encoders, saved, tmp_path_factory):
    """What each of two processes saw."""
    root = tmp_path_factory.mktemp("two")
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_port(), "WORLD_SIZE": 2, "LOCAL_WORLD_SIZE": 2, **LOOPBACK}
    arguments = ("tests.hub.two_processes", root, encoders(), saved)
    finish(*(start(*arguments, RANK=rank, LOCAL_RANK=rank, **group) for rank in range(2)))
    return [torch.load(root / f"{rank}.pt") for rank in range(2)]


def test_two_processes_get_the_gradients_and_scores_of_one(ranks, encoders, model, tmp_path):
    alone = two_processes.train(model, encoders(), tmp_path, 1, use_cpu=True)
    assert alone["processes"] == 1 and len(alone["gradients"]) >= 6 and not alone["recomputes"]
    for together in (rank[model] for rank in ranks):
        assert together["processes"] == 2 and together["recomputes"]
        for ours, theirs in zip(together["gradients"], alone["gradients"], strict=True):
            large = {name for step in (ours, theirs) for name in step if step[name].abs().max() > 1e-6}
            assert any(name.startswith("encoder.") for name in large)
            torch.testing.assert_close(*({name: step[name] for name in large} for step in (ours, theirs)))
        assert_alike(together["logs"], alone["logs"])
        assert together["scores"] == alone["scores"]  # eleven documents, so the shares are uneven


def test_both_processes_switch_phase_together_and_both_terms_count(ranks):
    for logs in (rank["metor"]["logs"] for rank in ranks):
        assert [log["phase"] for log in logs] == ["positive", "positive", "negative"]
        assert all(log[f"loss_{log['phase']}"] > 0 for log in logs)


def test_two_processes_resume_to_the_same_weights(ranks):
    for whole, resumed in (rank["weights"] for rank in ranks):
        torch.testing.assert_close(resumed, whole, rtol=0, atol=0)


def test_sharded_extraction_gives_the_first_process_everything_in_order(ranks, saved):
    alone = Extractor.from_pretrained(saved / "metor", device="cpu")(two_processes.long_input())
    assert_alike(ranks[0]["extracted"], [document.to_dict() for document in alone])
    assert ranks[1]["extracted"] == []


def test_the_command_trains_under_accelerate_launch(encoders, tmp_path):
    (tmp_path / "short.yaml").write_text("{max_steps: 4, eval_steps: 2, per_device_train_batch_size: 2}")
    flags = ("--encoder", encoders(), "--config", tmp_path / "short.yaml", "--output", tmp_path / "out")
    output = launch("-m", "eventive", "train", write_corpus(tmp_path / "data", copies=8), *flags)
    assert output.count("Saved the model") == output.count("Training gold") == 1
    assert {path.name for path in (tmp_path / "out").iterdir()} == {*MODEL_FILES, "trainer_state.json"}
    assert "processes: `2`" in (tmp_path / "out" / "README.md").read_text()


def test_the_command_extracts_to_one_ordered_output_under_accelerate_launch(saved, tmp_path):
    data = write_corpus(tmp_path / "data", copies=3) / "dev.jsonl"
    output = launch("-m", "eventive", "extract", saved / "jseegraph", data)
    alone = Extractor.from_pretrained(saved / "jseegraph", device="cpu")(map(json.loads, data.read_text().splitlines()))
    lines = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    assert_alike(lines, [document.to_dict() for document in alone])


def test_the_accelerate_configs_load():
    loaded = {path.stem: load_config_from_file(str(path)) for path in CONFIGS.iterdir()}
    shapes = {name: (config.num_machines, config.num_processes) for name, config in loaded.items()}
    assert shapes == {"one_gpu": (1, 1), "several_gpus": (1, 2), "several_machines": (2, 8)}


def test_the_example_trains_scores_and_logs_to_tensorboard(encoders, model, tmp_path, monkeypatch):
    output, script = tmp_path / "out", ROOT / "examples" / f"train_{model}.py"
    flags = ["--data", write_corpus(tmp_path / "data"), "--model_name_or_path", encoders(), "--output_dir", output]
    flags += ["--max_steps", 4, "--eval_steps", 2, "--report_to", "tensorboard", "--do_predict"]
    monkeypatch.setattr(sys, "argv", list(map(str, [script, *flags])))
    monkeypatch.syspath_prepend(script.parent)
    runpy.run_path(str(script), run_name="__main__")
    assert len(Extractor.from_pretrained(output)(corpus())) == 5
    assert "test_mean_f1" in json.loads((output / "test_results.json").read_text())
    board = EventAccumulator(str(next((output / "runs").iterdir()))).Reload()
    assert [event.step for event in board.Scalars("eval/mean_f1")] == [2, 4]
    assert any(tag.startswith("train/loss_") for tag in board.Tags()["scalars"])
