"""Fitting a JSEEGraph model's calibration to validation documents."""

import random
from collections.abc import Sequence
from typing import Any

import torch

from eventive.documents import Document
from eventive.modeling.batching import batches_by_length
from eventive.modeling.jseegraph.calibration import are_right, contenders, fit_weights
from eventive.modeling.jseegraph.decoding import read_queries
from eventive.modeling.jseegraph.labels import NULL, TRIGGER
from eventive.trainers.validation import LEAST_GOLD

# Ten weights gain nothing from more.
_MOST_WINDOWS = 3000
_BATCH_POSITIONS = 1024


@torch.no_grad()
def fit_calibration(model: Any, processor: Any, documents: Sequence[Document]) -> dict[str, list[float]]:
    """Weights for entities and for events, each if the model finds enough of them."""
    examples = [example for group in processor.encode(documents, labels=True) for example in group]
    examples = random.Random(0).sample(examples, min(len(examples), _MOST_WINDOWS))
    if not examples:
        return {}
    same_type, parts = torch.as_tensor(model.labels.same_type, device=model.device), []
    for indices in batches_by_length(list(map(len, examples)), _BATCH_POSITIONS):
        batch = {name: t.to(model.device) for name, t in processor.collate([examples[n] for n in indices]).items()}
        pieces = batch["word_pieces"]
        _, _, *scored = model.score_queries(batch["input_ids"], batch["attention_mask"], pieces, batch["word_shapes"])
        with torch.autocast(model.device.type, enabled=False):
            best = contenders(*read_queries(scored[0], scored[1], scored[2], pieces[..., 1] > 0, model.labels))
        right, real = are_right(best, batch["node_labels"], batch["node_spans"], same_type), best.labels != NULL
        parts.append((best.features[real], right[real], best.labels[real] == TRIGGER))
    features, right, events = (torch.cat(part).cpu() for part in zip(*parts, strict=True))
    return {
        kind: fit_weights(features[chosen].double().numpy(), right[chosen].numpy())
        for kind, chosen in (("entity", ~events), ("event", events))
        if right[chosen].sum() >= LEAST_GOLD
    }
