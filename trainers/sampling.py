"""Which examples train together, and which documents do not train at all."""

import math
import random
from collections.abc import Iterator, Sequence

import numpy as np

from eventive.documents import Document

_LEAST_SOURCES_TO_HOLD_OUT = 10


class LengthBatchSampler:
    """Batches of like length that hold equal amounts of text, in an order fixed by the seed and the epoch.

    Every epoch has the same number of batches, as the Trainer requires. With several processes, each takes an equal
    part of every batch.

    Args:
        sizes: How many instances each example holds; a process's batches have `batch_size` of them on average.
    """

    def __init__(
        self,
        lengths: Sequence[int],
        sizes: Sequence[int],
        batch_size: int,
        seed: int,
        processes: int = 1,
        rank: int = 0,
    ) -> None:
        self.lengths = np.asarray(lengths)
        self.seed, self.processes, self.rank = seed, processes, rank
        self.count = max(1, min(math.ceil(sum(sizes) / (batch_size * processes)), len(lengths) // processes))
        self.epoch = 0

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[list[int]]:
        return self.batches(self.epoch)

    def batches(self, epoch: int) -> Iterator[list[int]]:
        generator = np.random.default_rng([self.seed, epoch])
        # A little noise gives each epoch other batch mates for a few per cent of padding.
        order = np.argsort(self.lengths * generator.uniform(0.95, 1.05, len(self.lengths)))
        totals = self.lengths[order].cumsum()
        cuts = totals.searchsorted(np.linspace(0, totals[-1], self.count + 1), "right")
        # Leave every batch an example for each process, however uneven the lengths are.
        reserved = np.arange(self.count + 1) * self.processes
        cuts = np.maximum.accumulate((cuts - reserved).clip(0, max(len(order) - reserved[-1], 0))) + reserved
        order = np.resize(order, cuts[-1])
        for index in generator.permutation(self.count):
            yield order[cuts[index] : cuts[index + 1]][self.rank :: self.processes].tolist()


def hold_out(documents: Sequence[Document], share: float) -> tuple[list[Document], list[Document]]:
    """Training and validation documents, with each source on one side. Too few sources all stay in training."""
    sources = sorted({document.doc_id or document.id for document in documents})
    if len(sources) < _LEAST_SOURCES_TO_HOLD_OUT or not share:
        return list(documents), []
    # The same for every training seed, so that runs can be compared.
    held = set(random.Random(0).sample(sources, min(max(1, round(share * len(sources))), len(sources) - 1)))
    return [d for d in documents if (d.doc_id or d.id) not in held], [
        d for d in documents if (d.doc_id or d.id) in held
    ]
