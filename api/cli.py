"""The `eventive` command. Results go to standard output; progress, notes and errors to standard error."""

import atexit
import gc
import logging
import os
import sys

import typer

from eventive import __version__
from eventive.commands import data, demo, diagnosis, export, extraction, scoring, training, view
from eventive.documents import EventiveError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    demo.demo,
    training.train,
    extraction.evaluate,
    extraction.extract,
    scoring.score,
    data.convert,
    data.inspect,
    diagnosis.diagnose,
    view.view,
    export.export,
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"eventive {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_print_version, help="Print the version."),
) -> None:
    """Find events in text: what happened, to whom, where."""


def main(arguments: list[str] | None = None) -> None:
    logger, handler = logging.getLogger("eventive"), logging.StreamHandler()
    logger.addHandler(handler)
    level = logger.level
    logger.setLevel(logging.INFO)
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Importing torch makes many objects that stay, and searching them for cycles is much of a short command.
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        app(arguments, prog_name="eventive")
    except (EventiveError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        gc.set_threshold(*thresholds)
