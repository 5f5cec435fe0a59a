from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from eventive import EventiveError, Extractor, score
from eventive.trainers.calibration import fit_calibration
from eventive.trainers.sampling import LengthBatchSampler, hold_out
from tests.tiny import FAMILIES, annotated, corpus, graph_of, jseegraph_trainer


def copies(count):
    return [replace(d, id=f"{d.id}{n}", doc_id=f"source{n}") for n in range(count) for d in corpus()]


def test_a_tiny_model_learns_nested_double_tagged_and_twin_events_perfectly(trained):
    predicted = Extractor(trained.model, trained.processing_class)([document.text for document in corpus()])
    assert list(map(graph_of, predicted)) == list(map(graph_of, corpus()))


def test_the_papers_network_learns_a_nested_double_tagged_example_perfectly(encoders, tmp_path):
    calm = {"preset": "paper", "label_dropout": 0.1, "transformer_dropout": 0.0, "query_layers": 1}
    jseegraph_trainer(encoders(), corpus()[:1], tmp_path, calm, max_steps=250).train()
    assert graph_of(Extractor.from_pretrained(tmp_path)(corpus()[0].text)) == graph_of(corpus()[0])


def test_each_loss_term_is_logged_and_falls(trained):
    logs = [log for log in trained.state.log_history if "loss" in log]
    for term in ("label", "anchor", "edge_presence", "edge_label", "attribute"):
        assert logs[-1][f"loss_{term}"] < logs[0][f"loss_{term}"] / 3


@pytest.mark.parametrize("family", FAMILIES)
def test_every_encoder_family_trains_and_reloads(encoders, family, tmp_path):
    trainer = jseegraph_trainer(encoders(family), corpus(), tmp_path, max_steps=3, bf16=True)
    trainer.train()
    before = Extractor(trainer.model, trainer.processing_class)(corpus(), threshold=0.01)
    assert before[0].nodes() and Extractor.from_pretrained(tmp_path)(corpus(), threshold=0.01) == before


@pytest.mark.parametrize(
    ("change", "config", "key"),
    [
        (lambda d: replace(d, events=()), {}, "relation"),
        (lambda d: replace(d, events=(), relations=()), {}, "entity"),
        (
            lambda d: replace(d, relations=(), entities=tuple(replace(e, type="Entity") for e in d.entities)),
            {},
            "arg_c",
        ),
        (lambda d: replace(d, entities=(), relations=(), events=(replace(d.events[0], arguments=()),)), {}, "trg_c"),
        (lambda d: d, {"events_only": True}, "arg_c"),
    ],
)
def test_corpora_that_lack_a_layer_train(encoders, tmp_path, change, config, key):
    documents = [change(corpus()[0])]
    jseegraph_trainer(encoders(), documents, tmp_path, config, max_steps=100).train()
    assert score(documents, Extractor.from_pretrained(tmp_path)(documents))[key]["f1"] == 1


def test_the_data_chooses_the_queries_and_the_ceiling_counts_what_does_not_fit(encoders, tmp_path, caplog):
    documents = [annotated("d", "it went", events=[(f"E{n}", f"Type{n}", "went", []) for n in range(4)])]
    assert jseegraph_trainer(encoders(), documents, tmp_path).model.config.queries_per_word == 4
    trainer = jseegraph_trainer(encoders(), documents, tmp_path, {"queries_per_word": 3})
    assert trainer.ceiling["trg_c"]["recall"] == 0.75 and "trg_c 25.0% (1)" in caplog.text


def test_whole_sources_are_held_out_and_the_user_is_told(encoders, tmp_path, caplog):
    kept, held = hold_out(copies(20), 0.1)
    assert len(held) == 10 and len(kept) == 90 and not {d.doc_id for d in kept} & {d.doc_id for d in held}
    trainer = jseegraph_trainer(encoders(), copies(20), tmp_path)
    assert (trainer.eval_dataset, len(trainer.train_dataset)) == (held, 90) and "holding out 10 of 100" in caplog.text


def test_the_best_checkpoint_is_the_one_that_is_kept(encoders, tmp_path):
    options = {"max_steps": 8, "eval_steps": 2, "save_strategy": "steps", "eval_dataset": copies(8)}
    trainer = jseegraph_trainer(encoders(), corpus(), tmp_path, **options)
    figures, weights, evaluate = iter([0.1, 0.9, 0.2, 0.3]), [], trainer.evaluate

    def scripted(**options):
        weights.append(trainer.model.node_label.weight.detach().clone())
        return {**evaluate(**options), "eval_mean_f1": next(figures)}

    trainer.evaluate = scripted
    trainer.train()
    assert torch.equal(Extractor.from_pretrained(tmp_path).model.node_label.weight, weights[1])


def test_training_ends_by_calibrating(trained, tmp_path):
    trainer = jseegraph_trainer(trained.args.output_dir, corpus(), tmp_path, eval_dataset=copies(15), max_steps=1)
    trainer.train()
    assert set(Extractor.from_pretrained(tmp_path).model.config.calibration) == {"entity", "event"}


def test_scores_are_calibrated_to_how_often_validation_data_agrees(trained, tmp_path):
    extractor = Extractor.from_pretrained(trained.args.output_dir)
    documents = [d if n % 2 else replace(d, events=(), relations=()) for n, d in enumerate(copies(40))]
    assert fit_calibration(extractor.model, extractor.processor, corpus()) == {}  # too little to go by
    extractor.model.config.calibration = fit_calibration(extractor.model, extractor.processor, documents)
    extractor.save_pretrained(tmp_path)
    found = Extractor.from_pretrained(tmp_path)(corpus(), threshold=0.3)
    assert [event.score for d in found for event in d.events] == pytest.approx([0.5] * 7, abs=0.1)
    assert min(entity.score for d in found for entity in d.entities) > 0.9


def test_rates_decay_by_layer_and_embeddings_stay_frozen(encoders, tmp_path):
    trainer = jseegraph_trainer(encoders(), corpus(), tmp_path, learning_rate=1e-3, layer_decay=0.5)
    rates = {id(weight): group["lr"] for group in trainer.create_optimizer().param_groups for weight in group["params"]}
    encoder = trainer.model.encoder
    modules = [
        encoder.embeddings.word_embeddings,
        *(layer.output.dense for layer in encoder.encoder.layer),
        trainer.model.node_label,
    ]
    assert [rates.get(id(module.weight)) for module in modules] == [None, 5e-4, 1e-3, 5e-3]


def test_a_nan_loss_stops_training_and_saves_nothing(encoders, tmp_path):
    trainer = jseegraph_trainer(encoders(), corpus(), tmp_path, max_steps=4)
    trainer.model.node_label.weight.data.fill_(float("nan"))
    with pytest.raises(EventiveError, match="loss became nan"):
        trainer.train()
    assert not list(tmp_path.iterdir())


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.integers(3, 300), min_size=1, max_size=60), st.integers(1, 9), st.integers(1, 3), st.integers(0, 3))
def test_an_epoch_has_every_example_once_in_a_fixed_number_of_batches(lengths, size, processes, epoch):
    seen = []
    for rank in range(processes):
        sampler = LengthBatchSampler(lengths, [1] * len(lengths), size, 0, processes, rank)
        sampler.epoch = epoch
        batches = list(sampler)
        assert len(batches) == len(sampler) and all(batches)
        seen += [index for batch in batches for index in batch]
    assert set(seen) == set(range(len(lengths))) and len(seen) == max(len(lengths), processes)
