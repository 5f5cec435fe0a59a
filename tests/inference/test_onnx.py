import pytest

from eventive import EventiveError, Extractor, Schema
from eventive.cli import main
from eventive.inference.onnx import export
from tests.tiny import corpus, graph_of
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
