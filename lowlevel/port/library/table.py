"""Applies the tables of library members, in which a row is a Java signature and the Python that means the same.

    [List Set]                                    the types whose members follow; OWNER is the type's name
    contains(E) boolean = a in this               `a`, `b`, `c`... are the arguments, and `*rest` the varargs
    ::of(T...) List<T> = [*rest]                  a static method, or `::new` for a constructor
    ::A|B Kind = Kind.NAME                        constants; NAME is the name, and LOWER that in small letters
    add(E) boolean = java.add(this, a) || this.append(a)   after the bars, the form for a result that is not used

E, or K and V, are the receiver's type arguments, and other capitals are inferred. A `?` after a result says that it may
be null, a `~` that its order is open, and a `!` that it comes from data. After `##` stands the name of a note in
`notes.py`. The first row that fits wins. These parameter types are not Java's:

    any       anything, as it is               number    any number, as it is
    text      anything, as Java spells it      regex     a pattern, which is checked if it is a constant
    items<E>  an array or a collection         literal   a column, or a value that Spark makes a literal of
    charset   a Charset, or a known name       algorithm the name of a known digest
    index     a position, never negative       count     a number of items, never negative
    chars     a char or a text, never null     some<E>   an E that is never null
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from attrs import evolve, frozen

from lowlevel.port.analysis.traits import OF_ONE_COLLECTION, Trait, Traits, union
from lowlevel.port.findings import Untranslatable
from lowlevel.port.library import tables
from lowlevel.port.library.notes import give_note
from lowlevel.port.library.pyspark_api import literal
from lowlevel.port.python.code import code, is_plain, spread
from lowlevel.port.semantics import numbers, patterns
from lowlevel.port.source.types import (
    INFERRED,
    INT,
    LAMBDA,
    NULL,
    OBJECT,
    STRING,
    VOID,
    Type,
    functional,
    split_list,
    substitute,
)
from lowlevel.port.translate.arithmetic import as_number
from lowlevel.port.translate.context import Context
from lowlevel.port.translate.conversions import as_index, coerce
from lowlevel.port.translate.iteration import is_iterable, iterable
from lowlevel.port.translate.operators import common_type
from lowlevel.port.translate.texts import text_of
from lowlevel.port.translate.values import Call, Value, fill

_ROW = re.compile(r"(::)?([\w$|]+)(?:\((.*?)\))? (\S+?)([?~!]*) = (.*?)(?: \|\| (.*?))?(?: ## (\w+))?")
_MARKS = {"?": Trait.NULL, "~": Trait.UNORDERED, "!": Trait.CELL}
_STANDING_FOR = {"regex": STRING, "algorithm": STRING, "index": INT, "count": INT}
_CHARSETS = {"UTF-8": "utf-8", "UTF8": "utf-8", "ISO-8859-1": "latin-1", "US-ASCII": "ascii", "WINDOWS-1252": "cp1252"}
_DIGESTS = {"MD5": "md5", "SHA-1": "sha1", "SHA-256": "sha256", "SHA-512": "sha512"}
_FILLING = ("add", "put", "set", "merge", "compute", "push", "offer", "replace")


@frozen
class Row:
    parameters: tuple[Type, ...] | None
    is_varargs: bool
    result: Type
    traits: Trait
    template: str
    statement: str | None
    note: str | None


def _read(source: str) -> Iterator[tuple[str, Row]]:
    owners: list[str] = []
    for line in filter(None, source.splitlines()):
        if line.startswith("["):
            owners = line[1:-1].split()
            continue
        found = _ROW.fullmatch(line)
        assert found, line
        static, names, spelled, result, marks, template, statement, note = found.groups()
        parameters = None if spelled is None else tuple(map(Type.parse, split_list(spelled.removesuffix("..."))))
        traits = union(Traits(_MARKS[mark]) for mark in marks).known
        for owner in owners:
            own = template.replace("OWNER", owner)
            row = Row(parameters, (spelled or "").endswith("..."), Type.parse(result), traits, own, statement, note)
            yield from ((f"{owner}{static or '.'}{name}", row) for name in names.split("|"))


ROWS: dict[str, list[Row]] = {}
for _key, _row in _read(tables.ALL):
    ROWS.setdefault(_key, []).append(_row)


def constant(owner: Type, name: str) -> Value | None:
    row = next((row for row in ROWS.get(f"{owner.name}::{name}", []) if row.parameters is None), None)
    if row is None:
        return None
    result = code(row.template.replace("NAME", name).replace("LOWER", name.lower()))
    known = (
        result.value if isinstance(result, ast.Constant) else getattr(numbers, row.template.removeprefix("java."), None)
    )
    return Value(result, row.result, constant=known)


def apply(ctx: Context, key: str, call: Call) -> Value | None:
    for row in ROWS.get(key, []):
        kinds = _parameter_types(row, call.arguments)
        if kinds is not None and (bound := _bind(ctx, row, kinds, call)) is not None:
            return _fill(ctx, row, kinds, bound, call)
    return None


def _parameter_types(row: Row, arguments: list[Value]) -> list[Type] | None:
    if row.parameters is None:
        return None
    kinds, extra = list(row.parameters), len(arguments) - len(row.parameters)
    if not row.is_varargs or extra < -1:
        return kinds if extra == 0 else None
    if extra == 0 and arguments[-1].type.name == "[]" and not arguments[-1].type.element.is_primitive:
        return [*kinds[:-1], Type("spread", (kinds[-1],))]
    return kinds[:-1] + kinds[-1:] * (extra + 1)


def _is_variable(kind: Type) -> bool:
    return len(kind.name) == 1


def _bind(ctx: Context, row: Row, kinds: list[Type], call: Call) -> dict[str, Type] | None:
    """The type variables, if the arguments fit the row."""
    lineage = ctx.program.lineage(call.receiver.type)
    receiver = next((each for each in lineage if each.arguments), lineage[0])
    bound = {} if call.receiver.is_class else {"E": receiver.element, "K": receiver.element, "V": receiver.argument(1)}
    seen: dict[str, list[Type]] = {}
    if not all(_fits(ctx, kind, value.type, bound, seen) for kind, value in zip(kinds, call.arguments, strict=True)):
        return None
    expected = call.expected if call.expected not in (None, VOID) else INFERRED
    wishes = zip(row.result.arguments, (expected or INFERRED).arguments, strict=False)
    for variable, wish in [(row.result, expected)] if _is_variable(row.result) and not seen else wishes:
        if not wish or wish == INFERRED or not _is_variable(variable) or variable.name in bound:
            continue
        if all(ctx.program.distance(each, wish.boxed) is not None for each in seen.get(variable.name, [])):
            bound[variable.name] = wish.boxed
    return {name: common_type(ctx, types).boxed for name, types in seen.items()} | bound


def _fits(ctx: Context, kind: Type, given: Type, bound: dict[str, Type], seen: dict[str, list[Type]]) -> bool:
    if kind.name in ("any", "text", "literal") or given == INFERRED:
        return given not in (LAMBDA, VOID)
    if kind.name == "some":
        return _fits(ctx, kind.element, given, bound, seen)
    if kind.name == "chars":
        return given.primitive == "char" or ctx.is_a(given, "CharSequence")
    if kind.name == "number":
        return given.is_number
    if _is_variable(kind) and kind.name not in bound:
        seen.setdefault(kind.name, []).append(given)
        return True
    if kind.name in ("items", "spread"):
        is_collection = is_iterable(ctx, Value(ast.Constant(None), given))
        return is_collection and (not given.arguments or _fits(ctx, kind.element, given.element, bound, seen))
    if kind.name == "charset":
        return given.name in ("Charset", "String")
    wanted = _STANDING_FOR.get(kind.name) or bound.get(kind.name, kind)
    if wanted.name == given.name == "[]" and _is_variable(wanted.element):
        return _fits(ctx, wanted.element, given.element, bound, seen)
    if functional(wanted) and given != LAMBDA:
        return any(map(functional, ctx.program.lineage(given)))
    if wanted != INFERRED and ctx.program.distance(given, wanted) is None:
        return False
    pairs = zip(kind.arguments, given.arguments, strict=False)
    return all(given == NULL or inner == OBJECT or _fits(ctx, each, inner, bound, seen) for each, inner in pairs)


def _fill(ctx: Context, row: Row, kinds: list[Type], bound: dict[str, Type], call: Call) -> Value:
    values = [_argument(ctx, kind, value, bound, call) for kind, value in zip(kinds, call.arguments, strict=True)]
    kinds = [kind.element if kind.name == "some" else kind for kind in kinds]
    if row.note:
        give_note(ctx, row.note, call)
    fixed = len(row.parameters or ()) - row.is_varargs
    operands = {name: value.code for name, value in zip("abcdef", values[:fixed], strict=False)}
    operands["this"] = call.receiver.code
    template = row.statement if row.statement and call.expected == VOID else row.template
    if "items" in re.findall(r"(?<!\.)\b\w+", template):
        operands["items"] = iterable(ctx, call.receiver, call.node)
    names = [each.id for each in ast.walk(code(template)) if isinstance(each, ast.Name)]
    if any(names.count(name) > 1 and not is_plain(operand) for name, operand in operands.items()):
        raise Untranslatable(f"an operand of {call.name} would be evaluated twice; give it a variable")
    rest = spread(values[-1].code) if kinds and kinds[-1].name == "spread" else [value.code for value in values[fixed:]]
    result = substitute(row.result, dict.fromkeys("EKVTR", INFERRED) | bound)
    return Value(code(template, rest=rest, **operands), result, row.traits | _traits(ctx, row, kinds, values, call))


def _argument(ctx: Context, kind: Type, value: Value, bound: dict[str, Type], call: Call) -> Value:
    match kind.name:
        case "any" | "spread":
            return value
        case "number":
            return as_number(value.required())
        case "some":
            return _argument(ctx, kind.element, value.required(), bound, call)
        case "chars":
            return Value(text_of(ctx, value.required(), call.node), STRING)
        case "index":
            return evolve(value, code=as_index(coerce(ctx, value, INT)))
        case "count":
            count = coerce(ctx, value, INT)
            return count if count.span[0] >= 0 else evolve(count, code=code("java.size(a, ValueError)", a=count.code))
        case "text":
            is_printed = call.receiver.type.name.startswith("System.") and call.node.type == "method_invocation"
            return Value(text_of(ctx, value, call.node.children[-1] if is_printed else call.node), STRING)
        case "literal":
            return evolve(value, code=literal(ctx, value, call.node))
        case "items":
            return evolve(value, code=iterable(ctx, value, call.node))
        case "charset":
            return value if value.type != STRING else _named(value, _CHARSETS, "Charset")
        case "algorithm":
            return _named(value, _DIGESTS, "String")
        case "regex":
            return _checked_regex(ctx, value, call)
    if _is_variable(kind) and value.type != LAMBDA and bound.get(kind.name, INFERRED) == INFERRED:
        return value
    # A function that is passed as an item, as to `add`, is kept for later.
    at = evolve(ctx, calls_at_once=functional(kind) is not None)
    converted = coerce(at, value, substitute(kind, dict.fromkeys("EKVTR", INFERRED) | bound))
    made = value.type if functional(value.type) else converted.type
    for variable, found in zip(kind.arguments, made.arguments, strict=False):
        if _is_variable(variable) and bound.get(variable.name, INFERRED) == INFERRED:
            bound[variable.name] = found
    return converted


def _named(value: Value, known: dict[str, str], kind: str) -> Value:
    name = known.get(str(value.constant).upper())
    if name is None:
        raise Untranslatable(f"only the names {', '.join(known)} are translated here")
    return Value(ast.Constant(name), Type(kind))


def _checked_regex(ctx: Context, value: Value, call: Call) -> Value:
    if value.constant is None:
        ctx.note(call.node, "this regex is made at run time, and raises then if it uses syntax that Python lacks")
        return value
    try:
        patterns.pattern(value.constant)
    except NotImplementedError as error:
        raise Untranslatable(str(error).replace("The", "the", 1)) from error
    return value


def _traits(ctx: Context, row: Row, kinds: list[Type], values: list[Value], call: Call) -> Traits:
    """What the result inherits from the items that went in, which the receiver may keep too."""
    pairs = [(kind, value) for kind, value in zip(kinds, values, strict=True) if kind.arguments or _is_variable(kind)]
    own = ~(Trait.NULL | OF_ONE_COLLECTION)
    added = union(value.container_traits if _is_variable(kind) else value.traits & own for kind, value in pairs)
    if call.name == "arraycopy":
        fill(ctx.facts, values[2], values[0].traits & own)
    elif call.name == "fill" and call.receiver.is_class:
        fill(ctx.facts, values[0], added)
    elif call.name.startswith(_FILLING) and call.receiver.type.arguments:
        fill(ctx.facts, call.receiver, added)
    added |= Trait.HOLDS_NULL if call.receiver.type.name == "Row" else Trait.NONE
    held = evolve(call.receiver, traits=call.receiver.traits & own | added)
    if _is_variable(row.result):
        return held.element_traits
    if row.result.name.startswith("Tree"):
        return held.traits & ~Trait.UNORDERED
    if ctx.is_a(row.result, "Temporal", "java.util.Date"):
        return union(each.traits for each in (call.receiver, *values)) & Trait.CELL
    return held.traits if row.result.arguments else Traits()
