import io
import zipfile
from pathlib import Path

import datasets
import pytest

from eventive.data_loaders import credit_of, load_corpus, read_corpus
from eventive.data_loaders.catalog import CORPORA
from eventive.data_loaders.split_lists import STANDARD_SPLITS
from eventive.documents import EventiveError
from tests.data_loaders.helpers import SAMPLES, write
from tests.data_loaders.test_formats import EEQA, FEWFC

NEWS, TALK, UNLISTED = "APW_ENG_20990314.0101", "CNN_CF_20990315.1900.01", "AFP_ENG_20030304.0250"


def standoff(*names, end="ann"):
    return {f"{name}.{suffix}": text for name in names for suffix, text in (("txt", "Mix"), (end, "T1\tX 0 3\tMix"))}


# Each origin's layout, and the number of documents that its splits should get.
LAYOUTS = {
    "wlp": (standoff("train/a", "train/b", "dev/c", "test/d"), {"train": 2, "validation": 1, "test": 1}),
    "phee": ({"data/eeqa/train.json": [EEQA], **standoff("data/clean/train/a")}, {"train": 1}),
    "bionlp-cg": (standoff("original-data/devel/a", "original-data/test/b", end="a1"), {"validation": 1}),
    "genia2013": (standoff("original-data/train/a", "original-data/test/b", end="a1"), {"train": 1}),
    "fewfc": ({"rearranged/train_base.json": [FEWFC], "rearranged/test_trans.json": [FEWFC]}, {"train": 1, "test": 1}),
    "ehealthkd": (standoff("2021/ref/testing/cord.1", "2021/ref/testing/news.1", "2020/training/a"), {"test": 2}),
}


@pytest.fixture(autouse=True)
def _online(monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", False)


def serve_archive(mirror, folder, name):
    archive, origin = io.BytesIO(), CORPORA[name].origin
    with zipfile.ZipFile(archive, "w") as packed:
        for path in write(folder, LAYOUTS[name][0] | {"LICENSE": "terms"}).rglob("*"):
            packed.write(path, f"repository-{origin.commit}/{path.relative_to(folder)}")
    mirror.files[f"/{origin.repository}/archive/{origin.commit}.zip"] = archive.getvalue()


@pytest.mark.parametrize("name", LAYOUTS)
def test_an_open_corpus_downloads_once_and_gives_credit(mirror, tmp_path, log, name):
    serve_archive(mirror, tmp_path, name)
    corpus = read_corpus(name)
    assert {split: len(documents) for split, documents in corpus.items()} == LAYOUTS[name][1]
    assert credit_of(name) in log.text
    mirror.requests.clear()
    assert read_corpus(name) == read_corpus(name, data_dir=tmp_path) == corpus
    assert mirror.requests == []


def test_a_loaded_corpus_carries_its_licence_and_languages(mirror, tmp_path):
    serve_archive(mirror, tmp_path / "origin", "ehealthkd")
    rows = load_corpus("ehealthkd", language="es", cache_dir=tmp_path / "cache")["test"]
    assert list(rows["id"]) == ["news.1"]
    assert "non-commercial" in rows.info.license
    assert "Piad-Morffis" in rows.info.citation
    assert credit_of(tmp_path) is None


@pytest.mark.parametrize("offline", [False, True])
def test_a_failed_download_says_what_to_put_where(monkeypatch, offline):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", offline)
    with pytest.raises(
        EventiveError, match=r"could not download http://127.*41489b08.*\.zip.*unpack it into"
    ) as caught:
        read_corpus("phee")
    target = Path(str(caught.value).split("unpack it into ")[1].split(", or")[0])
    assert list(target.parent.iterdir()) == []
    write(target / "PHEE-41489b08", LAYOUTS["phee"][0])
    assert len(read_corpus("phee")["train"]) == 1


def serve_split(mirror, name, **documents):
    standard = STANDARD_SPLITS[name]
    base = f"/{standard.origin.repository}/raw/{standard.origin.commit}/{standard.path}"
    rows = ["type,path"]
    for split, size in zip(("train", "dev", "test"), standard.sizes, strict=True):
        ids = [documents.get(split, split), *(f"{split}{n}" for n in range(size - 1))]
        mirror.files[f"{base}/{split}.doc.txt"] = "\n".join(ids).encode()
        rows += [f"{split},nw/timex2norm/{name}" for name in ids]
    mirror.files[base] = "\n".join(rows).encode()


@pytest.mark.parametrize(
    ("name", "test"), [("ace05-en", {NEWS}), ("ace05-en-oneie", {NEWS}), ("ace05-en-jseegraph", {NEWS, UNLISTED})]
)
def test_standard_splits(mirror, tmp_path, name, test):
    serve_split(mirror, name, train=TALK, test=NEWS)
    for path in SAMPLES.glob("ace*/data/English/*/timex2norm/*"):
        write(tmp_path, {path.name.replace("rec.hobbies.kites_20990316.0842", UNLISTED): path.read_bytes()})
    for _ in range(2):
        corpus = read_corpus(tmp_path, splits=name)
        assert {split: {d.id for d in part} for split, part in corpus.items()} == {"train": {TALK}, "test": test}
        mirror.files.clear()


def test_one_name_splits_several_languages(mirror):
    serve_split(mirror, "ace05-en-jseegraph", train=NEWS)
    serve_split(mirror, "ace05-zh-oneie", train="CTS20990317.1300.0042")
    corpus = read_corpus("ace05", data_dir=SAMPLES, splits="ace05-jseegraph")
    assert sorted(document.language for document in corpus["train"]) == ["en", "zh"]


def test_a_wrong_download_is_not_kept(mirror):
    serve_split(mirror, "ace05-en")
    mirror.files.update(dict.fromkeys(mirror.files, b"<html>Sign in</html>"))
    with pytest.raises(EventiveError, match=r"has \(529, 30, 40\) documents, but .* lists \(0, 0, 0\)"):
        read_corpus("ace05", data_dir=SAMPLES, splits="ace05-en")
    serve_split(mirror, "ace05-en", dev=NEWS)
    assert list(read_corpus("ace05", data_dir=SAMPLES, splits="ace05-en")) == ["validation"]
