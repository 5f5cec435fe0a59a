"""One LDC document: its annotations placed in the source, then carried over to the clean text."""

from dataclasses import replace

from eventive.data_loaders.account import Account, Place
from eventive.data_loaders.assembly import Record, assemble, prune_links
from eventive.data_loaders.ldc import markup, variants
from eventive.data_loaders.ldc.ace import read_ace
from eventive.data_loaders.ldc.annotations import SIDE_SPANS, Annotations
from eventive.data_loaders.ldc.ere import read_ere
from eventive.data_loaders.placement import place_spans
from eventive.data_loaders.sources import Source
from eventive.data_loaders.text_files import read_text
from eventive.documents import Document, Offsets

# Other readers skip this Arabic document for its wrong offsets. What is bad in it is counted, not an error.
_KNOWN_BAD = frozenset({"ALFILFILM_20050202.0740"})


def _place(annotations: Annotations, raw: str, ace: bool, account: Account) -> list[Offsets]:
    """Turn each claim into offsets in the source file, or None. Returns the spans of mentions and triggers."""
    counted, tags = markup.without_tags(raw) if ace else (raw, None)
    claims, mentions = annotations.claims(), []
    ranked = [replace(claim, essential=False) if key in SIDE_SPANS else claim for _, key, claim in claims]
    placed = place_spans(counted, ranked, account, markup.comparable)
    for (item, key, _), found in zip(claims, placed, strict=True):
        item[key] = found and (tags.inverse()(found[0]) if tags else found[0])
        if found is None and key not in SIDE_SPANS:
            item["unplaced"] = True
        elif key not in SIDE_SPANS:
            mentions.append(item[key])
    return mentions


def _carry_over(record: Record, rendering: markup.Rendering, on_heads: bool, account: Account) -> set[str]:
    """Move the spans to the clean text. Returns the ids of the mentions that it does not hold."""
    lost = set()
    for item in (*record["entities"], *record["events"], *record["relations"]):
        for key in ("extent", "head", "trigger", *SIDE_SPANS):
            if (in_source := item.pop(key, None)) and (span := rendering.span(in_source)):
                item[key] = {"start": span[0], "end": span[1]}
        if item.pop("unplaced", False):
            lost.add(item["id"])
        elif "source" not in item and "extent" not in item and "trigger" not in item:
            account.note("mentions inside tags, such as posters' names, left out", item.place)
            lost.add(item["id"])
        elif "extent" in item:
            item.update(item.get("head", item["extent"]) if on_heads else item["extent"])
            if "head" not in item:
                del item["extent"]
    return lost


def read_ldc(source: Source, variant: str, account: Account) -> Document | None:
    text_file, *annotation_files = source.paths
    ace, place = source.format == "ace05", Place(str(annotation_files[0]))
    if source.name in _KNOWN_BAD:
        account = replace(account, skip_bad=True)  # shares its counts with the caller's
    with account.whole_document():
        raw = read_text(text_file)
        annotations = read_ace(annotation_files[0]) if ace else read_ere(annotation_files)
        mentions = _place(annotations, raw, ace, account)

        as_jseegraph = variant in variants.JSEEGRAPH
        hidden = [] if ace or as_jseegraph else markup.unannotated_quotes(raw, mentions)
        account.note("unannotated quotations left out of the text", text_file, len(hidden))
        rendering = markup.render(
            raw,
            markup.ACE_TAG if ace else markup.ERE_TAG,
            mentions,
            chinese=source.language == "zh",
            attributes=not ace and variant == "full",
            hidden=hidden,
        )
        record: Record = {"id": source.name, "text": rendering.text, "language": source.language, **vars(annotations)}
        lost = _carry_over(record, rendering, variant in variants.ON_HEADS, account)
        prune_links(record, lost | variants.unwanted(record, variant, ace, account), place, account)
        if variant == "metor":
            variants.one_role_a_candidate(record, account)
        return assemble(record, place, account)
    return None
