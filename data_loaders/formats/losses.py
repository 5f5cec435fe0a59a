"""Counting what a format cannot hold."""

from collections.abc import Collection, Iterable
from typing import Any

from eventive.data_loaders.account import Account

_NAMES = {
    "score": "scores",
    "subtype": "subtypes",
    "fragments": "gaps in discontinuous spans",
    "head": "heads",
    "extent": "extents",
    "cluster": "coreference ids",
    "attributes": "attributes",
    "language": "languages",
    "doc_id": "source document ids",
    "sentences": "sentence boundaries",
    "tokens": "token boundaries",
}


def note_lost(
    items: Iterable[Any], fields: Collection[str], where: str, account: Account, held_keys: Collection[str] = ()
) -> None:
    """Count these fields wherever they are set, and every extra key but the `held_keys`."""
    for item in items:
        for name in fields:
            if getattr(item, name, None) not in (None, (), {}):
                account.note(f"{_NAMES[name]} not written", where)
        account.note("extra keys not written", where, sum(key not in held_keys for key in item.extra))
