import json
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
reproduce = runpy.run_path(str(ROOT / "examples" / "reproduce.py"))
SETTINGS = reproduce["all_settings"]()
# The samples have one document of some languages, so the lists put each language's first on both sides, as a copy.
TRAIN = [
    "APW_ENG_20990314.0101",
    "CNN_CF_20990315.1900.01",
    "CTS20990317.1300.0042",
    "ENG_DF_009901_20990401_G00A0ZZA1",
    "CMN_DF_009902_20990402_G00A0ZZB2",
    "SPA_NW_009903_20990403_F000ZZC3D",
]


@pytest.fixture(scope="module")
def delivery(tmp_path_factory):
    root = tmp_path_factory.mktemp("ldc")
    samples = ROOT / "tests" / "fixtures" / "ldc-samples"
    for source in samples.glob("*/data/**/*"):
        for name in (name for name in TRAIN if source.name.startswith(name)):
            for copy in (name, f"{name}9"):
                target = root / source.relative_to(samples).with_name(source.name.replace(name, copy))
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(source.read_bytes())
    (root / "split").mkdir()
    (root / "split" / "train.txt").write_text("\n".join(TRAIN))
    (root / "split" / "test.txt").write_text("\n".join(f"{name}9" for name in TRAIN))
    return root


def test_both_papers_settings_are_all_there():
    assert len(SETTINGS) == 2 * 2 * (3 + 4) + 1 + 3 + 2


@pytest.mark.parametrize("name", SETTINGS)
def test_each_setting_trains_a_few_steps_and_is_scored(name, delivery, encoders, capsys):
    setting, output = SETTINGS[name], delivery / "runs"
    data = ["--data-dir", str(delivery), "--splits", str(delivery / "split"), "--output", str(output)]
    brief = ["--set", "max_steps=2", "--set", "save_strategy='no'", "--set", "per_device_train_batch_size=2"]
    reproduce["main"]([name, *data, "--encoder", str(encoders()), *brief])
    config = json.loads((output / name / "config.json").read_text())
    assert config["model_type"] == setting.model and config.get("events_only", False) == name.endswith("events-only")
    assert config["schema"]["entity_spans"] in (None, "heads" if setting.variant == "e+" else "extents")
    assert "arg_c" in capsys.readouterr().out
