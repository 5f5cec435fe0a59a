"""What each of two processes does for `test_several_processes`."""

import gc
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from transformers import TrainerCallback

from eventive import Document, EventiveError, Extractor
from eventive.inference import sharding
from eventive.modeling.families import FAMILIES
from tests.hub.support import MODELS, TRAINERS
from tests.tiny import annotated, corpus


class Gradients(TrainerCallback):
    def __init__(self):
        self.steps = []

    def on_pre_optimizer_step(self, args, state, control, model, **_):
        gradients = {name: weight.grad for name, weight in model.named_parameters() if weight.grad is not None}
        self.steps.append({name: gradient.cpu().clone() for name, gradient in gradients.items() if gradient.any()})


def documents():
    """Roles that several entity types share, so that both contrastive terms have something to act on."""
    texts = [(f"Mira bought Orbis on {'a ' * number}Monday.", number) for number in range(6)]
    return corpus() + [
        annotated(
            str(number),
            text,
            [("T1", ("PER", "ORG", "GPE")[number % 3], "Mira"), ("T2", ("ORG", "PER")[number % 2], "Orbis")],
            [("E1", "Buy", "bought", [("Buyer", "T1"), ("Thing", "T2")])],
        )
        for text, number in texts
    ]


def train(model, encoder, output, processes, **options):
    """Three epochs with no dropout, on global batches that do not depend on the number of processes."""
    names = FAMILIES[model].config.presets["default"]
    calm = {name: 0.0 for name in names if name.endswith("dropout") and name != "encoder_attention_dropout"}
    size = {"jseegraph": 4, "metor": 12}[model] // processes
    usual = {"num_train_epochs": 3, "gradient_accumulation_steps": 2, "optim": "sgd", "max_grad_norm": 0.0}
    logging = {"logging_strategy": "epoch", "eval_strategy": "epoch", "save_strategy": "epoch"}
    options = {**usual, **logging, "per_device_train_batch_size": size, **options}
    trainer = TRAINERS[model](encoder, documents(), output, calm, eval_dataset=documents(), **options)
    for module in trainer.model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    passes = []  # for each training pass through a layer, whether it is outside the backward pass
    layer = trainer.model.encoder.encoder.layer[0].attention
    layer.register_forward_pre_hook(lambda *_: passes.append(torch._C._current_graph_task_id() < 0))
    trainer.add_callback(gradients := Gradients())
    trainer.train()
    return {
        "processes": trainer.args.world_size,
        "gradients": gradients.steps,
        "logs": [log for log in trainer.state.log_history if "loss" in log],
        "scores": trainer.validation_scores,
        "recomputes": len(passes) > sum(passes),
    }


def resumed_weights(encoder, output):
    """The weights after training with dropout, and after going through its second half again."""
    options = {"max_steps": 4, "save_strategy": "steps", "save_steps": 2, "per_device_train_batch_size": 2}
    weights = []
    for resume in (None, True):
        trainer = TRAINERS["jseegraph"](encoder, documents(), output, **options)
        trainer.add_callback(gradients := Gradients())
        trainer.train(resume)
        assert len(gradients.steps) == (2 if resume else 4)
        # A wrapper that outlived its process group could hang the exit.
        assert not any(type(item) is torch.nn.parallel.DistributedDataParallel for item in gc.get_objects())
        weights.append(trainer.model.state_dict())
        if trainer.args.process_index == 1:  # as if it had been killed before it saved its generator
            (output / "checkpoint-4" / "rng_state_1.pth").unlink()
        trainer.accelerator.wait_for_everyone()
    return weights


def long_input():
    """Several rounds of exchange, the last of them uneven; the blanks make it long without making it slow."""
    return [replace(d, id=f"{d.id}{n}", text=d.text + " " * 90_000) for n in range(5) for d in corpus()]


def main(root, encoder, saved):
    results = {model: train(model, encoder, root / model, 2, gradient_checkpointing=True) for model in MODELS}
    results["weights"] = resumed_weights(encoder, root / "resumed")
    rank = torch.distributed.get_rank()
    assert torch.distributed.get_world_size() == sharding.process_count() == 2
    assert torch.distributed.get_backend() == "gloo"
    extractor = Extractor.from_pretrained(saved / "metor")
    results["extracted"] = [document.to_dict() for document in sharding.sharded_stream(extractor, long_input())]
    assert [document.id for document in sharding.sharded_stream(extractor, corpus()[:1])] == ["nested"][rank:]
    with pytest.raises(EventiveError, match="read different documents"):
        list(sharding.sharded_stream(extractor, corpus()[rank:]))
    if rank:  # a mistake that only one process meets stops both
        extractor.stream = lambda _: iter([Document.from_dict({"text": 1})])
    with pytest.raises(EventiveError, match="text"):
        list(sharding.sharded_stream(extractor, corpus()))
    torch.save(results, root / f"{rank}.pt")
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
