import json

import pytest
from hypothesis import given

from eventive import EventiveError, Schema
from tests.documents.samples import annotate, documents, quick, with_attributes


def test_a_schema_is_inferred_from_what_occurs():
    events = [("denied", "Deny", [("Topic", "sale"), ("Speaker", "Mira")]), ("sale", "Sell", [])]
    document = annotate("Mira denied the sale", [("Mira", "PER")], events, [("BY", "sale", "Mira")])
    assert Schema.infer([with_attributes(document, Negation="true")]) == Schema(
        entity_types=["PER"],
        relation_types=["BY"],
        event_roles={"Deny": ["Speaker", "Topic"], "Sell": []},
        roles_to_events=["Topic"],
        relations_from_events=["BY"],
        event_attributes={"Negation": ["true"]},
    )


@pytest.mark.parametrize(
    ("keys", "spans"),
    [
        ({"start": 4, "end": 8, "extent": {"start": 0, "end": 8}}, "heads"),
        ({"start": 0, "end": 8, "head": {"start": 4, "end": 8}}, "extents"),
        ({"start": 0, "end": 8}, None),
    ],
)
def test_heads_extents_and_subtypes_are_recorded(keys, spans):
    schema = Schema.infer([{"text": "the bank", "entities": [{"type": "ORG", "subtype": "Firm", **keys}]}])
    assert (schema.entity_spans, schema.entity_subtypes) == (spans, {"ORG": ("Firm",)})


@quick
@given(documents(), documents())
def test_joining_equals_inferring_from_both_and_survives_json(one, other):
    joined = Schema.infer([one]).join(Schema.infer([other]))
    assert joined == Schema.infer([other, one])
    assert Schema.from_dict(json.loads(json.dumps(joined.to_dict()))) == joined


def test_label_order_does_not_depend_on_the_file():
    schema = Schema(event_roles={"B": ["y", "x"], "A": ["y"]})
    assert (schema.event_types, schema.roles) == (("A", "B"), ("x", "y"))


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"entities": ["PER"]}, "no field entities"),
        ({"entity_types": "PER"}, "must be a list of strings"),
        ({"event_roles": ["Attack"]}, "must map each name"),
        ({"symmetric_relations": ["PER-SOC"]}, "does not have: PER-SOC"),
        ({"entity_spans": "head"}, '"heads" or "extents"'),
    ],
)
def test_a_wrong_schema_is_refused(record, message):
    with pytest.raises(EventiveError, match=message):
        Schema.from_dict(record)
