import pytest
from huggingface_hub import ModelCard
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from transformers import AutoModel

from eventive import Extractor, JSEEGraphConfig, MetorConfig, Schema, score
from eventive.inference.model_card import model_card
from tests.hub.support import TRAINERS, run_snippet
from tests.tiny import corpus


def test_a_trained_folder_has_a_true_card_and_no_path_text_or_token(encoders, model, tmp_path, monkeypatch):
    options = {"max_steps": 30, "dataset_name": "Tiny", "data_credit": "Tiny, by its makers.", "hub_token": "hf_secret"}
    trainer = TRAINERS[model](encoders(), corpus(), tmp_path, eval_dataset=corpus(), eval_steps=30, **options)
    trainer.train()
    card = ModelCard.load(tmp_path / "README.md")
    scores = score(corpus(), Extractor.from_pretrained(tmp_path)(corpus()))
    results = {result.metric_type: result.metric_value for result in card.data.eval_results}
    assert results == {
        f"{key}_{measure}": round(scores[key][measure], 4)
        for key in trainer.score_keys
        for measure in ("precision", "recall", "f1")
    }
    for fact in ("`Buy`: `Beneficiary`, `Buyer`, `Thing`", "`bert`", "head_learning_rate: `0.005`", "by its makers"):
        assert fact in card.text
    for path in tmp_path.iterdir():
        for private in (str(tmp_path.parent), "hf_secret", *(document.text for document in corpus()[:3])):
            assert private.encode() not in path.read_bytes(), path
    monkeypatch.chdir(tmp_path)
    assert run_snippet(card.text).text.startswith("Acme")


def test_only_an_encoder_from_the_hub_is_linked():
    headers = [ModelCard(model_card(JSEEGraphConfig(encoder_name=name))).data for name in ("org/encoder", "folder")]
    assert [header.base_model for header in headers] == ["org/encoder", None]


_MARKUP = st.lists(
    st.sampled_from([*"`|*_[]()<>#\n\r\\!&-1. \"'\u2028", "```", "<script>", "---", "a", "华"]), min_size=1, max_size=8
).map("".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(_MARKUP.filter(str.strip), st.sampled_from([JSEEGraphConfig, MetorConfig]))
def test_labels_and_names_stay_text(text, kind):
    def parsed(text):
        schema = Schema([text], [text], {text: [text]}, event_attributes={text: [text]})
        config = kind(schema=schema, encoder_name=f"x{text}x", data_credits=[text])
        row = {"precision": 1.0, "recall": 1.0, "f1": 1.0, "gold": 1}
        card = ModelCard(model_card(config, scores={"entity": row}, dataset=text, settings={"preset": text}))
        tokens = MarkdownIt().enable("table").parse(card.text)
        compile(next(token.content for token in tokens if token.type == "fence"), "card", "exec")
        return [(token.type, [child.type for child in token.children or ()]) for token in tokens]

    assert parsed(text) == parsed("plain")


def test_a_card_is_dropped_once_the_weights_train_on(saved, tmp_path):
    extractor = Extractor.from_pretrained(saved / "jseegraph", device="cpu")
    batch = extractor.processor.collate(extractor.processor.encode(corpus(), labels=True)[0])
    extractor.model.train()(**batch).loss.backward()
    extractor.save_pretrained(tmp_path)
    card = (tmp_path / "README.md").read_text()
    assert "## Labels" in card and "## Training settings" not in card


def test_an_edited_card_survives_and_another_readme_is_left_alone(saved, tmp_path, caplog):
    AutoModel.from_pretrained(saved / "metor").save_pretrained(tmp_path / "a")
    with (tmp_path / "a" / "README.md").open("a") as card:
        card.write("\nMy own remarks.\n")
    extractor = Extractor.from_pretrained(tmp_path / "a")
    extractor.save_pretrained(tmp_path / "b")
    assert (tmp_path / "b" / "README.md").read_text().endswith("My own remarks.\n")
    (tmp_path / "README.md").write_text("# My project\n")
    extractor.save_pretrained(tmp_path)
    assert (tmp_path / "README.md").read_text() == "# My project\n" and "not a model card" in caplog.text


def test_a_failed_save_leaves_the_old_model(saved, tmp_path, monkeypatch):
    Extractor.from_pretrained(saved / "metor").save_pretrained(tmp_path)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    extractor = Extractor.from_pretrained(saved / "jseegraph")
    monkeypatch.setattr(extractor.processor, "save_pretrained", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        extractor.save_pretrained(tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before
