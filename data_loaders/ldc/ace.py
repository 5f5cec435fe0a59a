"""ACE 2005's annotation files (`.apf.xml`). Offsets skip tags, count references as written, and include their end."""

from pathlib import Path

from eventive.data_loaders.assembly import Located
from eventive.data_loaders.ldc.annotation_files import Node, parse
from eventive.data_loaders.ldc.annotations import Annotations
from eventive.data_loaders.placement import Claim
from eventive.documents import EventiveError

TIME_TYPE = "Time"


def _claim(mention: Node, wrapper: str) -> Claim:
    node = mention.one(wrapper).one("charseq")
    name = f"the {wrapper} of {mention.get('ID')}"
    return Claim(((node.number("START"), node.number("END") + 1),), node.text or "", name, node.place)


def _optional(mention: Node, wrapper: str) -> Claim | None:
    return None if mention.optional(wrapper) is None else _claim(mention, wrapper)


def _entity(parent: Node, mention: Node) -> Located:
    attributes = parent.others("ID", "TYPE", "SUBTYPE") | mention.others("ID", "TYPE")
    kind = {"value": "value", "timex2": "time"}.get(parent.tag)
    attributes |= {"kind": kind} if kind else {"mention_type": mention.get("TYPE", "")}
    return Located(
        mention.place,
        id=mention.need("ID"),
        type=TIME_TYPE if kind == "time" else parent.need("TYPE"),
        subtype=parent.get("SUBTYPE"),
        cluster=parent.get("ID"),
        attributes=attributes,
        extent=_claim(mention, "extent"),
        head=_optional(mention, "head"),
    )


def _links(mention: Node) -> list[Located]:
    nodes = mention.nodes(f"{mention.tag}_argument")
    return [Located(node.place, role=node.need("ROLE"), target=node.need("REFID")) for node in nodes]


def _relation(parent: Node, mention: Node) -> Located:
    links = _links(mention)
    ends = {link["role"]: link["target"] for link in links}
    if "Arg-1" not in ends or "Arg-2" not in ends:
        raise EventiveError(f"{mention.place}: a relation needs both Arg-1 and Arg-2")
    times = [dict(link) for link in links if link["role"] not in ("Arg-1", "Arg-2")]
    return Located(
        mention.place,
        id=mention.get("ID"),
        type=parent.need("TYPE"),
        subtype=parent.get("SUBTYPE"),
        source=ends["Arg-1"],
        target=ends["Arg-2"],
        cluster=parent.get("ID"),
        attributes=parent.others("ID", "TYPE", "SUBTYPE") | mention.others("ID"),
        relation_extent=_optional(mention, "extent"),
        **({"times": times} if times else {}),
    )


def _event(parent: Node, mention: Node) -> Located:
    return Located(
        mention.place,
        id=mention.need("ID"),
        type=f"{parent.need('TYPE')}:{parent.need('SUBTYPE')}",
        cluster=parent.get("ID"),
        attributes=parent.others("ID", "TYPE", "SUBTYPE"),
        trigger=_claim(mention, "anchor"),
        arguments=_links(mention),
        scope=_optional(mention, "ldc_scope"),
        event_extent=_optional(mention, "extent"),
    )


def read_ace(path: Path) -> Annotations:
    annotations = Annotations()
    for parent in parse(path, "source_file").one("document").nodes("*"):
        for mention in parent.nodes(f"{parent.tag}_mention"):
            if parent.tag in ("entity", "value", "timex2"):
                annotations.entities.append(_entity(parent, mention))
            elif parent.tag == "event":
                annotations.events.append(_event(parent, mention))
            elif parent.tag == "relation" and parent.get("TYPE") != "METONYMY":
                annotations.relations.append(_relation(parent, mention))
    return annotations
