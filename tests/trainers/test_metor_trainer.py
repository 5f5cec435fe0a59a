import json
from dataclasses import replace

import pytest
import torch

from eventive import EventiveError, Extractor
from tests.tiny import corpus
from tests.tiny_metor import metor, metor_trainer, roles_of


def phases(trainer):
    return [log["phase"] for log in trainer.state.log_history if "loss" in log]


@pytest.mark.parametrize(
    ("encoder", "settings"),
    [("bert", {"preset": "paper"}), ("modernbert", {"markers": "none"}), ("roberta", {}), ("cnn", {}), ("rnn", {})],
)
def test_each_encoder_learns_the_roles_and_reloads(encoders, tmp_path, encoder, settings):
    if encoder in ("cnn", "rnn"):
        settings = {"least_word_sources": 1, "feature_dropout": 0.0}
    else:
        encoder = encoders(encoder)
    documents = corpus()[1:]
    trainer = metor_trainer(encoder, documents, tmp_path, settings, max_steps=50, bf16=encoder == "cnn")
    trainer.train()
    found = Extractor.from_pretrained(tmp_path, precision="fp32")(documents)
    assert list(map(roles_of, found)) == list(map(roles_of, documents))
    assert found == Extractor(trainer.model, trainer.processing_class, "fp32")(documents)


@pytest.mark.parametrize("accumulation", [1, 2])
def test_the_phases_keep_their_order_across_a_resume_within_an_epoch(encoders, tmp_path, accumulation):
    def trainer(name):
        options = {"per_device_train_batch_size": 4, "gradient_accumulation_steps": accumulation, "logging_steps": 1}
        saving = {"save_strategy": "steps", "save_steps": 2 * steps + 1, "save_total_limit": None}
        return metor_trainer(encoders(), corpus(), tmp_path / name, num_train_epochs=6, **options, **saving)

    steps = 4 // accumulation
    whole, resumed = trainer("whole"), trainer("resumed")
    whole.train()
    resumed.train(resume_from_checkpoint=str(tmp_path / "whole" / f"checkpoint-{2 * steps + 1}"))
    order = [phase for phase in ["positive", "positive", "negative"] * 2 for _ in range(steps)]
    assert phases(whole) == phases(resumed) == order
    assert all(f"loss_{log['phase']}" in log for log in resumed.state.log_history if "loss" in log)
    assert all(map(torch.equal, whole.model.parameters(), resumed.model.parameters()))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"objective": "cross_entropy"}, ["cross_entropy"] * 4),
        ({"objective": "vanilla"}, ["vanilla"] * 4),
        ({"objective": "positive", "relevance": "frozen"}, ["positive"] * 4),
        ({"objective": "negative"}, ["negative"] * 4),
        ({"objective": "summed"}, ["positive+negative"] * 4),
        ({"cycle": 4}, ["positive"] * 3 + ["negative"]),
    ],
)
def test_each_variant_trains_its_own_terms(encoders, tmp_path, settings, expected):
    trainer = metor_trainer(encoders(), corpus(), tmp_path, settings, num_train_epochs=4, logging_steps=1)
    before = trainer.model.contrast.U.weight.clone()
    trainer.train()
    assert phases(trainer) == expected
    for log, phase in zip(trainer.state.log_history, expected, strict=False):
        assert {name[5:] for name in log if name.startswith("loss_")} == {"cross_entropy", *phase.split("+")}
    learns_relevance = "positive" in expected[0] and "relevance" not in settings
    assert torch.equal(before, trainer.model.contrast.U.weight) != learns_relevance


def test_counts_are_saved_and_further_training_adds_to_them(encoders, tmp_path):
    metor_trainer(encoders(), corpus()[2:3], tmp_path / "first", max_steps=1).train()
    saved = json.loads((tmp_path / "first" / "config.json").read_text())["role_counts"]
    assert saved == {"PER": {"Person": 1}, "TIME": {"": 1}}
    further = metor_trainer(tmp_path / "first", corpus()[1:2], tmp_path / "second").model.config.role_counts
    assert further == {"PER": {"Person": 3, "": 2}, "TIME": {"": 1}, "Move (event)": {"Effect": 1}}


def test_one_entity_type_trains_with_a_note(encoders, tmp_path, caplog):
    documents = corpus()[3:]
    metor_trainer(encoders(), documents, tmp_path, max_steps=30).train()
    assert "nothing to act on" in caplog.text
    assert roles_of(Extractor.from_pretrained(tmp_path)(documents[0])) == roles_of(documents[0])


def test_a_corpus_without_arguments_is_refused(encoders, tmp_path):
    with pytest.raises(EventiveError, match="no roles"):
        metor_trainer(encoders(), [replace(corpus()[0], events=())], tmp_path)


@pytest.mark.parametrize(("settings", "expected"), [({}, [".", "jon"]), ({"corpus_words": False}, [])])
def test_a_word_of_one_source_stays_out_of_the_saved_vocabulary(tmp_path, settings, expected):
    documents = [replace(d, id=f"{d.id}{n}", doc_id=d.id) for d in corpus() for n in range(2)]
    metor_trainer("cnn", documents, tmp_path, settings, max_steps=1).train()
    assert list(json.loads((tmp_path / "tokenizer.json").read_text())["model"]["vocab"])[2:] == expected


def test_word_vectors_start_the_embeddings_and_their_path_is_not_saved(tmp_path):
    file = tmp_path / "glove.txt"
    file.write_text("\ufeff4 3\r\nMira 1 2 3 \r\nmira 0 0 0\r\n. . . 7 8 9\r\n\r\n华 4 5 6\r\n", encoding="utf-8")
    trainer = metor_trainer("rnn", corpus(), tmp_path / "model", {"word_vectors": str(file)})
    trainer.save_model()
    loaded = Extractor.from_pretrained(tmp_path / "model")
    ids = loaded.processor.tokenizer("MIRA华星 Jon", return_tensors="pt").input_ids[0]
    assert ids.tolist() == [2, 3, 1, 5] and loaded.model.config.word_vectors == "glove.txt"
    assert loaded.model.get_input_embeddings()(ids[:2]).tolist() == [[1, 2, 3], [4, 5, 6]]


@pytest.mark.parametrize("line", ["b 1", "b 1 x", "b 1 nan"])
def test_a_broken_line_of_word_vectors_is_named(tmp_path, line):
    (tmp_path / "glove.txt").write_text(f"a 1 2\n{line}\n")
    with pytest.raises(EventiveError, match=r"glove.txt, line 2: expected a word and 2 numbers"):
        metor("cnn", corpus(), word_vectors=str(tmp_path / "glove.txt"))
