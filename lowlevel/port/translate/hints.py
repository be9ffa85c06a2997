"""Java types as Python annotations and classes."""

from __future__ import annotations

import ast

from lowlevel.port.analysis.traits import Trait, Traits
from lowlevel.port.findings import Untranslatable
from lowlevel.port.python.code import atom, code, dotted
from lowlevel.port.source.model import JavaClass
from lowlevel.port.source.types import LIBRARY_PARENTS, Type
from lowlevel.port.translate.context import Context

_SAME = """Column Row SparkSession WindowSpec FoundryInput FoundryOutput FoundryFiles TransformContext Pipeline
PipelineDefiner ReadRange WriteMode IncrementalOptions PortableFile ReadOnlyLogicalFileSystem WriteOnlyLogicalFileSystem
DatasetFormatSettings StorageLevel AnalysisException"""
_EXCEPTIONS = {
    "Exception": "Throwable Exception",
    "RuntimeError": "RuntimeException IllegalStateException UnsupportedOperationException UncheckedIOException",
    "ValueError": "IllegalArgumentException",
    "TypeError": "NullPointerException",
    "java.DateTimeError": "DateTimeException",
    "java.DateTimeParseError": "DateTimeParseException",
    "java.ParseError": "ParseException",
    "java.NumberFormatError": "NumberFormatException",
    "OSError": "IOException",
    "ArithmeticError": "ArithmeticException",
    "IndexError": "IndexOutOfBoundsException ArrayIndexOutOfBoundsException StringIndexOutOfBoundsException",
    "LookupError": "NoSuchElementException",
    "AssertionError": "AssertionError",
}
_RENAMED = {
    **_EXCEPTIONS,
    "None": "void Void",
    "bool": "boolean",
    "int": "byte short int long",
    "float": "float double Number",
    "str": "char String Path Pattern Charset",
    "Decimal": "BigDecimal",
    "datetime.date": "LocalDate Date YearMonth java.util.Date",
    "datetime.datetime": "Timestamp LocalDateTime ZonedDateTime Instant",
    "datetime.time": "LocalTime",
    "datetime.timedelta": "Duration",
    "datetime.tzinfo": "ZoneId TimeZone",
    "java.DateTimeFormatter": "DateTimeFormatter",
    "java.SimpleDateFormat": "DateFormat",
    "java.Calendar": "Calendar",
    "BinaryIO": "InputStream OutputStream",
    "TextIO": "Reader Writer",
    "DataFrame": "Dataset",
    "GroupedData": "RelationalGroupedDataset",
    "ModificationType": "DataFrameModificationType FilesModificationType",
    "java.Udf": "UserDefinedFunction",
    "logging.Logger": "Logger",
    "T.StructField": "StructField",
    "java.StringBuilder": "StringBuilder",
    "java.Matcher": "Matcher",
    "java.ZipInputStream": "ZipInputStream",
    "list[0]": "[] List Seq Queue",
    "set[0]": "Set",
    "dict[0, 1]": "Map",
    "tuple[0, 1]": "Entry Tuple2",
    "Collection[0]": "Collection",
    "Iterable[0]": "Iterable Stream",
    "Iterator[0]": "Iterator",
    "0 | None": "Optional",
}
_PYTHON = {name: name for name in _SAME.split()} | {
    name: python for python, names in _RENAMED.items() for name in names.split()
}


def hint(ctx: Context, type_: Type, traits: Traits | Trait = Trait.NONE) -> ast.expr:
    plain = _hint(ctx, type_)
    is_optional = Trait.NULL in traits and not type_.is_primitive and plain != "Any" and not plain.endswith("None")
    return code(f"{plain} | None" if is_optional else plain)


def _hint(ctx: Context, type_: Type) -> str:
    signature = ctx.program.functional(type_)
    if signature and not any(map(ctx.program.class_of, (*signature.parameters, signature.result))):
        parameters = ", ".join(_hint(ctx, each) for each in signature.parameters)
        return f"Callable[[{parameters}], {_hint(ctx, signature.result)}]"
    if signature:
        return "Callable[..., Any]"
    if cls := ctx.program.class_of(type_):
        return dotted(own_class(ctx, cls, on_import=False)) if cls.has_instances else "Any"
    if ctx.is_a(type_, "DataType"):
        return f"T.{type_.name}"
    if type_.name == "[]" and type_.element.name == "byte":
        return "bytes"
    if type_.name == "Dataset" and type_.element.name == "PortableFile":
        return "Any"
    if type_.primitive not in _PYTHON:
        parents = LIBRARY_PARENTS.get(type_.name)
        return _hint(ctx, Type(parents[0], type_.arguments)) if parents else "Any"
    template = _PYTHON[type_.primitive]
    return "".join(_hint(ctx, type_.argument(int(char))) if char.isdigit() else char for char in template)


def own_class(ctx: Context, cls: JavaClass, *, on_import: bool) -> ast.expr:
    return ctx.unit.references.to(cls.module, cls.python_name, qualified=False, on_import=on_import)


def runtime_class(ctx: Context, type_: Type) -> ast.expr:
    """The Python class whose instances stand for this type's, and for no other type's."""
    cls = ctx.program.class_of(type_)
    if cls is not None and cls.has_instances:
        return own_class(ctx, cls, on_import=ctx.frame.runs_on_import)
    if ctx.is_a(type_, "DataType", "Throwable") or type_.name in ("String", "Boolean", "BigDecimal", "Row", "Column"):
        return atom(_hint(ctx, type_))
    raise Untranslatable(f"Python has no class that matches {type_} alone")
