import json
import runpy
from pathlib import Path

from tests.tiny import corpus

PROBE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "probe_metor.py"))


def test_mentions_become_their_types_and_every_span_follows():
    nested, chinese = map(PROBE["types_for_mentions"], (corpus()[0], corpus()[3]))
    assert (nested.text, chinese.text) == ("The ORG bought ORG.", "ORG收购了ORG。")
    assert [node.offsets for node in nested.nodes().values()] == [(4, 7), (4, 7), (15, 18), (8, 14), (8, 14)]
    assert [node.text for node in chinese.nodes().values()] == ["ORG", "ORG", "收购"]


def test_the_probe_trains_on_mentions_and_on_types(tmp_path, monkeypatch, capsys):
    (tmp_path / "data").mkdir()
    for split in ("train", "dev"):
        (tmp_path / "data" / f"{split}.jsonl").write_text("\n".join(json.dumps(d.to_dict()) for d in corpus()))
    (tmp_path / "quick.yaml").write_text("{max_steps: 1, bf16: false, eval_strategy: 'no', save_strategy: 'no'}")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["probe_metor.py", "probe", "data", "--encoder=cnn", "--config=quick.yaml"])
    PROBE["main"]()
    names = [line.split(": F1 ")[0] for line in capsys.readouterr().out.splitlines()]
    assert names == ["mentions", "types in place of mentions"]
