import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eventive.metrics.overdependency import Clusters


def report_of(instances):
    clusters = Clusters()
    for number, (entity_type, role, predicted, features) in enumerate(instances):
        clusters.add(entity_type, role, predicted, np.array(features), lambda number=number: {"number": number})
    return clusters.report()


def verdicts(report):
    names = ("dependent", "inconsistent", "overdependent")
    return {(c["entity_type"], c["role"]): {name for name in names if c[name]} for c in report["clusters"]}


def test_the_three_definitions_and_both_tables_on_a_worked_example():
    report = report_of(
        [
            *[("Air", "Vehicle", "Vehicle", (4, 0, 0))] * 2,
            ("Air", None, None, (3, 1, 0)),  # nearer to Air as Vehicle, and to all Vehicles, than to None
            ("Air", None, "Vehicle", (3, 1, 0)),
            *[("Person", None, None, (0, 4, 0))] * 6,
            *[("Person", "Victim", "Victim", (0, 1, 4))] * 2,  # no other type has this role
            ("Land", "Vehicle", "Victim", (0, 0, 3)),  # like the Victims, but not through its type
            ("Person", "Vehicle", None, (4, 1, 0)),  # nearer to Person as None than to Land as Vehicle
        ]
    )
    assert verdicts(report) == {
        ("Air", None): {"dependent", "inconsistent", "overdependent"},
        ("Air", "Vehicle"): {"dependent"},
        ("Land", "Vehicle"): {"inconsistent"},
        ("Person", None): set(),
        ("Person", "Vehicle"): {"dependent"},
        ("Person", "Victim"): set(),
    }
    table = {name: (row["clusters"], row["instances"], row["f1"]) for name, row in report["kinds"].items()}
    assert table == {
        "dependent": (3, 5, pytest.approx(4 / 6)),
        "inconsistent": (2, 3, 0),
        "overdependent": (1, 2, 0),
        "not_overdependent": (5, 12, pytest.approx(8 / 11)),
        "all": (6, 14, pytest.approx(8 / 12)),
    }
    assert [row["share"] for row in report["proportion"].values()] == [pytest.approx(2 / 14), 0]
    worst = report["clusters"][0]
    assert worst["drawn_to"] == ["Vehicle"] and [example["number"] for example in worst["examples"]] == [3, 2]


def test_overdependency_needs_one_role_to_satisfy_both_definitions():
    features = {("a", "r"): (1, 1), ("b", "r"): (0, 0), ("a", "s"): (0, 1), ("c", "t"): (5, 5)}
    report = report_of([(*key, None, vector) for key, vector in features.items()])
    assert verdicts(report)["a", "r"] == {"dependent", "inconsistent"}


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from([None, "r", "s"])), min_size=1, max_size=15))
def test_the_verdicts_are_those_of_the_definitions_read_word_for_word(keys):
    features = np.random.default_rng(len(keys)).normal(size=(len(keys), 3))
    cluster = {key: features[[other == key for other in keys]].mean(0) for key in keys}
    group = {role: features[[other == role for _, other in keys]].mean(0) for _, role in keys}
    found = verdicts(report_of([(*key, None, vector) for key, vector in zip(keys, features, strict=True)]))
    for (e, r), h in cluster.items():
        first = {
            role
            for (same, role) in cluster
            for (other, own) in cluster
            if same == e != other and own == r != role and h @ cluster[e, role] > h @ cluster[other, r]
        }
        second = {role for role in group if role != r and h @ group[role] > h @ group[r]}
        expected = {"dependent": first, "inconsistent": second, "overdependent": first & second}
        assert found[e, r] == {name for name, roles in expected.items() if roles}
