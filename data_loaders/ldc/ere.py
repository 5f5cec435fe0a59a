"""Rich ERE's annotation files (`.rich_ere.xml`). Offsets count every character of the source, tags included."""

from collections.abc import Sequence
from pathlib import Path

from eventive.data_loaders.assembly import Located
from eventive.data_loaders.ldc.annotation_files import Node, parse
from eventive.data_loaders.ldc.annotations import Annotations
from eventive.data_loaders.placement import Claim

_POSITION = ("id", "source", "offset", "length")


def _claim(node: Node, name: str, quoting: Node | None = None) -> Claim:
    start = node.number("offset")
    quote = (node if quoting is None else quoting).text or ""
    return Claim(((start, start + node.number("length")),), quote, name, node.place)


def _optional(parent: Node, tag: str) -> Claim | None:
    node = parent.optional(tag)
    return None if node is None else _claim(node, f"the {tag} of {parent.get('id')}")


def _target(node: Node, prefix: str) -> str:
    return prefix + (node.get("filler_id") or node.need("entity_mention_id"))


def _add_entities(root: Node, prefix: str, annotations: Annotations) -> None:
    for parent in root.nodes("entities/entity"):
        for mention in parent.nodes("entity_mention"):
            attributes = parent.others("id", "type") | mention.others(*_POSITION, "noun_type")
            entity = Located(
                mention.place,
                id=prefix + mention.need("id"),
                type=parent.need("type"),
                cluster=prefix + parent.need("id"),
                attributes=attributes | {"mention_type": mention.get("noun_type", "")},
                extent=_claim(mention, f"the mention {mention.get('id')}", mention.optional("mention_text")),
                head=_optional(mention, "nom_head"),
            )
            annotations.entities.append(entity)
    for filler in root.nodes("fillers/filler"):
        entity = Located(
            filler.place,
            id=prefix + filler.need("id"),
            type=filler.need("type"),
            attributes=filler.others(*_POSITION, "type") | {"kind": "filler"},
            extent=_claim(filler, f"the filler {filler.get('id')}"),
        )
        annotations.entities.append(entity)


def _add_relations(root: Node, prefix: str, annotations: Annotations) -> None:
    for parent in root.nodes("relations/relation"):
        for mention in parent.nodes("relation_mention"):
            first, second = mention.one("rel_arg1"), mention.one("rel_arg2")
            relation = Located(
                mention.place,
                id=prefix + mention.need("id"),
                type=parent.need("type"),
                subtype=parent.get("subtype"),
                source=_target(first, prefix),
                target=_target(second, prefix),
                cluster=prefix + parent.need("id"),
                attributes=mention.others("id"),
                relation_trigger=_optional(mention, "trigger"),
                argument_roles=[first.get("role"), second.get("role")],
            )
            annotations.relations.append(relation)


def _add_events(root: Node, prefix: str, annotations: Annotations) -> None:
    for parent in root.nodes("hoppers/hopper"):
        for mention in parent.nodes("event_mention"):
            arguments = [
                Located(
                    node.place,
                    role=node.need("role"),
                    target=_target(node, prefix),
                    attributes=node.others("role", "entity_id", "entity_mention_id", "filler_id"),
                )
                for node in mention.nodes("em_arg")
            ]
            event = Located(
                mention.place,
                id=prefix + mention.need("id"),
                type=f"{mention.need('type')}:{mention.need('subtype')}",
                cluster=prefix + parent.need("id"),
                attributes=mention.others("id", "type", "subtype"),
                trigger=_claim(mention.one("trigger"), f"the trigger of {mention.get('id')}"),
                arguments=arguments,
            )
            annotations.events.append(event)


def read_ere(paths: Sequence[Path]) -> Annotations:
    """A long thread has a file for each part. Ids are unique only within a file, so those get its number."""
    annotations = Annotations()
    for number, path in enumerate(paths, 1):
        root, prefix = parse(path, "deft_ere"), f"{number}/" if len(paths) > 1 else ""
        for add in (_add_entities, _add_relations, _add_events):
            add(root, prefix, annotations)
    return annotations
