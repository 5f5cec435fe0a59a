import os
import shutil
from pathlib import Path

import datasets
import pytest

import eventive.data_loaders
from eventive.data_loaders import load_corpus, read_corpus
from eventive.data_loaders.builders import Ace05
from eventive.documents import EventiveError, as_documents
from tests.data_loaders.helpers import MIRA, SAMPLES, write
from tests.data_loaders.test_brat import ANN, TEXT


@pytest.fixture
def load(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    return lambda data, **options: load_corpus(data, cache_dir=cache, **options)


def plain(corpus):
    return {split: list(as_documents(rows)) for split, rows in corpus.items()}


@pytest.mark.parametrize(("name", "mode"), [("ace05", {"num_proc": 2}), ("rich_ere", {"streaming": True})])
def test_rows_are_the_documents(load, name, mode):
    corpus = load(name, data_dir=SAMPLES, **mode)
    assert plain(corpus) == read_corpus(name, data_dir=SAMPLES)
    assert corpus["train"].features["entities"].feature["start"] == datasets.Value("int32")
    assert "LDC" in corpus["train"].info.license


def test_a_builder_used_directly(tmp_path):
    builder = Ace05(config_name="e++", data_dir=SAMPLES, language="en", cache_dir=tmp_path)
    builder.download_and_prepare()
    assert list(Ace05.builder_configs) == ["full", "e+", "e++", "metor"]
    assert plain(builder.as_dataset()) == read_corpus("ace05", data_dir=SAMPLES, variant="e++", language="en")


def test_datasets_and_their_files_read_back(load, tmp_path):
    mine = MIRA | {"id": "2099-01-01", "mine": {"a": [1, None]}, "tokens": [[0, 4]]}
    source = write(tmp_path / "in", {"train/d.txt": TEXT, "train/d.ann": ANN, "test.jsonl": [mine], "dev.jsonl": ""})
    corpus, expected = load(source), read_corpus(source)
    assert list(corpus) == ["train", "test"]
    assert plain(corpus) == read_corpus(corpus) == plain(load(corpus)) == expected
    corpus.save_to_disk(tmp_path / "saved")
    for split, rows in corpus.items():
        rows.to_parquet(tmp_path / "parquet" / f"{split}-00000-of-00001.parquet")
    assert read_corpus(tmp_path / "saved") == read_corpus(tmp_path / "parquet") == expected


def test_the_cache_is_used_but_never_stale(load, tmp_path, monkeypatch):
    file = write(tmp_path / "in", {"a.jsonl": [{"text": "old"}]}) / "a.jsonl"
    first, before = load(file)["train"], file.stat()
    assert load(file)["train"].cache_files == first.cache_files
    write(file.parent, {"a.jsonl": [{"text": "new"}]})
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    second = load(file)["train"]
    assert second[0]["text"] == "new"

    code = shutil.copytree(Path(eventive.data_loaders.__file__).parent, tmp_path / "code")
    monkeypatch.setattr(eventive.data_loaders, "__file__", str(code / "__init__.py"))
    unchanged = load(file)["train"].cache_files
    write(code, {"formats/oneie.py": "# edited"})
    assert load(file)["train"].cache_files != unchanged


def test_the_account_is_given_on_cached_loads_too(load, tmp_path, log):
    write(tmp_path, {f"{name}.{end}": text for name in "ab" for end, text in (("txt", TEXT), ("ann", ANN + "stray"))})
    load(tmp_path, num_proc=2)
    load(tmp_path)
    assert log.text.count("stray lines skipped: 2") == 2


@pytest.mark.parametrize("num_proc", [None, 2])
def test_errors_are_ours(load, tmp_path, num_proc):
    write(tmp_path, {"a.txt": TEXT, "a.ann": ANN, "b.txt": "short", "b.ann": "T1\tX 0 50\tshort"})
    with pytest.raises(EventiveError, match=r"b\.ann, line 1: .*outside the text"):
        load(tmp_path, num_proc=num_proc)


@pytest.mark.parametrize(("content", "message"), [("", "no documents"), ('{"text": "\\ud800"}', "line 1: .*surrogate")])
def test_nothing_to_store(load, tmp_path, content, message):
    with pytest.raises(EventiveError, match=message):
        load(write(tmp_path, {"a.jsonl": content}))
