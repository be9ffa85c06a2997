"""The assertions of JUnit and AssertJ, as `assert` statements."""

from __future__ import annotations

import ast

from attrs import evolve
from tree_sitter import Node

from lowlevel.port.findings import Untranslatable
from lowlevel.port.library.members import Members
from lowlevel.port.python.code import atom, call, code, is_plain, negate, spread
from lowlevel.port.python.tree import assign
from lowlevel.port.source.changes import method_called_on
from lowlevel.port.source.types import STRING, VOID, Type
from lowlevel.port.translate.blocks import body_of
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.exceptions import caught_as
from lowlevel.port.translate.lambdas import shape_of
from lowlevel.port.translate.values import NOTHING, Call, Value

MEMBERS = Members()
# A test of `a`, the value under test, and `b`, the expected one. `rest` is all the expected values.
_JUNIT = {"assertTrue": "a", "assertFalse": "not a", "assertNull": "a is None", "assertNotNull": "a is not None"}
_JUNIT_PAIRS = {
    **dict.fromkeys(("assertEquals", "assertArrayEquals"), "a == b"),
    "assertIterableEquals": "list(a) == list(b)",
    "assertNotEquals": "a != b",
    "assertSame": "a is b",
    "assertNotSame": "a is not b",
}
_ASSERTJ = {
    "isTrue/0": "a is True",
    "isFalse/0": "a is False",
    "isNull/0": "a is None",
    "isNotNull/0": "a is not None",
    "isPresent/0": "a is not None",
    "isEmpty/0": "len(a) == 0",
    "isNotEmpty/0": "len(a) > 0",
    "isZero/0": "a == 0",
    "isPositive/0": "a > 0",
    "isNegative/0": "a < 0",
    "isEqualTo/1": "a == b",
    "isNotEqualTo/1": "a != b",
    "isGreaterThan/1": "a > b",
    "isLessThan/1": "a < b",
    "isGreaterThanOrEqualTo/1": "a >= b",
    "isLessThanOrEqualTo/1": "a <= b",
    "isBetween/2": "b <= a <= c",
    "isEqualByComparingTo/1": "a == Decimal(b)",
    "isCloseTo/2": "a == pytest.approx(b, abs=c)",
    "isEqualTo/2": "a == pytest.approx(b, abs=c)",
    "hasSize/1": "len(a) == b",
    "hasSameSizeAs/1": "len(a) == len(b)",
    "hasValue/1": "a == b",
    "startsWith/1": "a.startswith(b)",
    "endsWith/1": "a.endswith(b)",
    "matches/1": "java.matches(a, b)",
    "contains/1": "b in a",
    "doesNotContain/1": "b not in a",
    "containsKey/1": "b in a",
    "doesNotContainKey/1": "b not in a",
    "containsEntry/2": "a[b] == c",
    "contains": "all(item in a for item in [*rest])",
    "doesNotContain": "not any(item in a for item in [*rest])",
    "containsExactly": "list(a) == [*rest]",
    "containsExactlyInAnyOrder": "java.same_items(a, [*rest])",
    "containsOnly": "set(a) == {*rest}",
    "isIn": "a in [*rest]",
    "containsExactlyElementsOf/1": "list(a) == list(b)",
    "containsExactlyInAnyOrderElementsOf/1": "java.same_items(a, b)",
    "containsAll/1": "all(item in a for item in b)",
    "hasMessage/1": "str(a) == b",
    "hasMessageContaining/1": "b in str(a)",
}
_FOR_OPTIONALS = {"isEmpty/0": "a is None", "isNotPresent/0": "a is None", "contains/1": "a == b"}
_SUBJECT = "Assertion"


def _check(ctx: Context, test: ast.expr, *message: Value) -> None:
    ctx.prelude.append(ast.Assert(test, next((each.code for each in message if each.type == STRING), None)))


