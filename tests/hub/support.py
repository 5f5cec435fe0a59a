"""What the tests of this folder share with the processes that they start. Importing it loads no torch."""

import json
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
MODELS = ("jseegraph", "metor")
MODEL_FILES = {
    *("README.md", "config.json", "model.safetensors", "modeling_eventive.py"),
    *("processor_config.json", "tokenizer.json", "tokenizer_config.json"),
}


def _trainer(module, name):
    return lambda *arguments, **options: getattr(import_module(module), name)(*arguments, **options)


TRAINERS = {
    "jseegraph": _trainer("tests.tiny", "jseegraph_trainer"),
    "metor": _trainer("tests.tiny_metor", "metor_trainer"),
}


def recorded(model):
    """What the committed model of format 1 predicted on `tiny.corpus()` when it was saved."""
    return list(map(json.loads, (FIXTURES / "format-1" / f"{model}.jsonl").read_text("utf-8").splitlines()))


def assert_alike(found, expected, tolerance=1e-3):
    """The same JSON, but for the rounding of scores."""
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), (found, expected)
        assert_alike([found[key] for key in expected], list(expected.values()), tolerance)
    elif isinstance(expected, list):
        assert len(found) == len(expected), (found, expected)
        for pair in zip(found, expected, strict=True):
            assert_alike(*pair, tolerance)
    elif isinstance(expected, float):
        assert abs(found - expected) <= tolerance, (found, expected)
    else:
        assert found == expected, (found, expected)


def three_ways(name, **options):
    """The predictions of a saved model through the Auto classes, the pipeline and `Extractor`."""
    from transformers import AutoModel, AutoProcessor, pipeline

    from eventive import Extractor
    from tests.tiny import corpus

    model, processor = AutoModel.from_pretrained(name, **options), AutoProcessor.from_pretrained(name, **options)
    piping = {"model_kwargs": options} if "subfolder" in options else options
    return [
        [document.to_dict() for document in processor.decode(corpus(), model(**processor(corpus())))],
        pipeline("event-extraction", model=str(name), device="cpu", **piping)(corpus()),
        [document.to_dict() for document in Extractor.from_pretrained(name, device="cpu", **options)(corpus())],
    ]


def run_snippet(card):
    """Run the Python block of a card, and return the document that it extracts."""
    scope = {}
    exec(card.partition("```python\n")[2].partition("\n```")[0], scope)
    return scope["document"]


def write_corpus(folder, copies=1):
    """`tiny.corpus()` as train, dev and test files."""
    from tests.tiny import corpus

    folder.mkdir(parents=True, exist_ok=True)
    for split, count in (("train", 2), ("dev", copies), ("test", 1)):
        records = ({**d.to_dict(), "id": f"{split}-{d.id}{n}"} for n in range(count) for d in corpus())
        (folder / f"{split}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return folder


def connect_only_to(*hosts):
    """From now on, this process fails if it looks up or connects to any other host."""

    def watch(event, arguments):
        if event == "socket.getaddrinfo" or (event == "socket.connect" and isinstance(arguments[1], tuple)):
            host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
            if host not in hosts:
                raise SystemExit(f"reached for {host}")  # no library catches this

    sys.addaudithook(watch)


def start(module, *arguments, **environment):
    """`python -m module`, on the CPU unless `environment` says otherwise; None there unsets a variable."""
    merged = {**os.environ, "CUDA_VISIBLE_DEVICES": "", "HF_HUB_DISABLE_PROGRESS_BARS": "1", **environment}
    return subprocess.Popen(
        [sys.executable, "-m", module, *map(str, arguments)],
        cwd=ROOT,
        env={name: str(value) for name, value in merged.items() if value is not None},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def finish(*processes):
    """The processes' output. All must succeed."""
    try:
        outputs = [process.communicate(timeout=240)[0] for process in processes]
    finally:
        for process in processes:
            process.kill()
    assert not any(process.returncode for process in processes), "\n".join(output[-4000:] for output in outputs)
    return "\n".join(outputs)


def free_port():
    import socket

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
