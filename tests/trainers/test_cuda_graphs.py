import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from eventive import EventiveError, JSEEGraphTrainingArguments
from eventive.modeling.jseegraph.matching import assign
from eventive.trainers.cuda_graphs import CAPTURABLE_ENCODERS, GraphedPass, TrainingPass, padded
from tests.tiny import corpus, graph_of, jseegraph, jseegraph_trainer, labelled, randomize

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def encoder_of(family, encoders, folder):
    tokenizer = AutoTokenizer.from_pretrained(encoders())
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    config = AutoConfig.for_model(family, vocab_size=len(tokenizer), pad_token_id=1, **sizes)
    AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def plain_pass(model, batch):
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    loss = model(**{name: tensor.to(model.device) for name, tensor in batch.items()}).loss
    return loss.detach(), dict(zip(weights, torch.autograd.grad(loss, list(weights.values())), strict=True))


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_padding_changes_no_loss_or_gradient(encoders, preset):
    extractor = jseegraph(encoders("roberta"), corpus(), preset=preset)
    model, batch = randomize(extractor.model).eval(), labelled(extractor, corpus())
    shapes = {name: tensor.shape for name, tensor in labelled(extractor, corpus() * 2).items()}
    for name, shape in shapes.items():
        shapes[name] = shape if name == "edge_labels" else (shape[0], shape[1] + 3, *shape[2:])
    training_pass = TrainingPass(model, bf16=False, accumulates=False)
    loss, _ = training_pass(padded(batch, shapes), assign)
    torch.testing.assert_close((loss, training_pass.gradients), plain_pass(model, batch), atol=1e-4, rtol=1e-3)


def test_gradients_accumulate_until_they_are_taken_away(encoders):
    extractor = jseegraph(encoders(), corpus())
    model, halves = randomize(extractor.model).eval(), [labelled(extractor, corpus()[n::2]) for n in range(2)]
    training_pass = TrainingPass(model, bf16=False, accumulates=True)
    first, second = (plain_pass(model, batch)[1] for batch in halves)
    for _ in range(2):
        model.zero_grad()
        for batch in halves:
            training_pass.begin(0.5)
            training_pass(batch, assign)
        for name, weight in model.named_parameters():
            torch.testing.assert_close(weight.grad, (first[name] + second[name]) / 2, atol=1e-4, rtol=1e-3)


def test_halved_stand_ins_follow_the_weights_and_give_autocasts_gradients(encoders):
    extractor = jseegraph(encoders(), corpus())
    model, batch = extractor.model.eval(), labelled(extractor, corpus())
    training_pass = TrainingPass(model, bf16=True, accumulates=False)
    randomize(model)
    with torch.autocast("cpu", torch.bfloat16):
        loss, _ = training_pass(batch, assign)
        expected_loss, expected = plain_pass(model, batch)
    found, expected = (torch.cat([g.flatten() for g in side.values()]) for side in (training_pass.gradients, expected))
    assert loss.item() == pytest.approx(expected_loss.item(), rel=0.01)
    assert (found - expected).norm() < 0.05 * expected.norm()


@pytest.mark.parametrize("family", CAPTURABLE_ENCODERS)
def test_a_pass_needs_no_values_on_the_host_but_for_matching(encoders, tmp_path, monkeypatch, family):
    monkeypatch.setattr("transformers.utils.import_utils.is_cuda_stream_capturing", lambda: True)
    extractor = jseegraph(encoder_of(family, encoders, tmp_path), corpus())
    # These tensors have no values, so reading one is an error.
    batch = {name: tensor.to("meta") for name, tensor in labelled(extractor, corpus()).items()}
    asked = []
    TrainingPass(extractor.model.to("meta").train(), bf16=False, accumulates=False)(
        batch, lambda candidates: asked.append(candidates.shape[:2]) or batch["node_labels"]
    )
    assert asked == [batch["node_labels"].shape]


def test_a_run_that_cannot_replay_says_so_once_and_trains(encoders, tmp_path, caplog):
    trainer = jseegraph_trainer(encoders(), corpus(), tmp_path, max_steps=3, compile_backend="cudagraphs", use_cpu=True)
    assert trainer.train().global_step == 3
    assert caplog.text.count("without CUDA graphs") == 1


def test_an_unknown_backend_is_refused():
    with pytest.raises(EventiveError, match="compile_backend must be"):
        JSEEGraphTrainingArguments("unused", compile_backend="cudagraph")


@needs_cuda
@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("family", CAPTURABLE_ENCODERS)
def test_replays_equal_plain_passes_as_batches_and_weights_change(encoders, tmp_path, family, preset):
    extractor = jseegraph(encoder_of(family, encoders, tmp_path), corpus(), preset=preset)
    model, documents = randomize(extractor.model).cuda().eval(), corpus()
    graphs = GraphedPass(TrainingPass(model, bf16=False, accumulates=False), [])
    for chosen in (documents[:1], documents[4:], documents, documents[:2], documents[4:], documents * 2, documents):
        batch = labelled(extractor, chosen)
        model.zero_grad()
        loss, _ = graphs(batch, 1.0)
        found = {name: weight.grad for name, weight in model.named_parameters()}
        torch.testing.assert_close((loss, found), plain_pass(model, batch), atol=2e-3, rtol=1e-2)
        with torch.no_grad():
            model.node_label.weight.mul_(0.9)


@needs_cuda
@pytest.mark.parametrize("accumulation", [1, 2])
def test_training_replays_graphs_and_learns(encoders, tmp_path, accumulation):
    options = {"gradient_accumulation_steps": accumulation, "per_device_train_batch_size": 3, "bf16": True}
    trainer = jseegraph_trainer(encoders(), corpus(), tmp_path, max_steps=600, compile_backend="cudagraphs", **options)
    calls = []
    trainer.model.encoder.register_forward_hook(lambda *_: calls.append(1))
    trainer.train()
    assert len(calls) < 20
    assert list(map(graph_of, trainer.predict(corpus()).predictions)) == list(map(graph_of, corpus()))
