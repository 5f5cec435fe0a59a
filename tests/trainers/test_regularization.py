import pytest
import torch
from transformers import TrainerCallback

from eventive.trainers.regularization import hide_subwords
from tests.tiny import corpus, jseegraph_trainer


def test_the_asked_share_of_ordinary_subwords_is_hidden():
    torch.manual_seed(0)
    ids = torch.randint(10, (200, 200))
    hidden = hide_subwords(ids, 0.1, 99, [0, 2])
    assert set(ids[hidden == 99].tolist()) == {1, *range(3, 10)}
    assert (hidden != ids).float().mean().item() == pytest.approx(0.08, abs=0.005)


@pytest.mark.parametrize(("rate", "hides"), [(None, True), (0.0, False)])
def test_only_training_sees_the_mask_token(encoders, tmp_path, rate, hides):
    trainer = jseegraph_trainer(encoders(), corpus(), tmp_path, max_steps=3, subword_dropout=rate)
    tokenizer, seen = trainer.processing_class.tokenizer, {True: set(), False: set()}
    tokenizer.mask_token = "9"
    trainer.model.get_input_embeddings().register_forward_pre_hook(
        lambda layer, inputs: seen[layer.training].update(inputs[0].flatten().tolist())
    )
    trainer.train()
    trainer.predict(corpus())
    assert (tokenizer.mask_token_id in seen[True]) == hides
    assert seen[False] and tokenizer.mask_token_id not in seen[False]


def test_training_ends_on_the_moving_average_even_after_a_resume(encoders, tmp_path):
    options = {"max_steps": 48, "save_strategy": "steps", "save_steps": 44, "lr_scheduler_type": "constant"}
    trainer, weights = jseegraph_trainer(encoders(), corpus(), tmp_path, **options), {}

    class Watcher(TrainerCallback):
        def on_optimizer_step(self, args, state, control, model, **_):
            weights[state.global_step + 1] = model.node_label.weight.detach().clone()

    trainer.add_callback(Watcher())
    trainer.train()
    expected = (weights[32] / 5 + weights[40] * 4 / 5) / 3 + weights[48] * 2 / 3
    torch.testing.assert_close(trainer.model.node_label.weight, expected)
    resumed = jseegraph_trainer(encoders(), corpus(), tmp_path / "again", **options)
    resumed.train(str(tmp_path / "checkpoint-44"))
    torch.testing.assert_close(resumed.model.node_label.weight, expected)
