import re
from collections import Counter
from itertools import combinations

import pytest

from eventive.data_loaders.starter import SCHEMA, read_starter
from eventive.data_loaders.starter.markup import read_markup
from eventive.documents import Document, EventiveError, Schema
from eventive.documents.segmentation import split_sentences, split_words

VALUES = {"Time", "Money", "Position", "Crime"}
COMMONEST = ["Attack", "Transport", "Die", "Meet", "Arrest-Jail", "Demonstrate", "Transfer-Money", "Phone-Write"]


@pytest.fixture(scope="module")
def splits():
    return read_starter()


@pytest.fixture(scope="module")
def stories(splits):
    return [story for split in splits.values() for story in split]


@pytest.fixture
def read(tmp_path):
    def read(markup):
        path = tmp_path / "news.txt"
        path.write_bytes(markup.encode())
        return read_markup(path)

    return read


def test_markup_gives_text_mentions_relations_and_events(read):
    first, second = read(
        "# a comment\n"
        "It rained.\n"
        "U.S./G1 police/P2:of1 never held/Arrest-Jail(not Agent2 Person3 Crime4) [Mira Tal]P3 "
        "for [the anti-[war]Attack riot/Attack(maybe Attacker3)]C4.\n"
        "\n"
        "Tal/P's out.\n"
    )
    assert first.text == "It rained. U.S. police never held Mira Tal for the anti-war riot."
    assert [(entity.type, entity.start, entity.end) for entity in first.entities] == [
        ("GPE", 11, 15),
        ("PER", 16, 22),
        ("PER", 34, 42),
        ("Crime", 47, 64),
    ]
    assert [(link.type, link.source, link.target) for link in first.relations] == [("ORG-AFF", "T2", "T1")]
    assert [(e.type, e.text, [(a.role, a.target) for a in e.arguments], e.attributes) for e in first.events] == [
        ("Arrest-Jail", "held", [("Agent", "T2"), ("Person", "T3"), ("Crime", "T4")], {"Polarity": "Negative"}),
        ("Attack", "war", [], {}),
        ("Attack", "riot", [("Attacker", "T3")], {"Modality": "Other"}),
    ]
    assert (second.text, second.entities[0].text, second.language) == ("Tal's out.", "Tal", "en")


def test_a_file_saved_on_windows_reads_the_same(read):
    markup = "# note\nTal/P1 left/Transport(Artifact1). \n\nShe/P slept.\n"
    assert read("\ufeff" + markup.replace("\n", "\r\n")) == read(markup)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Tal/X left.", "'X' is not a mention type"),
        ("Tal left/Leave.", "'Leave' is not an event type"),
        ("Tal/P1 left/Transport(Victim1).", "Transport has no role 'Victim'"),
        ("Tal/P1 left/Transport(Artifact2).", "'Artifact2' does not end in the number of a mention"),
        ("Tal/P1 left/Transport(Artifact).", "'Artifact' does not end in the number of a mention"),
        ("Tal/P1 left/Transport(Artifact1.", "cannot read the label"),
        ("Tal/P1 saw Oslo/G1.", "two mentions have the number 1"),
        ("Tal/P:near1 saw Oslo/G1.", "'near' is not a relation"),
        ("[Mira Tal left.", "never closed"),
        ("Mira Tal]P left.", "never opened"),
        ("[Mira Tal] left.", "cannot read the label"),
        ("[Mira ]P left.", "ends with a space"),
    ],
)
def test_a_mistake_names_file_line_and_cause(read, line, cause):
    with pytest.raises(EventiveError, match=rf"news\.txt, line 3: .*{re.escape(cause)}"):
        read(f"# note\nIt/P2 rained.\n{line}\n")


def test_the_corpus_uses_exactly_the_schema(stories):
    used = Schema.infer(stories)
    assert len(SCHEMA.event_types) == 33
    assert len(set(SCHEMA.roles) - VALUES) == 22
    assert SCHEMA.join(used) == SCHEMA
    for labels in ("entity_types", "relation_types", "event_types", "roles", "event_attributes"):
        assert getattr(used, labels) == getattr(SCHEMA, labels)


def test_values_and_places_fill_only_their_own_roles(stories):
    for story in stories:
        nodes = story.nodes()
        for argument in (argument for event in story.events for argument in event.arguments):
            kind = nodes[argument.target].type
            if kind in VALUES or argument.role in VALUES:
                assert kind == argument.role, (story.id, argument)
            if argument.role in ("Place", "Origin", "Destination"):
                assert kind in ("GPE", "LOC", "FAC"), (story.id, argument)


def test_stories_are_valid_documents_with_spans_on_whole_words(stories):
    assert len({story.id for story in stories}) == len(stories)
    for story in stories:
        assert Document.from_dict(story.to_dict()) == story
        starts, ends = map(set, zip(*split_words(story.text), strict=True))
        for node in story.nodes().values():
            assert node.offsets[0] in starts and node.offsets[1] in ends, (story.id, node.text)


def test_size_and_share_of_sentences_without_an_event(stories):
    eventless = [
        not any(start <= event.trigger.start < end for event in story.events)
        for story in stories
        for start, end in split_sentences(story.text)
    ]
    assert len(eventless) >= 2000
    assert 0.3 < sum(eventless) / len(eventless) < 0.4


def test_every_event_type_is_frequent_varied_and_in_the_test_split(splits, stories):
    events = [event for story in stories for event in story.events]
    counts = Counter(event.type for event in events)
    for kind in SCHEMA.event_types:
        assert counts[kind] >= (80 if kind in COMMONEST else 30), kind
        assert len({event.text.lower() for event in events if event.type == kind}) >= 5, kind
    assert Schema.infer(splits["test"]).event_types == SCHEMA.event_types


def test_no_story_is_on_two_sides(splits):
    def passages(stories, length=10):
        texts = [story.text.lower().split() for story in stories]
        return {tuple(words[i : i + length]) for words in texts for i in range(len(words) - length + 1)}

    def full_names(stories):
        people = (entity.text for story in stories for entity in story.entities if entity.type == "PER")
        return {name for name in people if " " in name and name.istitle()}

    assert list(splits) == ["train", "validation", "test"]
    for one, other in combinations(splits.values(), 2):
        assert not passages(one) & passages(other)
        assert not full_names(one) & full_names(other)
