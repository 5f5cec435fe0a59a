import os

import pytest
import torch
from transformers import pipeline

from eventive import Extractor
from tests.hub import two_processes
from tests.hub.support import ROOT, assert_alike, finish, recorded, start, write_corpus
from tests.tiny import corpus, graph_of

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def test_predictions_agree_with_the_cpus(saved, model):
    extractor = Extractor.from_pretrained(saved / model, precision="fp32")
    assert extractor.model.device.type == "cuda"
    assert_alike([document.to_dict() for document in extractor(corpus())], recorded(model), tolerance=5e-3)
    assert_alike(pipeline("event-extraction", model=str(saved / model), device=0)(corpus()), recorded(model), 5e-3)


def test_bf16_finds_the_same_graphs(saved, model):
    on_cpu = Extractor.from_pretrained(saved / model, device="cpu", precision="fp32")(corpus())
    on_gpu = Extractor.from_pretrained(saved / model, device="cuda", precision="bf16")(corpus())
    assert list(map(graph_of, on_gpu)) == list(map(graph_of, on_cpu))


def test_losses_and_gradients_agree_with_the_cpus(saved, model):
    results = []
    for device in ("cpu", "cuda"):
        extractor = Extractor.from_pretrained(saved / model, device=device)
        encoded = extractor.processor.encode(two_processes.documents(), labels=True)
        batch = extractor.processor.collate([example for group in encoded for example in group])
        loss = extractor.model(**{name: tensor.to(device) for name, tensor in batch.items()}).loss
        loss.backward()
        gradients = {name: w.grad.cpu() for name, w in extractor.model.named_parameters() if w.grad is not None}
        results.append({"loss": loss.detach().cpu(), **gradients})
    torch.testing.assert_close(*results, rtol=1e-2, atol=1e-3)


def test_the_example_trains_in_bf16_under_accelerate_launch(encoders, model, tmp_path):
    examples, output = ROOT / "examples", tmp_path / "out"
    command = ("--config_file", examples / "accelerate" / "one_gpu.yaml", examples / f"train_{model}.py", "--bf16")
    flags = ("--data", write_corpus(tmp_path / "data"), "--model_name_or_path", encoders(), "--output_dir", output)
    devices = os.environ.get("CUDA_VISIBLE_DEVICES")
    finish(start("accelerate.commands.launch", *command, *flags, "--max_steps", 20, CUDA_VISIBLE_DEVICES=devices))
    assert "bf16: `True`" in (output / "README.md").read_text()
    assert len(Extractor.from_pretrained(output, device="cpu")(corpus())) == 5
