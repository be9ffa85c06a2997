"""Java syntax trees, and the questions that the translator asks of them."""

from __future__ import annotations

from collections.abc import Collection, Iterator

import tree_sitter_java
from tree_sitter import Language, Node, Parser

COMMENTS = ("line_comment", "block_comment")
LOOPS = ("for_statement", "enhanced_for_statement", "while_statement", "do_statement")
FUNCTIONS = ("lambda_expression", "class_body")
_JUMPS = ("return_statement", "throw_statement", "break_statement", "continue_statement", "yield_statement")
_JAVA = Language(tree_sitter_java.language())


def parse(source: str) -> Node:
    return Parser(_JAVA).parse(source.encode()).root_node


def first_error(root: Node) -> Node | None:
    """The innermost node at the first place where the grammar failed."""
    if not root.has_error:
        return None
    while inner := next((node for node in root.children if node.has_error), None):
        root = inner
    return root


def text(node: Node) -> str:
    return (node.text or b"").decode()


def line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    return node.end_point[0] + 1


def child(node: Node, field: str) -> Node:
    found = node.child_by_field_name(field)
    assert found is not None, f"the grammar gives every {node.type} a {field}"
    return found


def name_of(node: Node) -> str:
    return text(child(node, "name"))


def parts(node: Node | None, *kinds: str) -> list[Node]:
    """The children of the given kinds, or all that are neither punctuation nor comments."""
    children = node.named_children if node else []
    return [part for part in children if (part.type in kinds if kinds else part.type not in COMMENTS)]


def walk(node: Node, *, skip: Collection[str] = ()) -> Iterator[Node]:
    """The node and all below it in source order, without entering the kinds in `skip`."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        if current.type not in skip:
            pending += reversed(current.named_children)


def ancestors(node: Node) -> Iterator[Node]:
    """The nodes around this one, from the nearest outwards."""
    outer = node.parent
    while outer is not None:
        yield outer
        outer = outer.parent


def unwrap(node: Node) -> Node:
    while node.type == "parenthesized_expression":
        node = parts(node)[0]
    return node


def keywords(declaration: Node) -> set[str]:
    return {word.type for modifiers in parts(declaration, "modifiers") for word in modifiers.children}


def annotations_on(declaration: Node) -> dict[str, Node]:
    """A declaration's annotations by their simple names."""
    found = (node for group in parts(declaration, "modifiers") for node in parts(group))
    return {name_of(node).rpartition(".")[2]: node for node in found}


def assigned_names(node: Node) -> set[str]:
    """The plain variables that are assigned, or stepped with `++` or `--`, anywhere below the node."""
    changes = (part for part in walk(node) if part.type in ("assignment_expression", "update_expression"))
    return {text(unwrap(parts(change)[0])) for change in changes}


def mentioned_names(node: Node) -> set[str]:
    return {text(part) for part in walk(node) if part.type in ("identifier", "type_identifier")}


def always_jumps(statement: Node) -> bool:
    """Whether the statement is sure not to run on into the next one."""
    if statement.type == "block":
        return any(map(always_jumps, parts(statement)))
    if statement.type == "if_statement":
        otherwise = statement.child_by_field_name("alternative")
        return otherwise is not None and always_jumps(otherwise) and always_jumps(child(statement, "consequence"))
    return statement.type in _JUMPS
