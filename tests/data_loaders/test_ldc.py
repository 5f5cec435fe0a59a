import json
import re
import shutil
from functools import cache

import pytest

from eventive.data_loaders import read_corpus, read_documents
from eventive.documents import EventiveError, Schema
from tests.data_loaders.helpers import SAMPLES, facts, write

EXPECTED = {path.name: json.loads(path.read_text("utf-8")) for path in sorted((SAMPLES / "expected").iterdir())}
each_sample = pytest.mark.parametrize("expected", EXPECTED.values(), ids=EXPECTED)
ACE = SAMPLES / "ace_2005_td_v7"
NEWS, FORUM, THREAD = "APW_ENG_20990314.0101", "ENG_DF_009901_20990401_G00A0ZZA1", "0000aaaa1111bbbb2222cccc3333dd01"


@cache
def samples(variant="full"):
    corpora = (read_documents(name, data_dir=SAMPLES, variant=variant) for name in ("ace05", "rich_ere"))
    return {document.id: document for corpus in corpora for document in corpus}


def original(name, kind):
    return (SAMPLES / EXPECTED[f"{name}.expected.json"][f"{kind}_file"]).read_bytes().decode()


def mentions(expected):
    return expected["entity_mentions"] + expected["other_mentions"]


def text_of(span):
    return span["text"].strip()


def head_of(mention):
    return mention.get("head") or mention["extent"]


def events_of(document):
    return {e.id: (e.type, e.text, [(a.role, a.target) for a in e.arguments]) for e in document.events}


def expected_events(expected, keeps_argument=lambda event, name: True):
    return {
        event["id"]: (
            f"{event['type']}:{event['subtype']}",
            text_of(event["trigger"]),
            [(a["role"], a["mention_id"]) for a in event["arguments"] if keeps_argument(event, a["mention_id"])],
        )
        for event in expected["event_mentions"]
    }


@each_sample
def test_full_matches_the_expected_file(expected):
    document = samples()[expected["doc_id"]]
    nodes = document.nodes()
    assert document.language == expected["language"]
    assert not [banned for banned in expected["never_in_text"] if banned in document.text]
    assert {e.id: (e.type, e.subtype, e.text, (e.extent or e).text) for e in document.entities} == {
        m["id"]: (m.get("type", "Time"), m.get("subtype"), text_of(head_of(m)), text_of(m["extent"]))
        for m in mentions(expected)
    }
    assert events_of(document) == expected_events(expected)
    for mention in expected["entity_mentions"]:
        entity = nodes[mention["id"]]
        assert (entity.cluster, entity.attributes["mention_type"]) == (mention["entity_id"], mention["mention_type"])
    for mention in expected["event_mentions"]:
        event = nodes[mention["id"]]
        names = [name for name in ("modality", "polarity", "genericity", "tense", "realis") if name in mention]
        assert (event.cluster, event.attributes) == (mention["event_id"], {name: mention[name] for name in names})
        realis = [json.loads(argument.attributes.get("realis", "null")) for argument in event.arguments]
        assert realis == [argument.get("realis") for argument in mention["arguments"]]
    assert {
        r.id: (r.type, r.subtype, [r.source, r.target, *(time["target"] for time in r.extra.get("times", ()))])
        for r in document.relations
    } == {
        r["id"]: (r["type"], r["subtype"], [a["mention_id"] for a in in_role_order(r["arguments"])])
        for r in expected["relation_mentions"]
    }


def in_role_order(arguments):
    return sorted(arguments, key=lambda argument: argument["role"]) if arguments[0]["role"][0].isupper() else arguments


@each_sample
def test_spans_are_the_right_occurrences(expected):
    nodes = samples()[expected["doc_id"]].nodes()
    spans = {m["id"]: head_of(m) for m in mentions(expected)} | {
        e["id"]: e["trigger"] for e in expected["event_mentions"]
    }
    in_source = sorted(spans, key=lambda name: (spans[name]["file_span"], name))
    assert sorted(nodes, key=lambda name: (nodes[name].offsets, name)) == in_source


@each_sample
@pytest.mark.parametrize("variant", ["e+", "e++"])
def test_jseegraph_variants(expected, variant):
    document = samples(variant)[expected["doc_id"]]
    candidates = expected["entity_mentions"] if expected["corpus"] == "ace2005" else mentions(expected)
    kept = {
        mention["id"]: text_of(head_of(mention) if variant == "e+" else mention["extent"])
        for mention in candidates
        if mention["extent"]["region"] != "attribute"
    }
    assert {entity.id: entity.text for entity in document.entities} == kept
    events = expected_events(expected, lambda _, name: name in kept)
    outside_the_18 = ("justice:fine", "life:marry")
    assert events_of(document) == {name: event for name, event in events.items() if event[0] not in outside_the_18}
    assert len(document.relations) == expected["counts"]["relation_mentions"]


