"""The viewer's markup, read with the standard library's parser. Its behaviour is tested in a browser, next door."""

from collections import defaultdict
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eventive import Document, EventiveError
from eventive.documents.html import render_page
from eventive.metrics import error_breakdown
from tests.documents.samples import annotate, comparisons, documents, quick, with_attributes


class Markup(HTMLParser):
    """Collects each element's attributes, the text pane's characters, and the positions that each span covers."""

    def __init__(self, html):
        super().__init__()
        self.open, self.elements, self.text, self.covered = [], [], "", defaultdict(set)
        self.feed(html)
        assert not self.open

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, "class": "", "inside": "", "at": len(self.text), **dict(attributes)})
        if tag not in ("meta", "input"):
            self.open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self.open.pop()["tag"] == tag

    def handle_data(self, data):
        for element in self.open:
            element["inside"] += data
            if element["tag"] == "mark":
                self.covered[element["data-span"]].update(range(len(self.text), len(self.text) + len(data)))
        if any(element["class"] == "text" for element in self.open):
            self.text += data

    def of_class(self, name):
        return [element for element in self.elements if name in element["class"].split()]


@pytest.mark.parametrize("text", ["<a>&😀𠮷", "وبكتابه"])
@quick
@given(data=st.data())
def test_nested_and_crossing_spans_cover_exactly_their_characters(text, data):
    document = data.draw(documents(text))
    markup, nodes = Markup(render_page(document)), document.nodes().values()
    assert markup.text == text
    assert markup.covered == {"{}-{}".format(*node.offsets): set(range(*node.offsets)) for node in nodes}
    assert len(markup.of_class("labels")) == len(markup.covered)
    assert len(markup.of_class("card")) == len(document.events) + len(document.relations)


def test_a_discontinuous_span_leaves_its_gap_unmarked():
    entity = {"type": "X", "start": 0, "end": 7, "fragments": [[0, 2], [5, 7]]}
    markup = Markup(render_page({"text": "ab - cd", "entities": [entity]}))
    assert markup.covered == {"0-7": {0, 1, 5, 6}}
    assert [label["at"] for label in markup.of_class("label")] == [7]


def test_a_label_waits_for_the_end_of_a_joined_word():
    markup = Markup(render_page(annotate("Orbis وزارهما اليوم", [("زار", "X"), ("Orb", "X")])))
    assert [label["at"] for label in markup.of_class("label")] == [3, 13]
    assert markup.of_class("text")[0]["dir"] == "rtl"


def test_no_field_can_add_markup():
    odd = "\"'></script></title><img src=x>$title"
    gold = annotate(f"a {odd}", [(odd, odd)], [("a", odd, [(odd, odd)])], [(odd, odd, "a")], id=odd, language=odd)
    gold = with_attributes(gold, **{odd: odd})
    near = annotate(gold.text, [(odd, "X")], [("a", "X", [(odd, odd)])], [("X", odd, "a")], id=odd)
    for html in (render_page(gold, title=odd), render_page(near, gold=gold), gold._repr_html_()):
        markup = Markup(html)
        assert markup.text == gold.text
        assert [element["tag"] for element in markup.elements if element["tag"] in ("script", "img")] == ["script"]


def test_a_lone_surrogate_does_not_stop_the_page_from_being_saved():
    page = render_page(annotate("\ud83d Mira", [("Mira", "\udc00")]))
    assert Markup(page.encode().decode()).covered == {"2-6": {2, 3, 4, 5}}


@quick
@given(comparisons())
def test_the_mistakes_that_are_listed_are_the_scorers(pair):
    gold, predicted = pair
    markup, errors = Markup(render_page(predicted, gold=gold)), error_breakdown(gold, predicted)
    for kind, counts in errors.items():
        cards = [card for card in markup.of_class("card") if card["data-type"].startswith(kind)]
        drawn = {e.get("data-verdict") for e in (markup.of_class("line") if kind == "argument" else cards)}
        assert drawn - {"correct", None} == {verdict for verdict, n in counts.items() if n} - {"correct"}
    cells = [element["inside"] for element in markup.elements if element["tag"] == "td"][1:]
    table = [[int(cell) for cell in cells[start + 3 : start + 9]] for start in range(0, len(cells), 9)]
    assert table == [list(counts.values()) for counts in errors.values() if any(counts.values())]
    assert {line["data-span"] for line in markup.of_class("line")} <= set(markup.covered)


def test_a_mistake_says_what_gold_has():
    text, entities = "Mira did not join", [("Mira", "PER")]
    gold = with_attributes(annotate(text, entities, [("join", "Start", [("Person", "Mira")])]), Negation="true")
    markup = Markup(render_page(annotate(text, entities, [("join", "Start", [("Entity", "Mira")])]), gold=gold))
    assert [note["inside"] for note in markup.of_class("note")] == ["gold: Person “Mira”"]
    assert [(chip["inside"], chip["data-verdict"]) for chip in markup.of_class("attribute")] == [
        ("− Negation", "missed")
    ]


def test_gold_for_another_text_is_refused():
    with pytest.raises(EventiveError, match="different text"):
        render_page(Document("one"), gold=Document("two"))
