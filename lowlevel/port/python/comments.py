"""Java comments as Python comments and docstrings."""

from __future__ import annotations

import html
import re
import textwrap

from tree_sitter import Node

from lowlevel.port.python.naming import snake
from lowlevel.port.python.tree import Block, Comment, comment, docstring
from lowlevel.port.source import syntax


def is_javadoc(node: Node) -> bool:
    return node.type == "block_comment" and syntax.text(node).startswith("/**")


def follows_code(comment: Node) -> bool:
    """Whether the comment shares its first line with the code before it."""
    before = comment.prev_sibling
    return before is not None and syntax.last_line(before) == syntax.line(comment)


def as_comment(node: Node, *, trails: bool = False) -> Comment:
    return comment(_prose(node), trails=trails, place=node.start_byte)


def inside_expression(nodes: list[Node]) -> list[Comment]:
    """Comments for an expression to carry, so that each is put back between the same calls or arguments."""
    return [as_comment(node, trails=follows_code(node)) for node in nodes]


def as_docstring(node: Node) -> Block:
    return [docstring(_prose(node))]


def original_text(node: Node) -> Comment:
    return comment(textwrap.dedent(" " * node.start_point[1] + syntax.text(node).expandtabs(1)))


def _prose(node: Node) -> str:
    source = syntax.text(node)
    if node.type == "line_comment":
        return source[2:].removeprefix(" ")
    first, *rest = source[2:-2].strip("*").split("\n")
    body = textwrap.dedent("\n".join(re.sub(r"^\s*\*", "", line).rstrip() for line in rest))
    prose = f"{first.strip()}\n{body}"
    if is_javadoc(node):
        prose = re.sub(r"\{@\w+\s+#([^}]*)}", lambda link: f"`{snake(link[1])}`", prose)
        prose = re.sub(r"\{@\w+\s+([^}]*)}", r"`\1`", prose)
        prose = re.sub(r"^@param (\w+)", lambda tag: f":param {snake(tag[1])}:", prose, flags=re.M)
        prose = re.sub(r"^@returns?\b", ":return:", prose, flags=re.M)
        prose = re.sub(r"</?(p|pre|ul|ol|b|i|em|br)/?>|</li>", "", prose).replace("<li>", "- ")
        prose = re.sub(r"\n\s*\n", "\n\n", html.unescape(re.sub(r"</?code>", "`", prose)))
    return prose.strip()


class Comments:
    """Hands out each of a file's comments once."""

    def __init__(self) -> None:
        self._taken: set[int] = set()

    def take(self, *nodes: Node, trails: bool = False) -> Block:
        fresh = [node for node in nodes if node.start_byte not in self._taken]
        self._taken.update(node.start_byte for node in fresh)
        return [as_comment(node, trails=trails) for node in fresh]

    def within(self, node: Node) -> Block:
        """The comments inside a node that no statement has taken."""
        return self.take(*(each for each in syntax.walk(node) if each.type in syntax.COMMENTS))
