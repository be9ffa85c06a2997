"""What functions, classes and modules are made of. A library's go by name, and the project's by source and values."""

from __future__ import annotations

import enum
import importlib.util
import inspect
from collections.abc import Hashable, Iterator
from contextlib import suppress
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from attrs import frozen

from lowlevel.declare.digest import objects
from lowlevel.declare.digest.objects import library_name
from lowlevel.declare.digest.sources import Namespace, OwnCode, SourceFile, namespace_of
from lowlevel.declare.digest.syntax import Uses, uses_of, words_in
from lowlevel.declare.digest.walk import Parts

_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8
# What Python adds to a class, and differently in each version.
_GENERATED = {"_abc_impl", "_is_protocol", "_make", "_replace", "_asdict"}
_GENERATED |= {"__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "__annotations_cache__"}
# Where dataclasses, attrs, pydantic and msgspec keep the defaults and checks of a class's fields.
_FIELDS = {"__dataclass_fields__", "__attrs_attrs__", "__pydantic_fields__", "__fields__", "__struct_defaults__"}
# The cells by which a method or an annotation reaches its class, which is digested by its members.
_OWN_CLASS = ("__class__", "__classdict__")
_CODE = ("co_name", "co_code", "co_consts", "co_names", "co_varnames", "co_freevars", "co_flags", "co_argcount")


class GlobalVariable:
    """A global of the project. It is digested once, however many functions use it."""

    def __init__(self, namespace: Namespace, name: str) -> None:
        self.namespace = namespace
        self.name = name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GlobalVariable) and other.namespace is self.namespace and other.name == self.name

    def __hash__(self) -> int:
        return hash((id(self.namespace), self.name))


@frozen
class Imported:
    """A module that a function imports when it runs, or one name from it. It may not be loaded yet."""

    module: str
    name: str | None


class Definition:
    """Stands for the members of a class, where the class itself would stand for the variable that holds it."""

    def __init__(self, kind: type) -> None:
        self.kind = kind


