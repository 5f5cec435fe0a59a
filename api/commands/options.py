"""The arguments of every command that takes DATA. They go to `read_corpus` under the same names."""

from pathlib import Path
from typing import Annotated

import typer

_PANEL = "Data"

Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="A file, a folder, or a corpus name: starter, ace05, rich_ere, wlp, phee, bionlp-cg, genia2013, fewfc, "
        "ehealthkd.",
    ),
]
Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        help="jsonl, brat, oneie, dygie, jmee, omnievent, mrp, fewfc, parquet, ace05 or rich_ere. "
        "By default it is recognised from the content.",
        rich_help_panel=_PANEL,
    ),
]
DataDir = Annotated[
    list[Path] | None,
    typer.Option(
        "--data-dir",
        help="Where a named corpus lies. Repeat it for Rich ERE's annotations and sources.",
        rich_help_panel=_PANEL,
    ),
]
Language = Annotated[
    list[str] | None,
    typer.Option("--language", help="Read only this language (en, zh, es, ar). Repeatable.", rich_help_panel=_PANEL),
]
Splits = Annotated[
    list[str] | None,
    typer.Option(
        "--splits",
        help="A folder of document id lists, or a standard split such as ace05-en. Repeatable.",
        rich_help_panel=_PANEL,
    ),
]
Variant = Annotated[
    str | None,
    typer.Option(
        "--variant", help="What is kept of an LDC corpus: full (the default), e+, e++ or metor.", rich_help_panel=_PANEL
    ),
]
SkipBad = Annotated[
    bool,
    typer.Option(
        "--skip-bad", help="Leave out and count what cannot be read, instead of stopping.", rich_help_panel=_PANEL
    ),
]
