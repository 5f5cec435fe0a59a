"""Tiny METOR models, on the encoders and the corpus of `tiny`."""

import torch

from eventive import Extractor, MetorTrainer, MetorTrainingArguments, Schema


def metor(encoder, documents, **settings):
    torch.manual_seed(0)
    return Extractor.from_encoder(encoder, Schema.infer(documents), "metor", **{"projection_size": 16, **settings})


def metor_trainer(encoder, documents, output, settings=None, eval_dataset=None, **arguments):
    extractor = metor(encoder, documents, **(settings or {}))
    defaults = {"head_learning_rate": 5e-3, "bf16": False, "disable_tqdm": True, "save_strategy": "no"}
    args = MetorTrainingArguments(str(output), **{**defaults, **arguments})
    return MetorTrainer(
        model=extractor.model,
        args=args,
        processing_class=extractor.processor,
        train_dataset=documents,
        eval_dataset=eval_dataset,
    )


def roles_of(document):
    """Each argument as its event's trigger and type, its role and its text."""
    return {(event.text, event.type, a.role, a.text) for event in document.events for a in event.arguments}