@each_sample
def test_metor_variant(expected):
    document = samples("metor")[expected["doc_id"]]
    spans = {tuple(m["extent"]["file_span"]): m["extent"] for m in mentions(expected)}
    wanted = [text_of(span) for span in spans.values() if span["region"] != "attribute"]
    assert sorted(entity.text for entity in document.entities) == sorted(wanted)
    assert len(document.events) == expected["counts"]["event_mentions"]
    for event in document.events:
        assert len({argument.target for argument in event.arguments}) == len(event.arguments)


def test_metor_keeps_values_and_times_inside_the_scope():
    def arguments(variant, name):
        return [(a.role, a.text) for event in samples(variant)[name].events for a in event.arguments]

    assert {("Money", "$40,000"), ("Time-Within", "Tuesday")} <= set(arguments("metor", NEWS))
    assert len(arguments("metor", "CTS20990317.1300.0042")) == len(arguments("full", "CTS20990317.1300.0042")) - 1
    spans = [Schema.infer(samples(variant).values()).entity_spans for variant in ("full", "e+", "e++", "metor")]
    assert spans == ["heads", "heads", "extents", "extents"]


def test_the_text_that_a_model_sees():
    assert "前往白鹭镇，会见了工程师安娜•柯林。两名渔民在码头" in samples()["CTS20990317.1300.0042"].text
    assert "You were there\n\nQUILL\n\nI was" in samples()["CNN_CF_20990315.1900.01"].text
    assert "dollars <grin> and he" in samples()["rec.hobbies.kites_20990316.0842"].text
    assert "parrot" not in samples()[FORUM].text
    assert "parrot" in samples("e+")[FORUM].text
    assert "Too little!" in samples()[THREAD].text


@pytest.mark.parametrize(
    ("folder", "language", "count"),
    [("", None, 5), ("data", ["en", "zh"], 4), ("data/Arabic", None, 1), ("data/English/nw", "en", 1)],
)
def test_any_ace_folder_and_language(folder, language, count):
    documents = read_documents(ACE / folder, language=language)
    assert len(documents) == count
    assert all(document == samples()[document.id] for document in documents)


def test_ere_under_two_roots():
    annotations, sources = sorted(SAMPLES.glob("tac_kbp*"), reverse=True)
    documents = read_documents("rich_ere", data_dir=[annotations, sources])
    assert sorted(document.language for document in documents) == ["en", "es", "zh"]
    assert read_documents(annotations, data_dir=sources) == documents
    with pytest.raises(EventiveError, match=r"its text is missing.*LDC2019T12"):
        read_documents(annotations)


@pytest.mark.parametrize(
    ("annotation", "source"),
    [
        ("data/2016/pilot/gold_standard/ere/{}.rich_ere.xml", "data/2016/pilot/source_corpus/mpdf/{}.mpdf.xml"),
        ("data/ere/cmptxt/{}.rich_ere.xml", "data/source/cmptxt/{}.txt"),
        ("data/eng/ere/{}.rich_ere.xml", "data/eng/translation/{}.mp.txt"),
        ("data/ere/newswire/{}-kbp.rich_ere.xml", "data/source/{}.txt"),
        ("data/eng/df/ere/{}_0-232.rich_ere.xml", "data/eng/df/source/{}.xml"),
        ("data/rich_ere/df/{}.rich_ere.xml", "data/source/discussion_forum/{}.cmp.txt"),
    ],
)
def test_ere_release_layouts(tmp_path, annotation, source):
    files = {
        annotation.format(THREAD): original(THREAD, "annotation"),
        source.format(THREAD): original(THREAD, "source"),
        f"data/light_ere/{THREAD}.ere.xml": "<deft_ere/>",
        f"data/cmn/source/{THREAD}.mp.txt": "别的文本",
    }
    assert read_documents(write(tmp_path, files)) == [samples()[THREAD]]


def test_two_forms_of_a_document_load_once_and_parts_of_a_thread_join(tmp_path, log):
    annotation, source = original(THREAD, "annotation"), original(THREAD, "source")
    shifted = re.sub(r'offset="(\d+)"', lambda match: f'offset="{int(match[1]) + 100}"', annotation)
    files = {
        f"ere/cmptxt/{THREAD}.rich_ere.xml": annotation,
        f"source/cmptxt/{THREAD}.cmp.txt": source,
        f"ere/mpdfxml/{THREAD}.rich_ere.xml": shifted,
        f"source/mpdfxml/{THREAD}.mpdf.xml": "<doc>".ljust(100) + source,
    }
    assert read_documents(write(tmp_path / "forms", files)) == [samples()[THREAD]]
    assert "second copies of a document left out: 1" in log.text
    parts = {"t_0-9.rich_ere.xml": annotation, "t_10-19.rich_ere.xml": annotation, "t.xml": source}
    (document,) = read_documents(write(tmp_path / "parts", parts))
    assert len(document.events) == 2 * len(samples()[THREAD].events)


