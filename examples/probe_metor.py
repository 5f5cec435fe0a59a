"""Repeat two experiments of the METOR paper on a corpus with train and validation splits.

    python examples/probe_metor.py probe DATA    # section 3: how much is lost when mentions become their types?
    python examples/probe_metor.py sweep DATA    # section 5.5: temperature, margin and cycle, one at a time

Every line of output is one training. `--config FILE` gives settings, as for `eventive train`.
"""

import argparse
import re
import tempfile
from bisect import bisect_right
from dataclasses import replace
from pathlib import Path
from typing import Any

from eventive import Document, Extractor, Span, diagnose
from eventive.data_loaders import read_corpus
from eventive.trainers.recipe import build_trainer, read_settings

SWEEP = {"temperature": (0.02, 0.05, 0.1, 0.2, 0.5), "margin": (0.05, 0.1, 0.2, 0.3, 0.5), "cycle": (2, 3, 4, 5)}


def types_for_mentions(document: Document) -> Document:
    """The document with each mention's words replaced by its type. Anything inside a mention shares the new words."""
    blocks: list[list[Any]] = []
    for entity in sorted(document.entities, key=lambda entity: (entity.start, -entity.end)):
        if blocks and entity.start < blocks[-1][1]:
            blocks[-1][1] = max(blocks[-1][1], entity.end)
        else:
            blocks.append([entity.start, entity.end, re.sub(r"[_-]", " ", entity.subtype or entity.type)])
    text, position, placed = "", 0, []
    for start, end, name in blocks:
        text += document.text[position:start]
        placed.append((len(text), len(text) + len(name)))
        text, position = text + name, end
    text += document.text[position:]
    starts = [start for start, _, _ in blocks]

    def moved(offset: int, is_end: bool) -> int:
        index = bisect_right(starts, offset - is_end) - 1
        if index < 0:
            return offset
        beyond = offset - blocks[index][1]
        return placed[index][is_end] if beyond < 0 else placed[index][1] + beyond

    def span(start: int, end: int) -> dict[str, Any]:
        start, end = moved(start, False), moved(end, True)
        return {"start": start, "end": end, "text": text[start:end]}

    return replace(
        document,
        text=text,
        entities=tuple(replace(e, **span(*e.offsets), fragments=(), head=None, extent=None) for e in document.entities),
        events=tuple(replace(event, trigger=Span(**span(*event.offsets))) for event in document.events),
        sentences=tuple((moved(start, False), moved(end, True)) for start, end in document.sentences),
        tokens=(),
    )


def report(name: str, corpus: dict[str, list[Document]], encoder: str, settings: dict[str, Any]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        trainer = build_trainer(corpus, "metor", encoder, Path(folder), settings)
        trainer.train()
    found = diagnose(Extractor(trainer.model, trainer.processing_class), corpus["validation"])
    f1, share = found["kinds"]["all"]["f1"], found["proportion"]["without_none"]["share"]
    print(f"{name}: F1 {100 * f1:.1f}; {share:.1%} of arguments are in overdependent clusters", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("experiment", choices=("probe", "sweep"))
    parser.add_argument("data")
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--config", type=Path)
    options = parser.parse_args()

    corpus = read_corpus(options.data)
    if not {"train", "validation"} <= set(corpus):
        parser.error(f"{options.data} needs a train and a validation split")
    settings = read_settings(options.config) if options.config else {}
    if options.experiment == "sweep":
        for name, values in SWEEP.items():
            for value in values:
                report(f"{name} {value}", corpus, options.encoder, {**settings, name: value})
        return
    # As in the paper's DMBERT, the text is the only way for a type to reach the model.
    settings = {"objective": "cross_entropy", "use_entity_types": False, **settings}
    report("mentions", corpus, options.encoder, settings)
    typed = {split: list(map(types_for_mentions, documents)) for split, documents in corpus.items()}
    report("types in place of mentions", typed, options.encoder, settings)


if __name__ == "__main__":
    main()
