"""`eventive export`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from eventive.commands.extraction import Model

logger = logging.getLogger(__name__)


def export(
    model: Model,
    output: Annotated[Path, typer.Option(metavar="DIR", help="Where the export goes. It then works as a MODEL.")],
    int8: Annotated[
        bool, typer.Option("--int8", help="Quantise the weights: faster on a CPU, and less exact.")
    ] = False,
) -> None:
    """Export a model to run on ONNX Runtime."""
    from eventive.inference import onnx
    from eventive.inference.loading import load_trained

    onnx.export(*load_trained(model), output, int8)
    logger.info("Exported %s to %s.", model, output)
