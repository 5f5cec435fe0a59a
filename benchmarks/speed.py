"""Time training and extraction of both models through Python, the pipeline and the command line.

    python benchmarks/speed.py DATA [--encoder NAME] [--onnx] [--scale] [--cuda-graphs]

DATA has a sentence a document. Rates are sentences a second, from text to documents. Run it on a quiet machine.
"""

import argparse
import gc
import logging
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import torch
import transformers
from bare_network import bare_rates

from eventive import Document, Entity, Event, Extractor, Span, score, write_documents
from eventive.data_loaders import read_corpus
from eventive.documents.segmentation import split_words
from eventive.inference.onnx import export
from eventive.trainers.recipe import build_trainer

MODELS = {
    "jseegraph, paper": ("jseegraph", "paper"),
    "jseegraph": ("jseegraph", "default"),
    "metor": ("metor", "default"),
}
# The plain baseline is slow, so it gets fewer sentences.
PLAIN_SENTENCES = 128


def report(subject: str, measure: str, figure: str) -> None:
    print(f"| {subject} | {measure} | {figure} |", flush=True)


def seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - start


def rate(run: Callable[[Any], object], inputs: object, sentences: int) -> str:
    """The median of three runs."""
    return f"{sentences / statistics.median(seconds(run, inputs) for _ in range(3)):.0f} /s"


def command(*arguments: object) -> str:
    """The seconds and peak memory of a whole `eventive` process."""
    # Started from a small process, since a child's peak counts its parent's memory at the fork.
    watcher = (
        "import os,sys;_,s,u=os.wait4(os.spawnv(os.P_NOWAIT,sys.argv[1],sys.argv[1:]),0);print(u.ru_maxrss);exit(s>0)"
    )
    words = [sys.executable, "-c", watcher, sys.executable, "-m", "eventive", *map(str, arguments)]
    start = time.perf_counter()
    kilobytes = int(subprocess.check_output(words, stderr=subprocess.DEVNULL).split()[-1])
    return f"{time.perf_counter() - start:.1f} s, {kilobytes / 1e6:.2f} GB"


def repeated(documents: Sequence[Document], count: int) -> list[Document]:
    return [replace(document, id=str(number)) for number, document in enumerate(islice(cycle(documents), count))]


def joined(documents: Sequence[Document]) -> Document:
    """One long document, with the entities and triggers that METOR needs."""
    entities: list[Entity] = []
    events: list[Event] = []
    shift = 0
    for document in documents:
        for entity in document.entities:
            entities.append(Entity(f"T{len(entities)}", entity.type, entity.start + shift, entity.end + shift))
        for event in document.events:
            trigger = Span(event.trigger.start + shift, event.trigger.end + shift)
            events.append(Event(f"E{len(events)}", event.type, trigger))
        shift += len(document.text) + 2
    return Document("\n\n".join(document.text for document in documents), "long", tuple(entities), (), tuple(events))


def plain_rates(extractor: Extractor, documents: Sequence[Document]) -> tuple[float, float]:
    """The same model as research code would run it: float32, and shuffled, padded batches of 16 sentences."""
    model, processor = extractor.model.train(), extractor.processor
    batches = [documents[first : first + 16] for first in range(0, len(documents), 16)]
    optimizer = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], lr=0)

    def train() -> None:
        for batch in batches:
            inputs = processor.collate([example for group in processor.encode(batch, labels=True) for example in group])
            model(**{name: tensor.to(model.device) for name, tensor in inputs.items()}).loss.backward()
            optimizer.step()
            optimizer.zero_grad()

    def extract() -> None:
        for batch in batches:
            processor.decode(batch, model.eval()(**processor(batch).to(model.device)))

    return len(documents) / seconds(train), len(documents) / seconds(extract)


def working_threshold(extractor: Extractor, documents: Sequence[Document]) -> float:
    """A briefly trained model finds little. This threshold makes it decode at least as many nodes as gold has."""
    threshold, wanted = 0.5, sum(len(document.nodes()) for document in documents)
    while threshold > 0.01 and sum(len(d.nodes()) for d in extractor(documents, threshold=threshold)) < wanted:
        threshold *= 0.85
    return threshold


