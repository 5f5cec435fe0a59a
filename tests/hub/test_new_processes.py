"""Import order, the network and the Hub's address belong to a whole process, so these tests start their own."""

import pytest
from huggingface_hub import ModelCard

from eventive.data_loaders import credit_of
from tests.hub.mock_hub import MockHub
from tests.hub.support import MODEL_FILES, MODELS, finish, start
from tests.tiny import corpus


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    cache = dict.fromkeys(("HF_HUB_CACHE", "HF_MODULES_CACHE", "HF_TOKEN", "TRANSFORMERS_OFFLINE"))
    cache["HF_HOME"] = tmp_path_factory.mktemp("cache")
    return lambda *arguments, **more: finish(start("tests.hub.in_new_process", *arguments, **{**cache, **more}))


@pytest.fixture(scope="module")
def hub(run, saved, encoders, tmp_path_factory):
    """The mock Hub, after a process has pushed to it in every way, and has checked what it downloads again."""
    with MockHub() as hub:
        online = {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": None, "HF_HUB_DISABLE_XET": "1", "HF_TOKEN": "hf_mock"}
        direct = dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1")
        hub.scratch = tmp_path_factory.mktemp("pushed")
        try:
            run("push", saved, hub.scratch, encoders(), **online, **direct)
        finally:
            hub.shutdown()
    return hub


def card_of(hub, name):
    return ModelCard(hub.repos[f"me/{name}"]["main"]["README.md"].decode())


def test_each_repository_holds_a_whole_model_and_nothing_else_was_ever_sent(hub):
    routes = {f"me/{model}-{route}" for model in MODELS for route in ("extractor", "model", "trainer", "saved")}
    assert set(hub.repos) == routes | {"me/command", "me/later", "me/words"}
    for name, branches in hub.repos.items():
        assert set(branches["main"]) == MODEL_FILES, name
        assert f'name = "{name}"' in branches["main"]["README.md"].decode()
        for private in (str(hub.scratch.parent), "hf_mock", *(document.text for document in corpus()[:3])):
            assert not any(private.encode() in content for content in branches["main"].values()), name
    assert all(paths <= MODEL_FILES for name, _, paths in hub.commits if name != "me/jseegraph-saved")
    assert {name for name in hub.repos if hub.private[name]} == {"me/command", *(f"me/{m}-extractor" for m in MODELS)}


def test_a_trainer_pushes_at_each_save_and_at_the_end(hub, model):
    messages = [message for name, message, _ in hub.commits if name == f"me/{model}-trainer"]
    assert messages == [*(f"Training in progress, step {step}" for step in (2, 4)), "Model save", "End of training"]
    header = card_of(hub, f"{model}-trainer").data
    assert header.license == "mit" and header.eval_results


def test_the_card_travels_with_the_model(hub, model, saved):
    card = card_of(hub, f"{model}-model")
    assert card.text.replace(f"me/{model}-model", ".") == ModelCard.load(saved / model / "README.md").text
    assert "mine" in card.data.tags


def test_the_command_credits_a_named_corpus_and_checks_the_repository_before_training(hub):
    assert credit_of("starter")[:20] in card_of(hub, "command").text
    assert "single words of the training text" in card_of(hub, "words").text
    assert not (hub.scratch / "refused").exists()


def test_offline_with_eventive_imported_first(hub, run, saved):
    run("eventive_first", saved, HF_HUB_OFFLINE="1")


def test_offline_with_transformers_alone_imported(run, saved, tmp_path):
    run("transformers_first", saved, tmp_path, HF_HUB_OFFLINE="1")
    for model in MODELS:  # remote loading has left no trace in the next save
        assert {path.name for path in (tmp_path / model).iterdir()} == MODEL_FILES
        assert (tmp_path / model / "config.json").read_text() == (saved / model / "config.json").read_text()
