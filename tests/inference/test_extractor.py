import shutil
from dataclasses import replace
from itertools import count, islice

import pytest

from eventive import Document, EventiveError, Extractor, Schema
from tests.tiny import corpus, graph_of, jseegraph, jseegraph_trainer, randomize


@pytest.fixture(scope="module")
def extractor(model_folder):
    return Extractor.from_pretrained(model_folder, device="cpu")


def test_the_reloaded_model_predicts_as_before_saving(trained, extractor):
    before = Extractor(trained.model.cpu(), trained.processing_class)
    assert extractor(corpus(), threshold=0.01) == before(corpus(), threshold=0.01)


def test_one_input_gives_one_document_and_many_a_list_in_order(extractor):
    texts = ["", corpus()[0].text, " \n", corpus()[3].text]
    assert extractor("") == Document("") and extractor([]) == []
    assert [(d.id, d.text, len(d.events)) for d in extractor(iter(texts))] == list(
        zip("1234", texts, [0, 2, 0, 1], strict=True)
    )


def test_predictions_do_not_depend_on_the_batch(extractor):
    assert [graph_of(extractor(document)) for document in corpus()] == list(map(graph_of, extractor(corpus())))


def test_offsets_index_the_callers_own_string(extractor):
    text = "👩‍👩‍👧 e\u0301\ud800\r\n\r\nThe Bank of\r\nTarn bought Orbis.\r\n\r\n华星公司收购了蓝海。"
    document = extractor(text)
    assert document.text == text and Document.from_dict(document.to_dict()) == document
    assert {"Bank of\r\nTarn", "bought", "华星公司", "收购"} <= {
        text[slice(*n.offsets)] for n in document.nodes().values()
    }


def test_nothing_is_cut_from_a_long_text(extractor):
    document = extractor("Jon did not leave on Monday. " * 400)
    assert [event.trigger.start for event in document.events] == [29 * n + 12 for n in range(400)]


@pytest.mark.parametrize("threshold", [0.02, 0.1])
def test_every_prediction_has_a_score_of_at_least_the_threshold(encoders, threshold):
    extractor = jseegraph(encoders(), corpus())
    randomize(extractor.model)
    documents = extractor(corpus(), threshold=threshold)
    found = [item for d in documents for item in (*d.entities, *d.events, *d.relations)]
    found += [argument for d in documents for event in d.events for argument in event.arguments]
    assert found and all(threshold <= item.score <= 1 for item in found)


def test_given_annotations_are_ignored_and_the_users_keys_kept(extractor):
    wrong = {"text": corpus()[0].text, "url": "u", "entities": [{"type": "PER", "start": 0, "end": 3}]}
    document = extractor(wrong)
    assert graph_of(document) == graph_of(corpus()[0]) and document.to_dict()["url"] == "u"


def test_kept_entities_are_the_only_ones_and_fill_the_roles(extractor):
    gold = corpus()[0]
    given = (replace(gold.entities[0], id="E1"), replace(gold.entities[1], type="UNSEEN"))
    document = extractor(Document(gold.text, entities=given), keep=["entities"])
    assert document.entities == given and Document.from_dict(document.to_dict()) == document
    assert {(a.role, a.target) for event in document.events for a in event.arguments} >= {
        ("Buyer", "E1"),
        ("Giver", "E1"),
    }


def test_a_stream_reads_only_a_bounded_way_ahead(extractor):
    read = count()
    endless = (" " * 50_000 for _ in read)
    assert len(list(islice(extractor.stream(endless), 3))) == 3 and next(read) < 20


def test_the_bf16_copy_follows_training(encoders, tmp_path):
    trainer = jseegraph_trainer(encoders(), corpus(), tmp_path, max_steps=5)
    extractor = Extractor(trainer.model, trainer.processing_class, precision="bf16")
    before = extractor(corpus(), threshold=0.01)
    trainer.train()
    assert (
        before
        != extractor(corpus(), threshold=0.01)
        == Extractor.from_pretrained(tmp_path, precision="bf16")(corpus(), threshold=0.01)
    )


def test_bf16_finds_the_same_graphs(model_folder):
    assert list(map(graph_of, Extractor.from_pretrained(model_folder, precision="bf16")(corpus()))) == list(
        map(graph_of, corpus())
    )


def test_what_is_not_a_model_is_named(encoders, model_folder, tmp_path):
    damaged = shutil.copytree(model_folder, tmp_path / "damaged")
    (damaged / "model.safetensors").write_bytes(b"cut short")
    cases = {
        tmp_path: "holds no model",
        tmp_path / "absent": "does not exist",
        encoders(): "plain bert",
        damaged: "cannot load",
    }
    for path, cause in cases.items():
        with pytest.raises(EventiveError, match=cause) as caught:
            Extractor.from_pretrained(path)
        assert str(path) in str(caught.value)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"query_layer": 1}, "did you mean 'query_layers'"),
        ({"anchors": "x"}, "anchors cannot be"),
        ({"label_dropout": 2}, "between"),
    ],
)
def test_a_bad_setting_is_named(encoders, settings, cause):
    with pytest.raises(EventiveError, match=cause):
        Extractor.from_encoder(encoders(), Schema(), **settings)


def test_a_used_extractor_can_be_pickled_as_datasets_map_does(model_folder):
    dill = pytest.importorskip("dill")
    extractor = Extractor.from_pretrained(model_folder, precision="bf16")
    expected = list(map(graph_of, extractor(corpus())))
    assert list(map(graph_of, dill.loads(dill.dumps(extractor))(corpus()))) == expected