class Describer:
    """Takes any object apart."""

    def __init__(self, project: OwnCode) -> None:
        self._project = project
        self._kinds: dict[int, tuple[type, Any]] = {}

    def __call__(self, value: object) -> Parts | None:
        """None if it is opaque."""
        kind = type(value)
        try:
            if id(kind) not in self._kinds:
                self._kinds[id(kind)] = (kind, self._describer_for(kind))
            parts: Parts = self._kinds[id(kind)][1](value)
        except Exception:
            return None
        return parts

    def _describer_for(self, kind: type) -> Any:
        for bases, describe in (
            (FunctionType, self._function),
            (MethodType | BuiltinFunctionType, self._method),
            (CodeType, lambda code: Parts("code", [_bytecode(code)])),
            (type, self._class),
            (Definition, lambda definition: self._members(definition.kind)),
            (ModuleType, self._module),
            (enum.Enum, lambda member: Parts("member", [kind, member.value])),
        ):
            if issubclass(kind, bases):
                return describe
        names = [library_name(base.__module__, base.__qualname__) for base in kind.__mro__]
        if type_only := next((name for name in names if name in objects.TYPE_ONLY), None):
            return lambda _: Parts(type_only.rpartition(".")[2])
        if not self._is_library_class(kind):
            return objects.users_object
        return objects.SPECIAL.get(names[0]) or (lambda value: objects.reduced(value, is_library_object=True))

    def _function(self, function: FunctionType) -> Parts:
        code, namespace = function.__code__, function.__globals__
        if self._is_in_library(function, function.__module__, function.__qualname__):
            return Parts(library_name(function.__module__, function.__qualname__))
        held: list[object] = [function.__defaults__, function.__kwdefaults__]
        for name, cell in sorted(zip(code.co_freevars, function.__closure__ or (), strict=True)):
            with suppress(ValueError):  # It is not set yet.
                held += [name, None if name in _OWN_CLASS else cell.cell_contents]
        held += [(name, value) for name, value in vars(function).items() if not _is_dunder(name)]
        if self._project.is_library(namespace):
            line = code.co_firstlineno if code.co_name == "<lambda>" else None
            label = library_name(namespace.get("__name__"), code.co_name)
            return Parts(label, [*held, line, vars(function).get("__wrapped__")])
        source = self._project.source_of(namespace)
        # The code that runs is not always its file's, which may have been edited since the import.
        known = source.syntax.functions.get(code) if source else None
        uses = Uses(*known[1]) if known else uses_of(code)
        needs = {need for path in uses.paths for need in self._follow(namespace, path)}
        needs |= {*_named_in_queries(namespace, uses), *self._imported(namespace, uses)}
        if source and known:
            return Parts(f"{source.digest} {known[0]}", held, {source, *needs})
        return Parts("function", [code, *held], {*needs, *filter(None, [source])})

    def _follow(self, namespace: Namespace, path: tuple[str, ...]) -> Iterator[Hashable]:
        """Of a module of the project, only the attribute that is used counts."""
        name, *rest = path
        value = namespace.get(name)
        if rest and type(value) is ModuleType and not self._project.is_library(vars(value)) and rest[0] in vars(value):
            yield from filter(None, [self._project.source_of(vars(value))])
            yield from self._follow(vars(value), tuple(rest))
        elif not _is_dunder(name):
            yield GlobalVariable(namespace, name)

    def _imported(self, namespace: Namespace, uses: Uses) -> Iterator[Hashable]:
        for relative, name in uses.imports:
            with suppress(ImportError):
                module = importlib.util.resolve_name(relative, namespace.get("__package__"))
                if sources := list(self._project.named([f"{module}.{name}" if name else module])):
                    yield from (*sources, Imported(module, name))

    def _method(self, method: MethodType | BuiltinFunctionType) -> Parts:
        owner, name = method.__self__, method.__name__
        is_plain = owner is None or isinstance(owner, ModuleType)
        # `random.randint` is a method too, of a generator whose state is no part of it.
        module = method.__module__ if is_plain else type(owner).__module__
        if isinstance(method, BuiltinFunctionType) and is_plain:
            return Parts(library_name(module, method.__qualname__))
        if self._is_in_library(method, module, name):
            return Parts(library_name(module, name))
        return Parts("method", [owner, getattr(method, "__func__", name)])

    def _class(self, kind: type) -> Parts:
        if self._is_library_class(kind):
            return Parts(library_name(kind.__module__, kind.__qualname__))
        namespace = namespace_of(kind.__module__)
        if namespace.get(kind.__name__) is kind:
            source = self._project.source_of(namespace)
            return Parts(kind.__name__, [source and source.digest], [GlobalVariable(namespace, kind.__name__)])
        return self._members(kind)

    def _members(self, kind: type) -> Parts:
        if self._is_library_class(kind):
            return self._class(kind)
        namespace = namespace_of(kind.__module__)
        source = None if self._project.is_library(namespace) else self._project.source_of(namespace)
        members = {name: member for name, member in vars(kind).items() if _counts(name, member, source)}
        if issubclass(kind, enum.Enum):
            members = {name: member for name, member in members.items() if name[0] + name[-1] != "__"}
            members |= {name: member.value for name, member in kind.__members__.items()}
            members["__members__"] = list(kind.__members__)
        metaclass = None if type(kind) is enum.EnumMeta else type(kind)  # Python 3.11 renamed that one.
        items = [metaclass, kind.__bases__, dict(sorted(members.items())), source and source.digest]
        return Parts(kind.__qualname__, items, [source] if source else [])

    def _module(self, module: ModuleType) -> Parts:
        namespace = object.__getattribute__(module, "__dict__")
        if self._project.is_library(namespace):
            return Parts(library_name(namespace.get("__name__"), ""))
        source = self._project.source_of(namespace)
        return Parts("module", [source and source.digest], [*variables_of(namespace), *filter(None, [source])])

    def _is_library_class(self, kind: type) -> bool:
        is_built_in = not kind.__flags__ & _HEAP_TYPE or kind.__flags__ & _IMMUTABLE_TYPE
        return bool(is_built_in) or self._is_in_library(kind, kind.__module__, kind.__qualname__)

    def _is_in_library(self, value: object, module: object, name: str) -> bool:
        """Whether a library has it under this name, and did not make it from what a caller passed."""
        namespace = namespace_of(module)
        first, *rest = name.split(".")
        found = namespace.get(first)
        for attribute in rest:
            found = getattr(found, attribute, None)
        return found is value and self._project.is_library(namespace)


def variables_of(namespace: Namespace) -> list[GlobalVariable]:
    """A module's globals, less the packages that its imports have bound, which would lead to the whole project."""
    return [
        GlobalVariable(namespace, name)
        for name, value in list(namespace.items())
        if name.isidentifier() and name[:2] != "__" and not (type(value) is ModuleType and "__path__" in vars(value))
    ]


def _named_in_queries(namespace: Namespace, uses: Uses) -> Iterator[GlobalVariable]:
    """`@limit` names any global. A bare word is more likely a column, unless it names a frame."""
    for word in uses.words.union(*(words_in(namespace.get(path[0])) for path in uses.paths)):
        name = word.lstrip("@")
        if name in namespace and (name != word or objects.is_of_an_engine(type(namespace[name]))):
            yield GlobalVariable(namespace, name)


def _bytecode(code: CodeType) -> list[object]:
    return [getattr(code, name, None) for name in (*_CODE, "co_kwonlyargcount", "co_exceptiontable")]


def _counts(name: str, member: object, source: SourceFile | None) -> bool:
    """Of a class with a source, the special members that a decorator or Python made follow from that source."""
    if name in _GENERATED:
        return False
    if source is None or not _is_dunder(name) or name in _FIELDS:
        return True
    function = getattr(member, "__func__", member) if isinstance(member, staticmethod | classmethod) else member
    code = getattr(inspect.unwrap(function), "__code__", None) if isinstance(function, FunctionType) else None
    return code is not None and code.co_filename == source.file and code.co_name != "__annotate__"


def _is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")
