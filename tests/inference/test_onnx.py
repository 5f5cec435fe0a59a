import pytest
import torch

from eventive import EventiveError, Extractor, Schema
from eventive.cli import main
from eventive.inference.onnx import export
from tests.tiny import corpus, graph_of, jseegraph, randomize
from tests.tiny_metor import metor_trainer

pytest.importorskip("onnxruntime")


def scores(documents):
    events = [event for document in documents for event in document.events]
    return [item.score or 0 for event in events for item in (event, *event.arguments)]


@pytest.fixture(scope="module")
def exported(model_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("onnx")
    with pytest.raises(SystemExit) as end:
        main(["export", model_folder, "--output", str(folder)])
    assert not end.value.code
    return folder


@pytest.mark.parametrize(
    "inputs", [corpus(), ["a"], [""], [corpus()[0].text * 30]], ids=["batch", "word", "empty", "long"]
)
def test_an_export_predicts_as_its_model_at_any_size(model_folder, exported, inputs):
    expected, found = (Extractor.from_pretrained(name, device="cpu")(inputs) for name in (model_folder, exported))
    assert list(map(graph_of, found)) == list(map(graph_of, expected))
    assert scores(found) == pytest.approx(scores(expected), abs=1e-3)


def test_rotary_embeddings_and_packed_query_layers_export(encoders, tmp_path):
    extractor = jseegraph(encoders("modernbert"), corpus(), preset="paper", query_layers=2)
    export(randomize(extractor.model).eval(), extractor.processor, tmp_path)
    models = extractor.model, Extractor.from_pretrained(tmp_path).model
    for batch in map(extractor.processor, (corpus(), ["a"])):
        real = (batch["word_pieces"][..., 1] > 0).repeat_interleave(2, 1)
        torch.testing.assert_close(
            *(model.score_queries(*batch.values())[2][real] for model in models), atol=1e-3, rtol=0
        )


def test_an_export_holds_no_local_path(exported):
    assert not [path.name for path in exported.iterdir() if b"site-packages" in path.read_bytes()]


def test_an_export_only_extracts_and_never_replaces_a_model(model_folder, exported, tmp_path):
    trained = Extractor.from_pretrained(model_folder)
    with pytest.raises(EventiveError, match="can only extract"):
        Extractor.from_pretrained(exported).save_pretrained(tmp_path)
    with pytest.raises(EventiveError, match="can only extract"):
        Extractor.from_encoder(exported, Schema())
    with pytest.raises(EventiveError, match="holds another model"):
        export(trained.model, trained.processor, model_folder)


def test_an_int8_metor_export_gives_the_same_roles(encoders, tmp_path):
    trainer = metor_trainer(encoders(), corpus(), tmp_path / "model", max_steps=80)
    trainer.train()
    export(trainer.model, trainer.processing_class, tmp_path / "int8", int8=True)
    expected, found = (Extractor.from_pretrained(tmp_path / name)(corpus()) for name in ("model", "int8"))
    assert list(map(graph_of, found)) == list(map(graph_of, expected)) and found[0].events[0].arguments
    assert scores(found) == pytest.approx(scores(expected), abs=0.1)
