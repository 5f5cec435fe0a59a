"""Invented documents, written by quoting their spans, and a strategy for random ones."""

import json

from hypothesis import settings
from hypothesis import strategies as st

from eventive.documents import Document

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def annotate(text, entities=(), events=(), relations=(), **keys):
    """Entities are (quote, type), events (quote, type, [(role, quote)]), relations (type, quote, quote).

    Each may end with a score. A link's quote names the first entity or event that has it.
    """
    ids = {}

    def span(quote, name):
        ids.setdefault(quote, name)
        return {"start": text.index(quote), "end": text.index(quote) + len(quote)}

    def scored(rest):
        return {"score": rest[0]} if rest else {}

    mentions = [{"type": t, **span(q, f"T{n}"), **scored(rest)} for n, (q, t, *rest) in enumerate(entities, 1)]
    triggers = [span(event[0], f"E{n}") for n, event in enumerate(events, 1)]
    happenings = [
        {
            "type": kind,
            "trigger": trigger,
            "arguments": [{"role": role, "target": ids[quote], **scored(more)} for role, quote, *more in arguments],
            **scored(rest),
        }
        for trigger, (_, kind, arguments, *rest) in zip(triggers, events, strict=True)
    ]
    links = [{"type": t, "source": ids[a], "target": ids[b], **scored(rest)} for t, a, b, *rest in relations]
    return Document.from_dict({"text": text, "entities": mentions, "events": happenings, "relations": links, **keys})


def save(path, *documents):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(document.to_dict()) + "\n" for document in documents))
    return path


def with_attributes(document, **attributes):
    """The document, with these attributes on its first event."""
    record = document.to_dict()
    record["events"][0]["attributes"] = attributes
    return Document.from_dict(record)


@st.composite
def documents(draw, text="abcdef", name="1"):
    """Few labels on a short text, so that nesting, crossing, twins, repeats and near misses are all common."""
    spans = st.builds(
        lambda start, length: {"start": start, "end": min(start + length, len(text))},
        st.integers(0, len(text) - 1),
        st.integers(1, 3),
    )
    labels = st.sampled_from("AB")
    mentions, triggers = draw(st.lists(spans, max_size=5)), draw(st.lists(spans, max_size=4))
    ids = [f"T{n + 1}" for n in range(len(mentions))] + [f"E{n + 1}" for n in range(len(triggers))]

    def links(label, *ends):
        fields = {label: labels} | {end: st.sampled_from(ids) for end in ends}
        return draw(st.lists(st.fixed_dictionaries(fields), max_size=3)) if ids else []

    attributes = st.dictionaries(st.just("Negation"), st.sampled_from(["true", "maybe"]))
    events = [
        {"type": draw(labels), "trigger": span, "arguments": links("role", "target"), "attributes": draw(attributes)}
        for span in triggers
    ]
    entities = [{"type": draw(labels), **span} for span in mentions]
    relations = links("type", "source", "target")
    return Document.from_dict(
        {"id": name, "text": text, "entities": entities, "events": events, "relations": relations}
    )


@st.composite
def comparisons(draw, name="1"):
    """Gold and a prediction: an unrelated one, or gold with some parts changed."""
    gold = draw(documents(name=name))
    if draw(st.booleans()):
        return gold, draw(documents(name=name))
    record = gold.to_dict()
    arguments = [argument for event in record["events"] for argument in event["arguments"]]
    for part in [*record["entities"], *record["events"], *record["relations"], *arguments]:
        change, span = draw(st.integers(0, 5)), part.get("trigger", part)
        if change == 0:
            part["role" if "role" in part else "type"] = "C"
        elif change == 1 and "source" in part:
            part["source"], part["target"] = part["target"], part["source"]
        elif change == 1 and span.get("start"):
            span.update(start=span["start"] - 1, text=None)
    return gold, Document.from_dict(record)
