"""Documents as one self-contained page, or as a fragment for a notebook."""

import base64
import hashlib
import zlib
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from html import escape
from importlib.resources import files
from string import Template

from eventive.documents.document import Document
from eventive.documents.html_document import SIGNS, Drawing
from eventive.documents.matching import KINDS, Documents, fractions, pair_documents
from eventive.documents.mistakes import VERDICTS
from eventive.documents.segmentation import encodable
from eventive.documents.serialization import as_documents

# Documents past the first page start hidden, so a browser lays out only what is read.
PAGE_SIZE = 25
_HUES = (255, 25, 150, 310, 70, 200, 350, 120, 280, 48, 175, 228)
_PLURALS = {"trigger": "Events", "relation": "Relations", "entity": "Entities"}


def render_page(
    documents: Documents, *, gold: Documents | None = None, title: str = "Events", symmetric: Collection[str] = ()
) -> str:
    """An HTML page that loads nothing. With `gold`, documents pair as in `score` and each mistake is marked."""
    pairs: Iterable[tuple[Document | None, Document]]
    pairs = (
        [(None, document) for document in as_documents(documents)] if gold is None else pair_documents(gold, documents)
    )
    hues = _hues(document for _, document in pairs)
    drawings = [Drawing(document, wanted, hues, symmetric) for wanted, document in pairs]
    has_attributes = any(event.attributes for wanted, _ in pairs if wanted for event in wanted.events)
    scored = any(item.annotation.score is not None for drawing in drawings for item in drawing.items)
    script = _asset("viewer.js")
    page = Template(_asset("viewer.html")).substitute(
        title=escape(title),
        style=_asset("viewer.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        totals=_totals([drawing.document for drawing in drawings]),
        summary="" if gold is None else _summary(drawings),
        types=_type_options(drawings),
        verdicts="".join(f'<option value="{name}">{_verdict_name(name)}</option>' for name in SIGNS),
        unless_gold="hidden" if gold is None else "",
        unless_scored="" if scored else "hidden",
        page_size=PAGE_SIZE,
        articles="\n".join(drawing.html(n >= PAGE_SIZE, has_attributes) for n, drawing in enumerate(drawings)),
    )
    return encodable(page)


def render_fragment(document: Document) -> str:
    """One document for a notebook. It reads in full where scripts are stripped; the classes keep MathJax off it."""
    article = Drawing(document, None, _hues([document])).html()
    return encodable(
        f"<style>{_asset('viewer.css')}</style>"
        f'<div class="eventive tex2jax_ignore mathjax_ignore">{article}</div><script>{_asset("viewer.js")}</script>'
    )


@cache
def _asset(name: str) -> str:
    return files("eventive.documents").joinpath(name).read_text(encoding="utf-8")


def _hues(documents: Iterable[Document]) -> dict[str, int]:
    """A type's name picks its colour, so that it mostly keeps it from page to page; a rarer type gives way."""
    counts = Counter(node.type for document in documents for node in document.nodes().values())
    hues: dict[str, int] = {}
    free: list[int] = []
    for name, _ in counts.most_common():
        free = free or list(_HUES)
        first = zlib.crc32(encodable(name).encode()) % len(_HUES)
        hues[name] = next(hue for hue in _HUES[first:] + _HUES[:first] if hue in free)
        free.remove(hues[name])
    return hues


def _totals(documents: list[Document]) -> str:
    counts = {
        ("document", "documents"): len(documents),
        ("event", "events"): sum(len(document.events) for document in documents),
        ("entity", "entities"): sum(len(document.entities) for document in documents),
        ("relation", "relations"): sum(len(document.relations) for document in documents),
    }
    return " · ".join(f"{count:,} {names[count != 1]}" for names, count in counts.items())


def _type_options(drawings: list[Drawing]) -> str:
    """Each type, with the number of documents that have it."""
    counts = Counter(key for drawing in drawings for key in {(item.kind, item.claim.label) for item in drawing.items})
    groups = []
    for kind, plural in _PLURALS.items():
        options = [
            f'<option value="{kind}:{escape(label)}">{escape(label)} ({count:,})</option>'
            for (other, label), count in sorted(counts.items())
            if other == kind
        ]
        groups.append(f'<optgroup label="{plural}">{"".join(options)}</optgroup>' if options else "")
    return "".join(groups)


def _verdict_name(verdict: str) -> str:
    return f"{SIGNS.get(verdict, '')} {verdict.replace('_', ' ')}".strip()


def _summary(drawings: list[Drawing]) -> str:
    """The scores and the error breakdown. Its heading is also the key to the colours."""
    counts = Counter((judgement.kind, judgement.verdict) for drawing in drawings for judgement in drawing.judgements)
    heads = "".join(f'<th><span class="verdict" data-verdict="{v}">{_verdict_name(v)}</span></th>' for v in VERDICTS)
    rows = []
    for kind, key in KINDS.items():
        if total := sum(counts[kind, verdict] for verdict in VERDICTS):
            scores = fractions(
                total - counts[kind, "spurious"], total - counts[kind, "missed"], counts[kind, "correct"]
            )
            cells = [f"{100 * scores[name]:.1f}" for name in ("precision", "recall", "f1")]
            cells += [f"{counts[kind, verdict]:,}" for verdict in VERDICTS]
            rows.append(f"<tr><th>{key}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
    head = f"<tr><td></td><th>precision</th><th>recall</th><th>F1</th>{heads}</tr>"
    return f'<div class="summary"><table><thead>{head}</thead><tbody>{"".join(rows)}</tbody></table></div>'