def time_model(name: str, train: list[Document], test: list[Document], folder: Path, args: Any) -> None:
    kind, preset = MODELS[name]
    once = {"num_train_epochs": 1, "eval_strategy": "no", "save_strategy": "no", "logging_strategy": "no"}
    recipe = {"preset": preset, "learning_rate": 2e-4, "head_learning_rate": 1e-3, "warmup_steps": 0.1}
    if args.cuda_graphs and kind == "jseegraph":
        recipe["compile_backend"] = "cudagraphs"
    if torch.cuda.is_available():
        gc.collect()
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
    trainer = build_trainer({"train": train}, kind, args.encoder, folder / "model", once | recipe)
    encoding = seconds(trainer.processing_class.encode, train, labels=True)
    report(name, "train", f"{len(train) / (encoding + trainer.train().metrics['train_runtime']):.0f} /s")
    if torch.cuda.is_available():
        report(name, "train, GPU memory reserved", f"{torch.cuda.max_memory_reserved() / 1e9:.1f} GB")

    extractor = Extractor.from_pretrained(folder / "model")
    threshold = working_threshold(extractor, test[:100])
    extractor.model.config.thresholds = extractor.processor.thresholds(threshold)
    extractor.save_pretrained(folder / "model")
    task: Any = "event-extraction"  # transformers types only its own tasks
    pipeline = transformers.pipeline(task, model=str(folder / "model"))
    one = sorted(test, key=lambda document: len(document.text))[len(test) // 2 :][:30]
    long = joined(test)
    for interface, run in {"Python": extractor, "pipeline": pipeline}.items():
        latency = statistics.median(seconds(run, document) for document in one * 2)
        report(name, f"one sentence, {interface}", f"{1000 * latency:.1f} ms")
        report(name, f"{len(test):,} sentences, {interface}", rate(run, test, len(test)))
        report(name, f"one long document, {interface}", f"{len(test) / seconds(run, long):.0f} /s")
    inputs = {"one sentence": one[:1], f"{len(test):,} sentences": test, "one long document": [long]}
    if args.scale and name == "jseegraph":
        for count in (10_000, 100_000):
            inputs[f"{count:,} sentences"] = repeated(test, count)
        inputs[f"a document of {10 * len(test):,} sentences"] = [joined(test * 10)]
    for size, documents in inputs.items():
        write_documents(documents, folder / "input.jsonl")
        found = folder / "found.jsonl"
        report(
            name, f"{size}, command", command("extract", folder / "model", folder / "input.jsonl", "--output", found)
        )
    if args.onnx:
        export(extractor.model, extractor.processor, folder / "int8", int8=True)
        exported = Extractor.from_pretrained(folder / "int8")
        report(name, f"{len(test):,} sentences, ONNX int8", rate(exported, test, len(test)))
    for work, plain in zip(("train", "extract"), plain_rates(extractor, train[:PLAIN_SENTENCES]), strict=True):
        report(name, f"{work}, plain", f"{plain:.0f} /s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--model", action="append", choices=MODELS, help="repeatable; by default all")
    parser.add_argument("--train", type=int, default=960, help="sentences to train on")
    parser.add_argument("--extract", type=int, default=2000, help="sentences to extract from")
    parser.add_argument("--onnx", action="store_true", help="also time the int8 export")
    parser.add_argument("--scale", action="store_true", help="also extract up to 100,000 sentences")
    parser.add_argument("--cuda-graphs", action="store_true", help="train JSEEGraph with them")
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    transformers.logging.disable_progress_bar()

    everything = read_corpus(args.data)["train"]
    shuffled = random.Random(0).sample(everything, len(everything))
    train, test = repeated(shuffled, args.train), repeated(shuffled[::-1], args.extract)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    print(f"{args.data}: {args.encoder} on {device}, {torch.get_num_threads()} threads, load {os.getloadavg()[0]:.1f}")
    tokenizer = transformers.AutoTokenizer.from_pretrained(args.encoder)
    sizes = [(len(tokenizer(document.text).input_ids), len(split_words(document.text))) for document in train]
    bare = bare_rates(transformers.AutoConfig.from_pretrained(args.encoder), sizes, device)
    for task, figure in zip(("train", "extract"), bare, strict=True):
        report("bare network", task, f"{figure:.0f} /s")
    for name in args.model or MODELS:
        with tempfile.TemporaryDirectory() as folder:
            time_model(name, train, test, Path(folder), args)
    report("data", "read the corpus", f"{seconds(read_corpus, args.data):.2f} s")
    report("data", f"score {len(everything):,} sentences", f"{seconds(score, everything, everything):.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        small = Path(folder) / "small.jsonl"
        write_documents(test[:10], small)
        light = (["--help"], ["inspect", small], ["score", small, small], ["convert", small, "--output", f"{folder}/c"])
        for words in light:
            report("start-up", f"eventive {words[0]}", command(*words))


if __name__ == "__main__":
    main()
