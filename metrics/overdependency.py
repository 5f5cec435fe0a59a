"""Entity-type overdependency (Xu et al., 2023, section 3): its three definitions, and the paper's Tables 2 and 3.

An instance is a pair of a trigger and a candidate. A cluster is the instances of one entity type and one gold role, a
group those of one gold role. Each is represented by the mean of its features, and similarity is the dot product.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eventive.documents.matching import fractions

_EXAMPLES = 3
KINDS: dict[str, Callable[[dict[str, Any]], bool]] = {
    "dependent": lambda cluster: cluster["dependent"],
    "inconsistent": lambda cluster: cluster["inconsistent"],
    "overdependent": lambda cluster: cluster["overdependent"],
    "not_overdependent": lambda cluster: not cluster["overdependent"],
    "all": lambda cluster: True,
}


@dataclass
class _Cluster:
    total: Any = 0.0
    predicted: Counter[str | None] = field(default_factory=Counter)
    examples: dict[bool, list[dict[str, Any]]] = field(default_factory=lambda: {False: [], True: []})


class Clusters:
    """Sums instances as they come, so that memory does not grow with their number. The role None is `None`."""

    def __init__(self) -> None:
        self._clusters: dict[tuple[str, str | None], _Cluster] = {}

    def add(
        self,
        entity_type: str,
        role: str | None,
        predicted: str | None,
        features: np.ndarray,
        example: Callable[[], dict[str, Any]] | None = None,
    ) -> None:
        """`example` describes the instance. It is called only for the few that the report may show."""
        cluster = self._clusters.setdefault((entity_type, role), _Cluster())
        cluster.total = cluster.total + features.astype(np.float64)
        cluster.predicted[predicted] += 1
        if example and len(shown := cluster.examples[predicted == role]) < _EXAMPLES:
            shown.append({**example(), "predicted": predicted})

    def report(self) -> dict[str, Any]:
        """
        Returns:
            `kinds`: for each of `KINDS`, its clusters, their instances and the scores on those (Table 2).
            `proportion`: the share of instances in overdependent clusters (Table 3), `with_none` and `without_none`.
            `clusters`: every cluster; first the overdependent ones, by their number of mistakes.
        """
        judged = (self._judge(*key) for key in self._clusters)
        clusters = sorted(
            judged, key=lambda c: (not c["overdependent"], -c["mistakes"], c["entity_type"], c["role"] or "")
        )
        return {
            "kinds": {name: _summary([c for c in clusters if belongs(c)]) for name, belongs in KINDS.items()},
            "proportion": {
                "with_none": _proportion(clusters),
                "without_none": _proportion([cluster for cluster in clusters if cluster["role"] is not None]),
            },
            "clusters": clusters,
        }

    def _judge(self, entity_type: str, role: str | None) -> dict[str, Any]:
        own = self._clusters[entity_type, role]
        size = own.predicted.total()
        # Dot products with sums, so that one product serves a cluster's mean and its group's.
        sums = {key: float(own.total @ other.total) / size for key, other in self._clusters.items()}
        sizes = {key: other.predicted.total() for key, other in self._clusters.items()}

        def similarity(keys: Iterable[tuple[str, str | None]]) -> float:
            members = list(keys)
            return sum(sums[key] for key in members) / sum(sizes[key] for key in members)

        roles = dict.fromkeys(other for _, other in sums)
        to_group = {name: similarity(key for key in sums if key[1] == name) for name in roles}
        to_own_role = min((similarity([k]) for k in sums if k[1] == role and k[0] != entity_type), default=np.inf)
        others = [name for name in roles if name != role]
        dependent = [r for r in others if (entity_type, r) in sums and similarity([(entity_type, r)]) > to_own_role]
        inconsistent = [name for name in others if to_group[name] > to_group[role]]
        both = [name for name in dependent if name in inconsistent]
        right = own.predicted[role]
        return {
            "entity_type": entity_type,
            "role": role,
            "instances": size,
            "mistakes": size - right,
            "dependent": bool(dependent),  # Definition 1
            "inconsistent": bool(inconsistent),  # Definition 2
            "overdependent": bool(both),  # Definition 3
            "drawn_to": sorted(both, key=lambda name: -to_group[name]),
            **fractions(*((size, size - own.predicted[None], right) if role else (0, size - right, 0))),
            "examples": (own.examples[False] + own.examples[True])[:_EXAMPLES],
        }


def _summary(clusters: list[dict[str, Any]]) -> dict[str, Any]:
    instances, *counts = (sum(c[name] for c in clusters) for name in ("instances", "gold", "predicted", "correct"))
    return {"clusters": len(clusters), "instances": instances, **fractions(*counts)}


def _proportion(clusters: list[dict[str, Any]]) -> dict[str, Any]:
    total = sum(cluster["instances"] for cluster in clusters)
    affected = sum(cluster["instances"] for cluster in clusters if cluster["overdependent"])
    return {"overdependent": affected, "instances": total, "share": affected / total if total else 0.0}
