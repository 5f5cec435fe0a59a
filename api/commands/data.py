"""`eventive convert` and `eventive inspect`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from eventive.commands.options import Data, DataDir, Format, Language, SkipBad, Splits, Variant

_HEADINGS = {
    "trigger_trigger": "trg-trg",
    "entity_entity": "ent-ent",
    "trigger_entity": "trg-ent",
    "cross_sentence_links": "cross-sentence",
}


def convert(
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write, a file or folder a split.")],
    to: Annotated[str, typer.Option(help="jsonl, brat or oneie.")] = "jsonl",
    format: Format = None,
    data_dir: DataDir = None,
    language: Language = None,
    splits: Splits = None,
    variant: Variant = None,
    skip_bad: SkipBad = False,
) -> None:
    """Write annotated data in another format, and say what that format cannot hold."""
    from eventive.data_loaders import read_corpus
    from eventive.data_loaders.writing import check_writable, write_corpus

    check_writable(to)
    corpus = read_corpus(
        data, format=format, data_dir=data_dir, language=language, splits=splits, variant=variant, skip_bad=skip_bad
    )
    write_corpus(corpus, output, to)


def _table(title: str, keys: Sequence[str], rows: Iterable[tuple[str, Mapping[str, int] | None]]) -> str:
    cells = [[title, *(_HEADINGS.get(key, key.replace("_", " ")) for key in keys)]]
    cells += [[name, *(f"{row[key]:,}" if key in row else "" for key in keys)] for name, row in rows if row]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, rest, widths)]).rstrip() for name, *rest in cells)


def _tables(summary: Mapping[str, Any]) -> list[str]:
    from eventive.data_loaders.statistics import NESTING, SIZES

    paper, beside = summary.get("published", {}), "  published"
    languages = summary["languages"]
    complete = len(languages) == 1 and summary["splits"] == next(iter(languages.values()))["splits"]
    sizes, nesting = [], []
    for language, ours in (languages | ({} if complete else {"all" if languages else "": summary})).items():
        theirs = paper.get("languages", {}).get(language, {})
        for split, row in ours["splits"].items():
            sizes += [(f"{language} {split}".strip(), row), (beside, theirs.get("splits", {}).get(split))]
        nesting += [(language or "all", ours["nesting"]), (beside, theirs.get("nesting"))]
    inventory = [("all", summary["inventory"]), (beside, paper.get("inventory"))]
    parts = [
        _table("Size", SIZES, sizes),
        _table("Labels", list(summary["inventory"]), inventory),
        _table("Nesting", NESTING, nesting),
    ]
    if paper:
        parts.append(
            f"Published: the JSEEGraph paper's Tables 1 to 3, for --variant {paper['variant']} on its own splits.\n"
            "Sentence counts depend on the sentence splitter."
        )
    return parts


def inspect(
    data: Data,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with the count of every label.")] = False,
    format: Format = None,
    data_dir: DataDir = None,
    language: Language = None,
    splits: Splits = None,
    variant: Variant = None,
    skip_bad: SkipBad = False,
) -> None:
    """Count the sentences, mentions, labels and nesting of annotated data, and list its problems."""
    from eventive.data_loaders.plan import make_plan
    from eventive.data_loaders.reading import read_plan
    from eventive.data_loaders.statistics import describe, published_counts
    from eventive.data_loaders.writing import dump_json

    plan = make_plan(
        data, format=format, data_dir=data_dir, language=language, splits=splits, variant=variant, skip_bad=skip_bad
    )
    summary = {"format": plan.format, **describe(read_plan(plan)), "problems": plan.account.entries()}
    if paper := published_counts(plan.format, plan.selection.variant):
        summary["published"] = paper
    if as_json:
        typer.echo(dump_json(summary))
    else:
        problems = "\n  ".join(["Repaired or left out:", *(plan.account.lines() or ["nothing"])])
        typer.echo("\n\n".join([f"Format: {plan.format}", *_tables(summary), problems]))
