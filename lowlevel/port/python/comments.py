"""Java comments as Python comments and docstrings."""

from __future__ import annotations

import ast
import html
import re
import textwrap

from tree_sitter import Node

from lowlevel.port.python.code import Lines, block_literal
from lowlevel.port.python.naming import snake
from lowlevel.port.source import syntax

# Private-use characters, which no rendered literal holds unescaped.
_MARK = re.compile("(\\.?)((?:\ue000\\d+\ue001)+)")


def is_javadoc(node: Node) -> bool:
    return node.type == "block_comment" and syntax.text(node).startswith("/**")


def follows_code(comment: Node) -> bool:
    """Whether the comment shares its first line with the code before it."""
    before = comment.prev_sibling
    return before is not None and syntax.last_line(before) == syntax.line(comment)


def commented(source: str) -> Lines:
    return [f"# {line}".rstrip() for line in source.replace("\0", "").split("\n")]


def as_comment(node: Node) -> Lines:
    return commented(_prose(node))


def as_docstring(node: Node) -> Lines:
    first, *rest = _prose(node).split("\n")
    # One item for each line, so that all are indented with the code around them.
    return block_literal("\n".join([first, *rest, ""]) if rest else first).split("\n")


def original_text(node: Node) -> Lines:
    return commented(textwrap.dedent(" " * node.start_point[1] + syntax.text(node).expandtabs(1)))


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


class InlineComments:
    """Carries comments through an expression as marks, to put each back between the same calls or arguments."""

    def __init__(self) -> None:
        self._nodes: dict[int, Node] = {}
        self.shown: set[int] = set()

    def mark(self, comments: list[Node]) -> str:
        self._nodes |= {comment.start_byte: comment for comment in comments}
        return "".join(f"\ue000{comment.start_byte}\ue001" for comment in comments)

    def place(self, expression: str) -> str:
        """The rendered expression with comments for marks, where that leaves its meaning alone."""
        bare = without_marks(expression)
        if bare == expression:
            return bare
        for candidate in (shown := _MARK.sub(self._expand, expression), f"({shown})"):
            try:
                if ast.dump(ast.parse(candidate)) == ast.dump(ast.parse(bare)):
                    self.shown.update(map(int, re.findall("\ue000(\\d+)", expression)))
                    return candidate
            except SyntaxError:
                continue
        return bare

    def _expand(self, match: re.Match[str]) -> str:
        comments = [self._nodes[int(start)] for start in re.findall(r"\d+", match[2])]
        lines = "\n".join(line for comment in comments for line in as_comment(comment))
        return f"{'  ' if follows_code(comments[0]) else chr(10)}{lines}\n{match[1]}"

    def unshown(self, node: Node) -> Lines:
        """The comments inside a node that have no place yet."""
        found = [each for each in syntax.walk(node) if each.type in syntax.COMMENTS]
        return [line for each in found for line in self.take(each)]

    def take(self, comment: Node) -> Lines:
        lines = [] if comment.start_byte in self.shown else as_comment(comment)
        self.shown.add(comment.start_byte)
        return lines


def without_marks(rendered: str) -> str:
    return _MARK.sub(r"\1", rendered)