@MEMBERS.handle(*(f"{owner}::{name}" for owner in ("Assert", "Assertions") for name in _JUNIT), takes=(1, 2))
@MEMBERS.handle(*(f"{owner}::{name}" for owner in ("Assert", "Assertions") for name in _JUNIT_PAIRS), takes=(2, 4))
def _junit(ctx: Context, found: Call) -> Value:
    given, count = list(found.arguments), 2 if found.name in _JUNIT_PAIRS else 1
    # JUnit 4 has the message first, and JUnit 5 last.
    end = 0 if found.receiver.type.name == "Assert" else -1
    message = [given.pop(end)] if len(given) > count and not given[end].type.is_number else []
    template = _JUNIT.get(found.name) or _JUNIT_PAIRS[found.name]
    if len(given) > count:
        template = template.replace("b", "pytest.approx(b, abs=c)")
    test = code(template, a=given[count - 1].code, b=given[0].code, c=given[-1].code)
    _check(ctx, negate(given[0].code) if found.name == "assertFalse" else test, *message)
    return NOTHING


@MEMBERS.handle("Assert::fail", "Assertions::fail", takes=(0, 1))
def _fail(ctx: Context, found: Call) -> Value:
    return Value(call("pytest.fail", *(each.code for each in found.arguments)), VOID)


@MEMBERS.handle("Assert::assertThrows", "Assertions::assertThrows", takes=2)
@MEMBERS.handle("Assertions::assertThatThrownBy", takes=1)
def _throws(ctx: Context, found: Call) -> Value:
    *expected, action = found.arguments
    if not isinstance(action.pending, Node) or action.pending.type != "lambda_expression":
        raise Untranslatable("only a lambda is translated as the code that must throw")
    kind = expected[0].type.element if expected else Type("Exception")
    inner = evolve(ctx.block(), returns=None, loops=(), prelude=[])
    is_used = found.expected != VOID
    name = atom(ctx.fresh_name("raised")) if is_used else None
    body = body_of(inner, shape_of(ctx, action.pending).body)
    ctx.prelude.append(ast.With([ast.withitem(call("pytest.raises", caught_as(ctx, kind)), name)], body, lineno=0))
    if name is None:
        return NOTHING
    return Value(ast.Attribute(name, "value"), kind if expected else Type(_SUBJECT, (kind,)))


@MEMBERS.handle("Assertions::assertThat", takes=1)
def _subject(ctx: Context, found: Call) -> Value:
    value, outer = found.arguments[0], found.node.parent
    subject = value.code
    is_checked_once = outer is not None and method_called_on(outer) is None
    if not (is_checked_once or is_plain(subject)):
        subject = atom(ctx.fresh_name("actual"))
        ctx.prelude.append(assign(subject, value.code))
    return Value(subject, Type(_SUBJECT, (value.type,)))


@MEMBERS.handle("Assertions::within", "Assertions::offset", "Offset::offset", takes=1)
def _offset(ctx: Context, found: Call) -> Value:
    return found.arguments[0]


@MEMBERS.handle(*{f"{_SUBJECT}.{key.partition('/')[0]}" for key in _ASSERTJ | _FOR_OPTIONALS})
@MEMBERS.handle(f"{_SUBJECT}.as", f"{_SUBJECT}.describedAs", f"{_SUBJECT}.withFailMessage")
@MEMBERS.handle(f"{_SUBJECT}.isInstanceOf", takes=1)
def _assertj(ctx: Context, found: Call) -> Value | None:
    subject, given = found.receiver, found.arguments
    is_array = len(given) == 1 and given[0].type.name == "[]"
    templates = _ASSERTJ | (_FOR_OPTIONALS if ctx.is_a(subject.type.element, "Optional") else {})
    template = templates.get(f"{found.name}/{len(given)}") if not is_array or found.name not in templates else None
    if found.name == "isInstanceOf":
        _check(ctx, call("isinstance", subject.code, caught_as(ctx, given[0].type.element)))
    elif template := template or templates.get(found.name):
        operands = dict(zip("bc", (each.code for each in given), strict=False))
        _check(
            ctx,
            code(
                template,
                a=subject.code,
                rest=spread(given[0].code) if is_array else [each.code for each in given],
                **operands,
            ),
        )
    elif found.name not in ("as", "describedAs", "withFailMessage"):
        return None
    return NOTHING if found.expected == VOID else subject
