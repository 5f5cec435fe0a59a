"""`eventive demo`."""

import logging
from pathlib import Path
from typing import Annotated, Any

import typer

from eventive.documents import Document, EventiveError
from eventive.documents.files import atomic_file

logger = logging.getLogger(__name__)

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
NEWS = (
    "Rebels attacked a convoy near Dorvath on Sunday, killing six soldiers and wounding a driver, officials said.",
    "Halbrook Foods bought its rival Senna Mills for $240 million and hired Ilse Varno as chief executive.",
    "Police did not arrest the students who marched through Kelmar on Friday, though their leader may be charged "
    "with incitement.",
    "President Oran Teel flew to Geneva on Monday, where he met the Norwegian foreign minister.",
)


def demo(
    output: Annotated[Path, typer.Option(metavar="DIR", help="Gets the model and the page.")] = Path("eventive-demo"),
    model: Annotated[str, typer.Option(help="jseegraph, or metor with a JSEEGraph model for triggers.")] = "jseegraph",
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"By default that of the model in DIR, else {SMALL_ENCODER}.")
    ] = None,
    text: Annotated[list[str] | None, typer.Option(help="Your own text to read. Repeatable.")] = None,
    epochs: Annotated[float | None, typer.Option(min=0, help="Fewer are quicker, and find less.")] = None,
) -> None:
    """Train on the starter corpus, extract events from news text and draw them on a page."""
    from eventive.commands.scoring import print_report
    from eventive.commands.view import print_events
    from eventive.data_loaders import read_corpus
    from eventive.documents.html import render_page
    from eventive.inference.chain import ChainedExtractor

    corpus = read_corpus("starter")
    extractor = reader = _trained(corpus, model, encoder, output / "model", epochs)
    given = ""
    if model == "metor":
        transformer = None if encoder in ("cnn", "rnn") else encoder
        reader = ChainedExtractor(_trained(corpus, "jseegraph", transformer, output / "triggers", epochs), extractor)
        given = ", given its entities and triggers"
    print(f"Agreement with the model-made labels of the starter corpus's test split{given}:\n")
    print_report(corpus["test"], extractor(corpus["test"]), symmetric=extractor.schema.symmetric_relations)
    documents = reader(text or NEWS)
    print()
    print_events(documents)
    page = output / "events.html"
    with atomic_file(page) as stream:
        stream.write(render_page(documents, title="eventive demo"))
    print(f"\nThe model is in {output / 'model'}. To see these events, open {page.resolve().as_uri()}")


def _trained(
    corpus: dict[str, list[Document]], model: str, encoder: str | None, folder: Path, epochs: float | None
) -> Any:
    """The extractor in `folder`, which is trained first, or trained on, unless it is finished."""
    from eventive.data_loaders import credit_of
    from eventive.data_loaders.starter import SCHEMA
    from eventive.inference.extractor import Extractor

    if not (folder / "config.json").exists():
        from eventive.trainers.recipe import build_trainer, run_training

        logger.info("Training a %s model on the starter corpus. A later run reuses it.", model)
        settings = {"schema": SCHEMA.to_dict(), "num_train_epochs": epochs}
        credit = {"dataset_name": "starter", "data_credit": credit_of("starter")}
        trainer = build_trainer(corpus, model, encoder or SMALL_ENCODER, folder, settings | credit)
        run_training(trainer, resume=any(folder.glob("checkpoint-*")))
        return Extractor(trainer.model, trainer.processing_class)
    extractor = Extractor.from_pretrained(folder)
    config = extractor.model.config
    if config.model_type != model or (encoder and Path(encoder).name != Path(config.encoder_name or "").name):
        raise EventiveError(
            f"{folder} holds a {config.model_type} model on {config.encoder_name}; to train another, choose "
            "another --output"
        )
    logger.info("Reusing the model in %s.", folder)
    return extractor
