"""Keeping what the starter corpus taught, while a model learns from a few new sentences.

Alone, ten sentences about one new event type teach a model that every trigger has that type.
"""

import random
from collections.abc import Sequence
from itertools import cycle

from eventive.documents import Document
from eventive.modeling.configuration import EventConfig

# About 500 sentences. More than that is a corpus in its own right.
_MOST_CHARACTERS = 70_000
# New text to show in all, about 1,000 sentences, unless the number of passes is given.
_AIMED_CHARACTERS = 100_000
_OLD_TO_NEW = 2


def _size(documents: Sequence[Document]) -> int:
    return sum(len(document.text) for document in documents)


def can_rehearse(config: EventConfig, documents: Sequence[Document]) -> bool:
    from eventive.data_loaders import credit_of

    return (
        config.trained and credit_of("starter") in (config.data_credits or ()) and _size(documents) <= _MOST_CHARACTERS
    )


def with_rehearsal(documents: Sequence[Document], passes: float | None) -> list[Document]:
    """All of training as one epoch: `passes` copies of the documents, and twice as much text of the starter corpus."""
    from eventive.data_loaders.starter import read_starter

    mixed = list(documents) * max(1, round(passes or min(max(_AIMED_CHARACTERS // _size(documents), 10), 200)))
    stories, wanted = read_starter()["train"], _OLD_TO_NEW * _size(mixed)
    for story in cycle(random.Random(0).sample(stories, len(stories))):
        if wanted <= 0:
            break
        mixed.append(story)
        wanted -= len(story.text)
    return mixed
