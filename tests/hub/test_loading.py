import ast
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from datasets import Dataset
from transformers import AutoConfig, AutoModel, AutoProcessor, pipeline
from transformers.pipelines.pt_utils import KeyDataset
from transformers.utils import ModelOutput

import eventive
from eventive import EventiveError, Extractor
from eventive.modeling.families import FAMILIES
from tests.hub.support import FIXTURES, MODEL_FILES, MODELS, TRAINERS, assert_alike, recorded, three_ways
from tests.tiny import annotated, corpus


def names_in(folder):
    return {path.name for path in folder.iterdir()}


def test_a_model_of_format_1_still_predicts_what_it_did(model):
    assert set(MODELS) == set(FAMILIES)
    assert_alike(three_ways(FIXTURES / "format-1" / model), [recorded(model)] * 3)


def test_a_later_format_asks_for_an_upgrade(saved, tmp_path):
    config = json.loads((saved / "jseegraph" / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps({**config, "format_version": 99}))
    with pytest.raises(EventiveError, match="upgrade eventive"):
        AutoConfig.from_pretrained(tmp_path)


def test_every_public_name_exists_and_is_declared_for_type_checkers():
    scope = {}
    exec("from eventive import *", scope)
    block = next(node for node in ast.parse(Path(eventive.__file__).read_text()).body if isinstance(node, ast.If))
    declared = {alias.asname for statement in block.body for alias in statement.names}
    assert declared == set(scope) - {"__builtins__"} == set(eventive.__all__)


def test_a_subfolder_loads(saved, model):
    assert_alike(three_ways(saved, subfolder=model), [recorded(model)] * 3)


@pytest.mark.parametrize("route", ["model", "model and processor", "pipeline", "shards"])
def test_every_way_of_saving_leaves_a_whole_folder(saved, model, route, tmp_path):
    source, target = shutil.copytree(saved / model, tmp_path / "source"), tmp_path / "target"
    loaded, processor = AutoModel.from_pretrained(source), AutoProcessor.from_pretrained(source)
    shutil.rmtree(source)
    if route == "pipeline":
        pipeline("event-extraction", model=loaded, device="cpu").save_pretrained(target)
    elif route == "shards":
        loaded.save_pretrained(target)
        loaded.save_pretrained(target, max_shard_size="15KB")
        assert "model.safetensors" not in names_in(target)
    else:
        loaded.save_pretrained(target)
    if route == "model and processor":
        processor.save_pretrained(target)
    assert route == "shards" or names_in(target) == MODEL_FILES
    assert len({path.stat().st_mode for path in target.iterdir()}) == 1
    assert (target / "README.md").read_text() == (FIXTURES / "format-1" / model / "README.md").read_text()
    assert_alike(three_ways(target), [recorded(model)] * 3)


def test_a_model_with_no_tokenizer_says_so(saved):
    bare = AutoModel.from_config(AutoConfig.from_pretrained(saved / "jseegraph"))
    with pytest.raises(EventiveError, match="without a tokenizer"):
        pipeline("event-extraction", model=bare)


def test_a_plain_encoder_is_no_pipeline(encoders):
    with pytest.raises(EventiveError, match="plain bert"):
        pipeline("event-extraction", model=str(encoders()))


@pytest.mark.parametrize("attention", [None, "eager", "sdpa"])
def test_any_attention_predicts_alike_and_none_is_saved(saved, model, attention, tmp_path):
    extractor = Extractor.from_pretrained(saved / model, device="cpu", attn_implementation=attention)
    assert (extractor.model.encoder.config._attn_implementation == "eager") == (attention == "eager")
    assert_alike([document.to_dict() for document in extractor(corpus())], recorded(model))
    extractor.save_pretrained(tmp_path)
    text = (tmp_path / "config.json").read_text()
    assert "attn_implementation" not in text and '"eventive"' not in text
    twin = AutoModel.from_config(extractor.model.config).eval()  # a live config builds a second model
    twin.load_state_dict(extractor.model.state_dict())
    assert Extractor(twin, extractor.processor)(corpus()) == extractor(corpus())


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_dtype_reaches_every_weight(saved, model, dtype):
    loaded = AutoModel.from_pretrained(saved / model, dtype=dtype)
    output = loaded(**AutoProcessor.from_pretrained(saved / model)(corpus()))
    assert {weight.dtype for weight in loaded.parameters()} == {dtype}
    assert isinstance(output, ModelOutput) and type(output) is not ModelOutput
    assert_alike(three_ways(saved / model, dtype=dtype), [recorded(model)] * 3, tolerance=0.1)


def test_the_pipeline_gives_one_result_for_each_input_in_order(saved):
    pipe = pipeline("event-extraction", model=str(saved / "jseegraph"), device="cpu", batch_size=2)
    texts = ["", corpus()[0].text, " ", corpus()[3].text, ""]
    expected = [document.to_dict() for document in pipe.extractor(texts)]
    assert [len(record["events"]) for record in expected] == [0, 2, 0, 1, 0]
    rows = Dataset.from_dict({"text": texts})
    for inputs in (texts, tuple(texts), rows["text"], rows):
        assert_alike(pipe(inputs), expected)
    for inputs in ((text for text in texts), KeyDataset(rows, "text")):
        results = pipe(inputs)
        assert_alike([next(results), *results], expected)
    assert pipe("") == expected[0] and pipe([]) == [] and pipe(texts[1])["events"]
    assert not pipe(texts[1], threshold=1.0)["events"]
    with pytest.raises(EventiveError, match="did you mean 'threshold'"):
        pipe("a", treshold=0.5)


def test_further_training_joins_the_labels_keeps_their_weights_and_their_credit(model, saved, tmp_path):
    first = Extractor.from_pretrained(saved / model, device="cpu")
    first.model.config.data_credits = ["First corpus"]
    first.save_pretrained(tmp_path / "first")
    other = [annotated("d", "Jon ate.", [("T1", "Animal", "Jon")], [("E1", "Ate", "ate", [("Agent", "T1")])])]
    sizes = {name: value for name, value in first.model.config.to_dict().items() if name.endswith("_size")}
    trainer = TRAINERS[model](tmp_path / "first", other, tmp_path / "out", sizes, max_steps=1, data_credit="Second")
    old, new = first.model, trainer.model
    assert set(new.config.schema.event_types) == {"Ate", *old.config.schema.event_types}
    for name, labels in old.labelled_rows().items():
        rows = [list(new.labelled_rows()[name]).index(label) for label in labels]
        assert torch.equal(new.state_dict()[name][rows], old.state_dict()[name]), name
    trainer.train()
    assert "- First corpus\n- Second" in (tmp_path / "out" / "README.md").read_text()
    assert len(Extractor.from_pretrained(tmp_path / "out")([replace(other[0], id="x")])) == 1
