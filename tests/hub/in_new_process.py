"""What `test_new_processes` runs, each function in a process of its own."""

import json
import sys
from pathlib import Path

from tests.hub.support import MODELS, TRAINERS, assert_alike, connect_only_to, recorded, run_snippet, three_ways


def check(name, model, **options):
    assert_alike(three_ways(name, **options), [recorded(model)] * 3)


def eventive_first(saved):
    connect_only_to()
    import eventive.cli

    assert eventive.score([eventive.Document("a")], [eventive.Document("a")]) and eventive.read_documents
    assert not {"torch", "transformers"} & set(sys.modules)
    from transformers import AutoModel, pipeline

    for model in MODELS:  # before any name of eventive has loaded its module
        assert AutoModel.from_pretrained(saved / model).config.model_type == model
        assert pipeline("event-extraction", model=str(saved / model))([]) == []
    for model in MODELS:
        check(saved / model, model)
        check(f"me/{model}-extractor", model)  # offline, from the cache


class _NotInstalled:
    def find_spec(self, name, *_):
        if name == "eventive":
            raise ModuleNotFoundError("No module named 'eventive'")


def transformers_first(saved, scratch):
    connect_only_to()
    import pytest
    from transformers import AutoModel, AutoProcessor, pipeline

    sys.meta_path.insert(0, _NotInstalled())
    with pytest.raises(ImportError, match="pip install eventive"):
        AutoModel.from_pretrained(saved / MODELS[0], trust_remote_code=True)
    del sys.meta_path[0]
    assert "eventive" not in sys.modules
    for model in MODELS:
        loaded = AutoModel.from_pretrained(saved / model, trust_remote_code=True)
        processor = AutoProcessor.from_pretrained(saved / model, trust_remote_code=True)
        assert type(loaded).__module__.startswith("eventive.") and type(processor).__module__.startswith("eventive.")
        loaded.save_pretrained(scratch / model)
        processor.save_pretrained(scratch / model)
        check(scratch / model, model)
        assert pipeline("event-extraction", model=loaded, processor=processor)([]) == []


def push(saved, scratch, encoder):
    connect_only_to("127.0.0.1")
    import pytest
    from huggingface_hub import ModelCard
    from transformers import AutoModel, AutoProcessor

    from eventive import EventiveError, Extractor, cli
    from tests.hub.support import write_corpus
    from tests.tiny import corpus

    for model in MODELS:
        extractor = Extractor.from_pretrained(saved / model, device="cpu")
        extractor.push_to_hub(f"{model}-extractor", private=True)
        check(f"me/{model}-extractor", model)
        run_snippet(ModelCard.load(f"me/{model}-extractor").text)

        downloaded = AutoModel.from_pretrained(f"me/{model}-extractor")
        downloaded.push_to_hub(f"me/{model}-model", tags=["mine"])
        AutoProcessor.from_pretrained(saved / model).push_to_hub(f"me/{model}-model")
        check(f"me/{model}-model", model)

        output = scratch / f"{model}-trainer"
        output.mkdir()
        (output / "predictions.jsonl").write_text(json.dumps(corpus()[0].to_dict()))
        (output / "tokenizer_notes.json").write_text(corpus()[0].text)
        options = {"push_to_hub": True, "hub_strategy": "every_save", "save_strategy": "steps", "eval_steps": 2}
        trainer = TRAINERS[model](encoder, corpus(), output, eval_dataset=corpus(), max_steps=4, **options)
        trainer.train()
        trainer.push_to_hub(license="mit")
        downloaded.save_pretrained(output, push_to_hub=True, repo_id=f"me/{model}-saved")
        expected = Extractor(trainer.model, trainer.processing_class)(corpus(), threshold=0.01)
        assert Extractor.from_pretrained(f"me/{model}-trainer")(corpus(), threshold=0.01) == expected

    extractor.push_to_hub("me/jseegraph-saved", revision="other", max_shard_size="15KB")
    check("me/jseegraph-saved", "metor", revision="other")
    check("me/jseegraph-saved", "jseegraph")
    with pytest.raises(EventiveError, match=r"cannot push to you/model: 403.*hf auth login"):
        extractor.push_to_hub("you/model")

    def train(*flags):
        with pytest.raises(SystemExit) as stop:
            cli.main(["train", *map(str, flags), "--push-to-hub"])
        return stop.value.code

    (scratch / "short.yaml").write_text("max_steps: 1\neval_strategy: 'no'\n")
    short = ("--encoder", encoder, "--config", scratch / "short.yaml")
    assert train("starter", *short, "--output", scratch / "command", "--private") == 0
    assert train("starter", *short, "--output", scratch / "command", "--resume", "--hub-model-id", "me/later") == 0
    data = write_corpus(scratch / "data")
    assert train(data, *short, "--output", scratch / "refused", "--hub-model-id", "you/model") == 1
    assert train(data, *short[2:], "--model", "metor", "--encoder", "cnn", "--output", scratch / "words") == 0
    for name in ("me/command", "me/words"):
        run_snippet(ModelCard.load(name).text)


if __name__ == "__main__":
    globals()[sys.argv[1]](*map(Path, sys.argv[2:]))
