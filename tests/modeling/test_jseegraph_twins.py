from eventive.modeling.jseegraph.twins import infer_single_roles
from tests.tiny import annotated, corpus, graph_of, jseegraph

TEXT = "Storms caused Mira and Jon to flee."
PEOPLE = [("T1", "PER", "Mira"), ("T2", "PER", "Jon")]
TOGETHER = ("E1", "Move", "flee", [("Person", "T1"), ("Person", "T2")])


def test_a_role_is_single_only_where_the_data_divides_its_fillers():
    assert infer_single_roles(corpus()) == {"Move": ["Person"]}
    assert infer_single_roles([*corpus(), annotated("d", TEXT, PEOPLE, [TOGETHER])]) == {}


def decoded(encoder, events, single_roles):
    document = annotated("d", TEXT, PEOPLE, events)
    processor = jseegraph(encoder, [document], single_roles=single_roles).processor
    return processor.round_trip([document], processor.encode([document], labels=True))[0]


def test_a_split_carries_on_to_the_events_that_point_at_it(encoders):
    events = [TOGETHER, ("E3", "Cause", "caused", [("Effect", "E1")])]
    assert graph_of(decoded(encoders(), events, {"Move": ["Person"]})) == graph_of(corpus()[1])
    document = decoded(encoders(), events, {"Move": ["Person"], "Cause": ["Effect"]})
    assert [(event.type, len(event.arguments)) for event in document.events] == [("Cause", 1)] * 2 + [("Move", 1)] * 2
    assert len({event.arguments[0].target for event in document.events}) == 4


def test_a_cycle_of_events_ends(encoders):
    events = [("E1", "A", "flee", [("r", "T1"), ("r", "E2")]), ("E2", "A", "caused", [("r", "T2"), ("r", "E1")])]
    document = decoded(encoders(), events, {"A": ["r"]})
    assert {argument.text for event in document.events for argument in event.arguments} == {
        "Mira",
        "Jon",
        "flee",
        "caused",
    }
