"""What a load or a conversion repaired or left out, told once at its end."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from eventive.documents import EventiveError

logger = logging.getLogger(__name__)


class Place(NamedTuple):
    """A file, and a line of it if one is known."""

    file: str
    line: int | None = None
    unit: str = "line"

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}, {self.unit} {self.line}"


@dataclass
class Account:
    """Counts by kind of repair or omission, each with its first occurrence.

    `skip_bad` is None where the caller has no such option to offer.
    """

    skip_bad: bool | None = None
    counts: Counter[str] = field(default_factory=Counter)
    firsts: dict[str, str] = field(default_factory=dict)

    def note(self, what: str, where: object = "", count: int = 1) -> None:
        if count:
            self.counts[what] += count
            if what not in self.firsts:
                self.firsts[what] = str(where)

    def bad(self, what: str, where: object, problem: object) -> None:
        """Stop at something that cannot be read, or count it if the user chose to skip such things."""
        if not self.skip_bad:
            hint = "" if self.skip_bad is None else " (--skip-bad leaves it out)"
            raise EventiveError(f"{where}: {problem}{hint}") from None
        self.note(f"bad {what} left out", f"{where}: {problem}")

    @contextmanager
    def whole_document(self) -> Iterator[None]:
        """If the user chose to skip what is bad, an error in the block costs that document alone."""
        try:
            yield
        except EventiveError as error:
            if not self.skip_bad:
                raise
            self.note("bad documents left out", error)

    def entries(self) -> list[dict[str, Any]]:
        return [{"what": what, "count": count, "first": self.firsts[what]} for what, count in self.counts.items()]

    def add(self, entries: Iterable[Mapping[str, Any]]) -> None:
        for entry in entries:
            self.note(entry["what"], entry["first"], entry["count"])

    def lines(self) -> list[str]:
        return [
            f"{what}: {count:,}" + (f" (first: {self.firsts[what]})" if self.firsts[what] else "")
            for what, count in self.counts.items()
        ]

    def report(self, headline: str) -> None:
        logger.log(logging.WARNING if self.counts else logging.INFO, "%s", "\n  ".join([headline, *self.lines()]))
