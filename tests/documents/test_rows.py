import pandas as pd

from eventive.documents.rows import event_rows
from tests.documents.samples import annotate, with_attributes

DOCUMENT = annotate(
    "Mira denied the sale.",
    [("Mira", "PER")],
    [("denied", "Deny", [("Speaker", "Mira", 0.5), ("Topic", "sale")], 0.9), ("sale", "Sell", [])],
    id="d",
)


def test_a_row_for_each_argument_and_one_for_an_event_with_none():
    rows = with_attributes(DOCUMENT, Negation="true", tense="past").to_rows()
    assert rows[0] == {
        "document_id": "d",
        "event_id": "E1",
        "event_type": "Deny",
        "trigger": "denied",
        "trigger_start": 5,
        "trigger_end": 11,
        "event_score": 0.9,
        "attributes": "Negation, tense=past",
        "role": "Speaker",
        "argument": "Mira",
        "argument_id": "T1",
        "argument_type": "PER",
        "argument_start": 0,
        "argument_end": 4,
        "argument_score": 0.5,
    }
    assert [(row["event_id"], row["argument_id"], row["argument_type"]) for row in rows[1:]] == [
        ("E1", "E2", "Sell"),
        ("E2", None, None),
    ]


def test_rows_make_a_data_frame():
    frame = pd.DataFrame(event_rows([DOCUMENT.to_dict(), "No events here."]))
    assert frame.groupby("event_type")["role"].count().to_dict() == {"Deny": 2, "Sell": 0}
