"""What a function that goes to Spark takes along. Java packs that when the job runs, and PySpark at once."""

from __future__ import annotations

from tree_sitter import Node

from lowlevel.port.python.tree import comment
from lowlevel.port.source import syntax
from lowlevel.port.source.changes import assignments_to, changes_after, declaration_of, may_follow
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.values import Value

_ACTIONS = """count collect collectAsList first head take takeAsList show write foreach foreachPartition reduce isEmpty
toLocalIterator cache persist checkpoint localCheckpoint pivot approxQuantile csv json"""
_PLAIN = ("local_variable_declaration", "expression_statement")


def catch_up(ctx: Context, source: Value, place: Node) -> None:
    """Moves later changes to what the function uses ahead of it where that is safe, and points out the others."""
    method = ctx.frame.outermost.node
    names = _used_by(ctx, source, place)
    changes = [change for name in sorted(names) for change in _changes(ctx, name, place, method)]
    start = _statement_in(place, next((each for each in syntax.ancestors(place) if each.type == "block"), place))
    moved: list[Node] = []
    for change in sorted(changes, key=lambda each: each.start_byte):
        statement = start and start.parent and _statement_in(change, start.parent)
        if start and statement and statement not in moved and _may_move(ctx, statement, start, moved, place):
            moved.append(statement)
        elif statement not in moved:
            ctx.note(
                change, f"the function at line {syntax.line(place)} may see this change in Java, and not in Python"
            )
    for statement in moved:
        ctx.prelude.append(comment("Moved up, because PySpark packs what a function uses as soon as it is applied."))
        ctx.prelude.extend(ctx.statement(statement))
        ctx.unit.moved.add(statement)


def _used_by(ctx: Context, source: Value, place: Node) -> set[str]:
    """The variables and fields that the function names, also through the variables and methods that it names."""
    pending = [source.pending if isinstance(source.pending, Node) else place.children[-1]]
    methods = [each for cls in ctx.cls.enclosing for each in cls.methods]
    names: set[str] = set()
    for node in pending:
        fresh = syntax.mentioned_names(node) - names
        names |= fresh
        declarators = filter(None, (declaration_of(name, place) for name in fresh))
        pending += [
            each
            for each in declarators
            if any(part.type in (*syntax.FUNCTIONS, "object_creation_expression") for part in syntax.walk(each))
        ]
        pending += [each.node for each in methods if each.name in fresh and each.node != ctx.frame.outermost.node]
    kinds = {name: each.value.type for name, each in ctx.variables.items()}
    kinds = {name: each.type for cls in ctx.cls.enclosing for name, each in cls.fields.items()} | kinds
    return {
        name
        for name in names
        if name in kinds and not ctx.is_a(kinds[name], "Dataset", "Column", "DataType", "BigDecimal")
    }


def _changes(ctx: Context, name: str, place: Node, method: Node) -> list[Node]:
    assigned = (
        [] if name in ctx.variables else [each for each in assignments_to(name, method) if may_follow(each, place)]
    )
    found = changes_after(ctx.program, name, place, method) + assigned
    return [
        each
        for each in found
        if not any(
            outer.type == "lambda_expression" and outer.start_byte < place.start_byte
            for outer in syntax.ancestors(each)
        )
    ]


def _statement_in(node: Node, block: Node) -> Node | None:
    return next((each for each in (node, *syntax.ancestors(node)) if each.parent == block), None)


def _may_move(ctx: Context, statement: Node, start: Node, moved: list[Node], place: Node) -> bool:
    """Whether the statements that it would pass only build plans, and have no variable in common with it."""
    passed = [
        each
        for each in syntax.parts(start.parent)
        if start.start_byte <= each.start_byte < statement.start_byte and each not in moved
    ]
    if not passed or not all(each.type in _PLAIN for each in passed):
        return False
    own = {each.name for cls in ctx.program.classes.values() for each in cls.methods}
    sent = set(syntax.walk(place.children[-1]))
    outside = [node for each in passed for node in syntax.walk(each) if node not in sent]
    called = {syntax.name_of(node) for node in (*outside, *syntax.walk(statement)) if node.type == "method_invocation"}
    jumps = any(
        node.type in ("return_statement", "throw_statement", "break_statement", "continue_statement")
        for node in syntax.walk(statement)
    )
    used = {syntax.text(node) for node in outside if node.type == "identifier"} - called
    variables = {name for name in syntax.mentioned_names(statement) - called if not name[0].isupper() or name.isupper()}
    return not (jumps or called & (own | set(_ACTIONS.split())) or used & variables)