@each_sample
def test_a_copy_saved_by_windows_in_one_flat_folder(tmp_path, expected):
    for kind in ("source", "annotation"):
        content = "\ufeff" + original(expected["doc_id"], kind).replace("\n", "\r\n")
        write(tmp_path, {expected[f"{kind}_file"].rpartition("/")[2]: content})
    assert read_documents(tmp_path) == [samples()[expected["doc_id"]]]


def test_ere_offsets_that_skip_the_declaration_or_slip_by_one(tmp_path, log):
    annotation = original(THREAD, "annotation").replace('offset="113"', 'offset="112"').replace('"176"', '"177"')
    source = '<?xml version="1.0"?>\n' + original(THREAD, "source")
    (document,) = read_documents(write(tmp_path, {"t.rich_ere.xml": annotation, "t.xml": source}))
    assert facts(document) == facts(samples()[THREAD])
    assert "count no XML declaration" in log.text
    assert "spans moved to the text that they quote: 2" in log.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (">chief<", ">cook<", "line 11: the head of .* quotes 'cook'"),
        ('START="62"', 'START="x"', "line 11: <charseq> needs a whole number"),
        ("</head>", "</haed>", "line 12: broken XML"),
        (f'REFID="{NEWS}-E1-1"', 'REFID="gone"', r"line \d+: .* names gone"),
    ],
)
def test_bad_annotations_are_named_or_skipped(tmp_path, log, old, new, message):
    shutil.copytree(ACE / "data/Arabic", tmp_path / "Arabic")
    write(tmp_path, {"n.sgm": original(NEWS, "source"), "n.apf.xml": original(NEWS, "annotation").replace(old, new, 1)})
    with pytest.raises(EventiveError, match=rf"n\.apf\.xml, {message}"):
        read_documents(tmp_path)
    assert read_documents(tmp_path, skip_bad=True)[-1].language == "ar"
    assert re.search(r"bad \w+ left out: 1", log.text)


def test_a_wrong_scope_or_a_known_bad_document_does_not_stop_a_load(tmp_path, log):
    annotation, source = original(NEWS, "annotation"), original(NEWS, "source")
    changes = {"n": (">Shipping chief quits<", ">Other<"), "ALFILFILM_20050202.0740": (">chief<", ">cook<")}
    for name, change in changes.items():
        write(tmp_path, {f"{name}.sgm": source, f"{name}.apf.xml": annotation.replace(*change)})
    known_bad, document = read_documents(tmp_path)
    assert facts(document) == facts(samples()[NEWS])
    assert len(known_bad.entities) == len(document.entities) - 1
    assert "that no model reads, left out: 2" in log.text


def test_xml_entities_are_never_loaded(tmp_path):
    declaration = f'<!DOCTYPE deft_ere [<!ENTITY x SYSTEM "{(tmp_path / "t.txt").as_uri()}">]>'
    with pytest.raises(EventiveError, match="declares entities"):
        read_documents(write(tmp_path, {"t.txt": "a", "t.rich_ere.xml": f"{declaration}<deft_ere>&x;</deft_ere>"}))


def test_lists_of_ids_make_the_splits(tmp_path, log):
    lists = {
        "train.doc.txt": "\ufeffbc/timex2norm/CNN_CF_20990315_1900_01\r\n\r\nabsent\r\n",
        "dev.txt": f"{NEWS}.sgm ",
    }
    corpus = read_corpus(ACE, splits=write(tmp_path, lists))
    ids = {split: [document.id for document in part] for split, part in corpus.items()}
    assert ids == {"train": ["CNN_CF_20990315.1900.01"], "validation": [NEWS]}
    assert "documents that no split lists, left out: 3" in log.text
    assert "listed for train but not found: 1" in log.text
    with pytest.raises(EventiveError, match="is in test, but also in validation"):
        read_corpus(ACE, splits=write(tmp_path, {"test.txt": NEWS}))


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("ace05", {}, "--data-dir"),
        (SAMPLES, {}, "both ACE 2005 and Rich ERE"),
        (ACE, {"language": "es"}, "no documents in es; it has ar, en, zh"),
        (ACE, {"variant": "e+++"}, "no variant named"),
        (ACE, {"splits": "usual"}, "not a folder of id lists or a standard split"),
        ("rich_ere", {"data_dir": ACE}, "holds no documents"),
    ],
)
def test_wrong_options(data, options, message):
    with pytest.raises(EventiveError, match=message):
        read_corpus(data, **options)
