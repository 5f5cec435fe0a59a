"""Parsing annotation XML, with line numbers and with no DTD or entity ever loaded."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from eventive.data_loaders.account import Place
from eventive.data_loaders.text_files import read_text
from eventive.documents import EventiveError


class Node(Element):
    """An element that knows its place."""

    place: Place

    def need(self, attribute: str) -> str:
        if not (value := self.get(attribute, "").strip()):
            raise EventiveError(f"{self.place}: <{self.tag}> has no {attribute}")
        return value

    def number(self, attribute: str) -> int:
        try:
            return int(self.need(attribute))
        except ValueError:
            raise EventiveError(f"{self.place}: <{self.tag}> needs a whole number as its {attribute}") from None

    def nodes(self, path: str) -> list["Node"]:
        return [node for node in self.iterfind(path) if isinstance(node, Node)]

    def optional(self, path: str) -> "Node | None":
        return next(iter(self.nodes(path)), None)

    def one(self, path: str) -> "Node":
        if (node := self.optional(path)) is None:
            raise EventiveError(f"{self.place}: <{self.tag}> has no <{path}>")
        return node

    def others(self, *used: str) -> dict[str, str]:
        """The remaining attributes, under lower-case names."""
        return {name.lower(): value for name, value in self.attrib.items() if name not in used}


def parse(path: Path, root_tag: str) -> Node:
    text, file = read_text(path), str(path)
    content = text.lstrip()
    skipped = text.count("\n", 0, len(text) - len(content))

    def node(tag: Any, attributes: dict[Any, Any]) -> Node:
        element = Node(tag, attributes)
        element.place = Place(file, skipped + parser.parser.CurrentLineNumber)
        return element

    parser = DefusedXMLParser(target=TreeBuilder(element_factory=node))
    try:
        parser.feed(content)
        root = parser.close()
    except ParseError as error:
        problem = ErrorString(error.code)
        raise EventiveError(f"{Place(file, skipped + error.position[0])}: broken XML: {problem}") from None
    except DefusedXmlException:
        raise EventiveError(f"{file}: XML that declares entities of its own is not read") from None
    if not root.tag.startswith(root_tag):
        raise EventiveError(f"{root.place}: expected <{root_tag}>, not <{root.tag}>")
    return root
