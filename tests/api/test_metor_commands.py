"""METOR's three ways to run, and its diagnosis, in Python and on the command line."""

import io
import json
from dataclasses import replace

import pytest

from eventive import Argument, ChainedExtractor, EventiveError, Extractor, Schema, diagnose
from eventive.cli import main
from eventive.metrics.overdependency import Clusters
from tests.tiny import corpus, jseegraph
from tests.tiny_metor import metor, metor_trainer, roles_of


@pytest.fixture(scope="module")
def roles(encoders, tmp_path_factory):
    folder = tmp_path_factory.mktemp("roles")
    metor_trainer(encoders(), corpus(), folder, max_steps=50).train()
    return str(folder)


@pytest.fixture
def run(capsys):
    def invoke(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        printed = capsys.readouterr()
        return (printed.out, "") if not stop.value.code else (printed.out, printed.err.splitlines()[-1])

    return invoke


def saved(folder, documents):
    path = folder / "test.jsonl"
    path.write_text("".join(json.dumps(document.to_dict()) + "\n" for document in documents))
    return path


def test_missed_triggers_count_against_recall(run, roles, model_folder, tmp_path):
    # The JSEEGraph model has learned that nothing happens on a calm day.
    negated, calm = corpus()[2], corpus()[4]
    unseen = replace(
        calm,
        entities=(replace(negated.entities[0], start=0, end=2, text="It"),),
        events=(replace(negated.events[0], trigger=replace(negated.events[0].trigger, start=3, end=5, text="is")),),
    )
    unseen = replace(unseen, events=(replace(unseen.events[0], arguments=(Argument("Person", "T1"),)),))
    data = saved(tmp_path, [negated, unseen])

    def scores(*options):
        found = json.loads(run("evaluate", roles, data, "--json", "--threshold", 0.1, *options)[0])
        return found["entity"]["recall"], found["trg_c"]["recall"], found["arg_c_plus"]["recall"]

    assert scores() == (1, 1, 1)
    assert scores("--triggers-from", model_folder, "--entities", "given") == (1, 0.5, 0.5)
    assert scores("--triggers-from", model_folder) == (pytest.approx(2 / 3), 0.5, 0.5)


def test_a_chain_reads_raw_text_even_where_nothing_is_found(run, roles, model_folder):
    texts = [document.text for document in corpus()[1:]]
    first, second = Extractor.from_pretrained(model_folder), Extractor.from_pretrained(roles)
    found = ChainedExtractor(first, second)(texts)
    assert found == second(first(texts)) and list(map(roles_of, found)) == list(map(roles_of, corpus()[1:]))
    assert second(first(texts[-1])).events == ()
    printed, _ = run("extract", roles, "--triggers-from", model_folder, *(f"--text={text}" for text in texts))
    assert list(map(json.loads, printed.splitlines())) == [document.to_dict() for document in found]


@pytest.mark.parametrize("plain", ["Jon left.", ["Jon left."], {"text": "Jon left."}])
def test_plain_text_is_told_how_to_chain(roles, plain):
    with pytest.raises(EventiveError, match="ChainedExtractor"):
        Extractor.from_pretrained(roles)(plain)


def test_the_command_refuses_plain_text_but_not_empty_predictions(run, roles, tmp_path, monkeypatch):
    def piped(text):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return run("extract", roles)

    (tmp_path / "a.txt").write_text("Jon left.")
    (tmp_path / "a.jsonl").write_text('{"text": "Jon left."}\n')
    refused = [run("extract", roles, given) for given in ("--text=Jon left.", tmp_path / "a.txt", tmp_path / "a.jsonl")]
    assert all(not printed and "--triggers-from" in error for printed, error in [*refused, piped("Jon left.")])
    empty = saved(tmp_path, corpus()[4:])
    for printed, error in (run("extract", roles, empty), piped(empty.read_text())):
        assert not error and json.loads(printed) == corpus()[4].to_dict()


def test_options_that_do_not_fit_the_model_are_named(run, roles, model_folder):
    assert "predicts no entities" in run("extract", roles, "--text=a", "--entities=predicted")[1]
    assert "in a chain" in run("extract", model_folder, "--text=a", "--triggers-from", roles)[1]
    assert "no entities" in run("extract", roles, "--text=a", "--triggers-from", model_folder, "--entities=given")[1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"entity_subtypes": {"PER": ["Group"]}}, "with types, and the metor model needs subtypes"),
        ({"entity_spans": "extents"}, "as heads, and the metor model needs them as extents"),
        ({"entity_types": ["Protein"]}, "needs Protein"),
        ({"event_roles": {"Binding": ["Effect"]}}, "needs Binding"),
    ],
)
def test_models_that_label_differently_do_not_chain(encoders, change, message):
    first = jseegraph(encoders(), corpus())
    first.model.config.schema = replace(first.schema, entity_spans="heads")
    second = Extractor.from_encoder("cnn", replace(Schema.infer(corpus()), **change), "metor")
    with pytest.raises(EventiveError, match=message):
        ChainedExtractor(first, second)("Jon left.")


def test_the_diagnosis_is_that_of_the_models_own_features(encoders):
    extractor = metor(encoders(), corpus())
    processor, clusters = extractor.processor, Clusters()
    batch = processor.collate([example for group in processor.encode(corpus(), labels=True) for example in group])
    gold, names = batch.pop("role_labels"), [None, *extractor.schema.roles]
    output = extractor.model.predict(**batch, floor=processor.thresholds()["argument"])
    for kind, role, found, features in zip(batch["entity_types"], gold, output.roles, output.features, strict=True):
        clusters.add(processor.labels.entity_types[kind], names[role], names[found], features.numpy())
    report = diagnose(extractor, corpus())
    assert report["kinds"] == clusters.report()["kinds"] and report["kinds"]["all"]["instances"] == 15


def test_diagnose_prints_the_tables_the_heat_map_and_the_worst_clusters(run, encoders, roles, model_folder, tmp_path):
    data = saved(tmp_path, corpus())
    assert json.loads(run("diagnose", roles, data, "--json")[0]) == diagnose(roles, corpus())
    metor(encoders(), corpus()).save_pretrained(tmp_path / "untrained")
    worst = diagnose(tmp_path / "untrained", corpus())["clusters"][0]
    printed = run("diagnose", tmp_path / "untrained", data)[0]
    assert "not overdependent" in printed and "without None" in printed and worst["examples"][0]["sentence"] in printed
    assert any(
        line.startswith(worst["entity_type"]) and f"!{worst['instances']} " in line for line in printed.split("\n")
    )
    assert "needs a metor model" in run("diagnose", model_folder, data)[1]
    assert "needs gold events" in run("diagnose", roles, saved(tmp_path, corpus()[4:]))[1]
