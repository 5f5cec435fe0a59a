"""Train the tiny models in tests/fixtures/format-N, and record what they predict.

    python -m tests.hub.make_format_fixtures

They stand for the models that users have saved. Once a format is released, its folder must never be made again: a
change that breaks it needs a new `FORMAT_VERSION`, for which this script then writes a new folder.
"""

import json
import shutil
import tempfile
from pathlib import Path

from transformers import AutoConfig, AutoModel

from eventive import Extractor
from eventive.modeling.configuration import FORMAT_VERSION
from tests.hub.support import FIXTURES, TRAINERS
from tests.tiny import corpus, save_encoder

SIZES = {
    "jseegraph": {"feed_forward_size": 16, "anchor_size": 8, "edge_size": 8, "pair_size": 12, "attention_heads": 2},
    "metor": {"type_size": 8, "projection_size": 8},
}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        encoder = save_encoder("bert", Path(scratch) / "tiny-bert")
        config = AutoConfig.from_pretrained(encoder, hidden_size=16, intermediate_size=16, num_hidden_layers=1)
        AutoModel.from_config(config).save_pretrained(encoder)
        for name, make_trainer in TRAINERS.items():
            folder = FIXTURES / f"format-{FORMAT_VERSION}" / name
            shutil.rmtree(folder, ignore_errors=True)
            make_trainer(encoder, corpus(), folder, SIZES[name], max_steps=400, head_learning_rate=1e-2).train()
            predicted = Extractor.from_pretrained(folder, device="cpu", precision="fp32")(corpus())
            assert any(event.arguments for document in predicted for event in document.events)
            lines = (json.dumps(document.to_dict(), ensure_ascii=False) + "\n" for document in predicted)
            folder.with_suffix(".jsonl").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main()
