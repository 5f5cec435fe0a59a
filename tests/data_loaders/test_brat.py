import re

import pytest

from eventive.data_loaders import read_documents, write_documents
from eventive.documents import EventiveError
from tests.data_loaders.helpers import facts, write

TEXT = "p53 (TP53) binds Mdm2 and Bax at a site.\nIt does not block this.\n"
ANN = """T1\tProtein 0 3\tp53
T2\tProtein 5 9\tTP53
T3\tBinding 11 16\tbinds
T4\tProtein 17 21\tMdm2
T5\tProtein 26 29\tBax
T6\tEntity 33 34;35 39\ta site
T7\tRegulation 53 58\tblock
T8\tAnaphora 59 63\tthis
E1\tBinding:T3 Theme:T1 Theme2:T4 Site2:T6
E2\tBinding:T3 Theme:T1 Theme2:T5
E3\tRegulation:T7 Theme:E1 Arg2:T1
R1\tCoreference Subject:T8 Object:T3
R2\tNear Arg2:T5 Arg1:E3
M1\tNegation E3
A1\tConfidence E3 High
N1\tReference T1 UniProt:P04637\tp53
#1\tAnnotatorNotes T4\tcheck this
*\tEquiv T1 T2
*\tsame-as T4 T5
"""


def read(folder, ann=ANN, text=TEXT, **options):
    return read_documents(write(folder, {"d.txt": text, "d.ann": ann}), **options)[0]


def test_every_kind_of_line(tmp_path):
    document = read(tmp_path)
    nodes = document.nodes()
    assert [entity.id for entity in document.entities] == ["T1", "T2", "T4", "T5", "T6", "T8"]
    assert [(a.role, a.target, a.extra) for a in nodes["E1"].arguments] == [
        ("Theme", "T1", {}),
        ("Theme", "T4", {}),
        ("Site", "T6", {"number": 2}),
    ]
    assert [(a.role, a.text) for a in nodes["E3"].arguments] == [("Theme", "binds"), ("Arg2", "p53")]
    assert nodes["E1"].trigger == nodes["E2"].trigger
    assert nodes["E3"].attributes == {"Negation": "true", "Confidence": "High"}
    assert (nodes["T6"].offsets, nodes["T6"].fragments) == ((33, 39), ((33, 34), (35, 39)))
    assert [nodes[name].cluster for name in ("T1", "T2", "T4")] == ["T1", "T1", None]
    assert nodes["T4"].extra == {"notes": [{"type": "AnnotatorNotes", "text": "check this"}]}
    links = [(relation.type, relation.source, relation.target) for relation in document.relations]
    assert links == [("Coreference", "T8", "E1"), ("Near", "E3", "T5"), ("same-as", "T4", "T5")]


def test_conversion_through_json_lines_loses_nothing(tmp_path, log):
    document = read(tmp_path / "in")
    write_documents([document], tmp_path / "d.jsonl")
    write_documents(read_documents(tmp_path / "d.jsonl"), tmp_path / "out", "brat")
    assert read_documents(tmp_path / "out") == [document]
    assert "Theme2:T4 Site2:T6" in (tmp_path / "out/d.ann").read_text()
    assert "cannot hold" not in log.text


def test_equivalences_that_share_a_member_are_one_cluster(tmp_path):
    document = read(tmp_path, ANN + "*\tEquiv T5 T8\n*\tEquiv T8 T2\n")
    assert {entity.id for entity in document.entities if entity.cluster == "T1"} == {"T1", "T2", "T5", "T8"}


@pytest.mark.parametrize(
    "change",
    [
        lambda ann: "\ufeff" + ann,
        lambda ann: ann.replace("\n", "\r\n"),
        lambda ann: ann.replace("\n", "  \n\n"),
        lambda ann: ann.replace("\t", "    "),
        lambda ann: "\n".join(reversed(ann.splitlines())),
        lambda ann: ann + ann.splitlines()[0],
    ],
)
def test_annotations_as_editors_save_them(tmp_path, change):
    assert facts(read(tmp_path / "changed", change(ANN))) == facts(read(tmp_path / "clean"))


def test_bionlp_files_clutter_and_awkward_names(tmp_path, log):
    given, rest = ANN.split("T3\t")
    files = {"a v1.2 test.txt": TEXT, "a v1.2 test.a1": given, "a v1.2 test.a2": "T3\t" + rest, "bare.txt": "Nothing."}
    clutter = {".DS_Store": b"\0\1", "._bare.txt": b"\0", "__MACOSX/x.ann": b"\0", "README.txt": "", "tools.conf": ""}
    first, bare = read_documents(write(tmp_path / "data", files | clutter), split="train")
    assert (first.id, facts(first)) == ("a v1.2 test", facts(read(tmp_path / "clean")))
    assert (bare.id, bare.entities) == ("bare", ())
    assert "no annotation file, read as having no mentions: 1" in log.text


def test_a_stray_line_is_skipped_and_reported(tmp_path, log):
    assert len(read(tmp_path, ANN + "Then 25 µmol quanta\n").events) == 3
    assert re.search(r"stray lines skipped: 1 .*d\.ann, line 20", log.text)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("T9\tProtein 0 400\tp53", "outside the text"),
        ("T9\tProtein 0 3\tabc", "quotes 'abc'"),
        ("T9\tProtein zero 3\tp53", "expected"),
        ("T1\tOther 0 3\tp53", "used twice"),
        ("E9\tBinding:T99", "T99"),
        ("R9\tNear Arg1:T1 Arg2:T99", "T99"),
        ("R9\tNear Arg1:T1", "expected"),
        ("A9\tNegation E99", "E99"),
    ],
)
def test_a_bad_line_is_named_or_skipped(tmp_path, log, line, message):
    with pytest.raises(EventiveError, match=rf"d\.ann, line 20: .*{message}"):
        read(tmp_path / "bad", ANN + line)
    assert read(tmp_path / "bad", ANN + line, skip_bad=True) == read(tmp_path / "clean")
    assert "left out: 1" in log.text


def test_links_to_a_skipped_span_are_counted(tmp_path, log):
    document = read(tmp_path, ANN.replace("0 3\tp53", "0 3\tabc"), skip_bad=True)
    assert sum(len(event.arguments) for event in document.events) == 4
    assert "arguments left out with their mention: 3" in log.text


def test_annotations_without_their_text(tmp_path):
    with pytest.raises(EventiveError, match=r"d\.ann: its text, d\.txt, is missing"):
        read_documents(write(tmp_path, {"d.ann": ANN}))
