"""Generates docs/reference.md from the docstrings of the public API: `python -m tests.reference`.

Left out are names with a leading underscore, members whose docstring starts with "Internal", attributes without a
docstring or hidden from the repr, and the constructors of classes that users get from a method.
"""

import re
from functools import cache

import griffe

from tests.support import ROOT

PAGE = ROOT / "docs/reference.md"
PACKAGES = ("lowlevel._public", "lowlevel.loading", "lowlevel.exporting", "lowlevel.testing")
INTRODUCTION = """# API reference

This page is generated from the docstrings by `python -m tests.reference`. Import each name from `lowlevel`, except
those of the sections that are named after a package. `pa` is pyarrow, `pl` is Polars, `pd` is pandas,
and `DataFrame` is Spark's. [Porting](porting.md) describes `lowlevel.port`.
"""
# Each name goes to the first section that has a prefix of its module.
SECTIONS = {
    "Declaring transforms": ("lowlevel.declare",),
    "Inside a transform": ("lowlevel.job", "lowlevel.store.handles", "lowlevel.engines", "lowlevel.contract.formats"),
    "Types, ranges and modes": ("lowlevel.contract.enums",),
    "Building": ("lowlevel.runtime", "lowlevel.contract.inputs", "lowlevel.contract.outcomes"),
    "The store": ("lowlevel.store", "lowlevel.contract.baselines"),
    "`lowlevel.loading`": ("lowlevel.loading",),
    "`lowlevel.exporting`": ("lowlevel.exporting",),
    "`lowlevel.testing`": ("lowlevel.testing",),
    "Errors": ("lowlevel.contract.errors",),
}


@cache
def exported():
    """The public classes, functions and constants."""
    root = griffe.load("lowlevel", search_paths=[ROOT], docstring_parser="google", allow_inspection=False)
    packages = [root[name.partition(".")[2]] for name in PACKAGES]
    return [package[str(name)].final_target for package in packages for name in package.exports]


def members(kind):
    """A class's public methods, properties and attributes, inherited ones first."""
    inherited = {} if is_error(kind) or exported_base(kind) else kind.inherited_members
    found = [*(alias.final_target for alias in inherited.values()), *kind.members.values()]
    return [member for member in found if not member.name.startswith("_") and not is_internal(member)]


def is_internal(member):
    if member.is_attribute and "property" not in member.labels:
        is_hidden = "repr=False" in str(member.value)
        is_plumbing = member.docstring is None and member.annotation is None and not is_enum(member.parent)
        return is_hidden or is_plumbing
    return bool(member.docstring) and member.docstring.value.startswith("Internal")


def is_enum(kind):
    return any("Enum" in str(base) for base in kind.bases)


def is_error(kind):
    return kind.name.endswith("Error")


def exported_base(kind):
    return next((base for base in kind.resolved_bases if base.path in {each.path for each in exported()}), None)


def arguments(function):
    return [parameter for parameter in function.parameters if parameter.name not in ("self", "cls")]


def described_arguments(item):
    sections = item.docstring.parsed if item.docstring else ()
    return {each.name.lstrip("*") for section in sections if section.kind == "parameters" for each in section.value}


def render():
    """The whole page."""
    by_section = {title: [] for title in SECTIONS}
    for item in sorted(exported(), key=lambda item: (item.module.path, item.lineno)):
        by_section[next(title for title, starts in SECTIONS.items() if item.path.startswith(starts))].append(item)
    blocks = [INTRODUCTION.rstrip()]
    for title, items in by_section.items():
        blocks.append(f"## {title}")
        blocks += [_error_table(items)] if title == "Errors" else [block for item in items for block in _entry(item)]
    return "\n\n".join(blocks) + "\n"


def _entry(item):
    yield f"### {item.name}"
    if item.is_function:
        yield f"`{_signature(item)}`"
    elif item.is_class and described_arguments(item):
        yield f"`{_signature(item['__init__'], item.name)}`"
    yield from _text(item)
    if not item.is_class:
        return
    if base := exported_base(item):
        yield f"It extends `{base.name}`."
    if attributes := [member for member in members(item) if member.is_attribute]:
        yield _table(["Member" if is_enum(item) else "Attribute", "Meaning"], map(_attribute, attributes))
    for method in (member for member in members(item) if member.is_function):
        yield f"**`{_signature(method, f'{item.name}.{method.name}')}`**"
        yield from _text(method)


def _attribute(member):
    return [
        f"`{member.name}: {member.annotation}`" if member.annotation else f"`{member.name}`",
        member.docstring.value,
    ]


def _signature(function, name=None):
    parts, has_star = [], False
    for each in arguments(function):
        is_variadic = each.kind is griffe.ParameterKind.var_positional
        if each.kind is griffe.ParameterKind.keyword_only and not has_star:
            parts.append("*")
        has_star |= is_variadic or each.kind is griffe.ParameterKind.keyword_only
        default = "" if each.default is None or is_variadic else f" = {each.default}"
        parts.append(f"{'*' if is_variadic else ''}{each.name}: {each.annotation}{default}")
    returns = str(function.returns)
    if any(decorator.callable_path.endswith("contextmanager") for decorator in function.decorators):
        returns = returns.replace("Iterator", "ContextManager", 1)
    return f"{name or function.name}({', '.join(parts)})" + ("" if returns == "None" else f" -> {returns}")


def _text(item):
    for section in item.docstring.parsed:
        if section.kind == "text":
            yield section.value
        elif section.kind == "parameters":
            yield "\n".join(f"- `{each.name}`: {_line(each.description)}" for each in section.value)
        elif section.kind == "raises":
            yield "\n".join(f"- Raises `{each.annotation}`: {_line(each.description)}" for each in section.value)
        else:
            yield f"Returns: {_line(' '.join(each.description for each in section.value))}"


def _error_table(errors):
    rows = ([f"`{each.name}`", ", ".join(f"`{base}`" for base in each.bases), each.docstring.value] for each in errors)
    return _table(["Error", "Extends", "Meaning"], rows)


def _table(headers, rows):
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join("| " + " | ".join(_line(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def _line(text):
    return re.sub(r"\s+", " ", text)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
