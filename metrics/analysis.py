"""Beyond F1: what kind of mistakes a model makes, and whether its scores can be trusted."""

from collections import defaultdict
from collections.abc import Collection
from math import fsum
from typing import Any

from eventive.documents.errors import EventiveError
from eventive.documents.matching import KINDS, Claim, Documents, claims_of, pair_documents
from eventive.documents.mistakes import VERDICTS, judge


def error_breakdown(
    gold: Documents, predicted: Documents, *, symmetric: Collection[str] = ()
) -> dict[str, dict[str, int]]:
    """For entities, relations, triggers and arguments, how many are correct and how many are each kind of mistake.

    A `wrong_*` mistake is one gold and one predicted annotation. So the counts without `spurious` add up to gold's,
    and those without `missed` to the predictions'. Triggers count as in `trg_c`, arguments as in `arg_c_plus`.
    """
    counts = {kind: dict.fromkeys(VERDICTS, 0) for kind in KINDS}
    for pair in pair_documents(gold, predicted):
        for judgement in judge(*pair, symmetric):
            counts[judgement.kind][judgement.verdict] += 1
    return counts


def calibration(
    gold: Documents, predicted: Documents, *, symmetric: Collection[str] = (), bins: int = 10
) -> dict[str, dict[str, Any]]:
    """How well the predictions' `score`s match their chance of being right, for each kind that has predictions.

    Returns:
        `bins`: the equal-width bins that hold anything, each with `low`, `high`, `count`, `confidence` (the mean
        score) and `accuracy`. `ece`: the gap between those two, averaged over predictions; None if none has a score.
        `scored` and `unscored`: how many predictions have a score, and how many are left out for lack of one.
    """
    if bins < 1:
        raise EventiveError(f"calibration needs at least one bin, not {bins}")
    outcomes: dict[str, list[tuple[float | None, bool]]] = defaultdict(list)
    for document, prediction in pair_documents(gold, predicted):
        wanted = {(kind, claim) for kind, claim, _ in claims_of(document, symmetric)}
        scores: dict[tuple[str, Claim], list[float]] = {}
        for kind, claim, annotation in claims_of(prediction, symmetric):
            given = scores.setdefault((kind, claim), [])
            if annotation.score is None:
                continue
            if not 0 <= annotation.score <= 1:
                raise EventiveError(
                    f"calibration needs scores from 0 to 1, but document {document.id!r} has {annotation.score}"
                )
            given.append(annotation.score)
        for (kind, claim), given in scores.items():  # a claim made twice counts once, at its best score
            outcomes[kind].append((max(given, default=None), (kind, claim) in wanted))
    return {kind: _reliability(outcomes[kind], bins) for kind in KINDS if kind in outcomes}


def _reliability(outcomes: list[tuple[float | None, bool]], bins: int) -> dict[str, Any]:
    members: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    for score, right in outcomes:
        if score is not None:
            members[min(int(score * bins), bins - 1)].append((score, right))
    rows = [
        {
            "low": index / bins,
            "high": (index + 1) / bins,
            "count": len(held),
            "confidence": fsum(score for score, _ in held) / len(held),
            "accuracy": sum(right for _, right in held) / len(held),
        }
        for index, held in sorted(members.items())
    ]
    scored = sum(map(len, members.values()))
    gap = fsum(row["count"] * abs(row["confidence"] - row["accuracy"]) for row in rows)
    return {"ece": gap / scored if scored else None, "scored": scored, "unscored": len(outcomes) - scored, "bins": rows}
