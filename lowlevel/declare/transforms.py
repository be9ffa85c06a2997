"""A transform whose parameters are all bound to datasets, and how a declared function becomes one."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Annotated, Any, get_args, get_origin

from attrs import field, frozen

from lowlevel import engines
from lowlevel.contract.changes import OptionSet
from lowlevel.contract.errors import TransformKeyError, TransformTypeError
from lowlevel.contract.names import did_you_mean
from lowlevel.declare.decorators import (
    Computed,
    Declaration,
    Guards,
    check_snapshot_inputs,
    declaration_of,
    is_declared,
)
from lowlevel.declare.digest.code import Code, Digests
from lowlevel.declare.markers import Input, Output
from lowlevel.job.context import TransformContext
from lowlevel.job.inputs import FoundryInput
from lowlevel.job.outputs import FoundryOutput

RETURNED = "return"
"""Stands for the parameter of a high-level transform's output."""

_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


@frozen
class Transform:
    """A `@compute` function together with the datasets that it reads and writes."""

    name: str
    """Its name in messages and as a build target."""
    function: Callable[..., Any] = field(repr=False)
    inputs: Mapping[str, Input]
    """Its inputs, by parameter name."""
    outputs: Mapping[str, Output]
    """Its outputs, by parameter name. That of a high-level transform is under `"return"`."""
    frames: Mapping[str, tuple[str, str]] = field(repr=False)
    """For a high-level transform, the library and class of frame that each input arrives as."""
    contexts: tuple[str, ...] = field(repr=False)
    guards: Guards = field(repr=False)
    options: OptionSet = field(repr=False)
    max_duration: timedelta | None = field(repr=False)
    profiles: tuple[str, ...] = field(repr=False)

    @property
    def code(self) -> Code:
        """Internal: its code as it is now."""
        return self.code_in(Digests())

    def code_in(self, digests: Digests) -> Code:
        """Internal: its code as it was when these digests were taken."""
        return digests.code(self.function, tuple(self.output_paths), self.declaration)

    @property
    def declaration(self) -> str:
        """Internal: what it reads and writes, and under which rules."""
        guards = self.guards
        rules = [guards.semantic_version, sorted(guards.snapshot_inputs), guards.require_incremental]
        rules += [guards.strict_append, sorted(option.name for option in self.options)]
        inputs = [(name, marker.path, marker.transaction_limit) for name, marker in self.inputs.items()]
        return ascii([inputs, list(self.outputs), self.output_paths, self.frames, rules])

    @property
    def is_high_level(self) -> bool:
        """Whether it takes frames and returns one."""
        return RETURNED in self.outputs

    @property
    def input_paths(self) -> list[str]:
        """The datasets that it reads."""
        return [marker.path for marker in self.inputs.values()]

    @property
    def output_paths(self) -> list[str]:
        """The datasets that it writes."""
        return [marker.path for marker in self.outputs.values()]


def compute_methods(kind: type) -> list[str]:
    """The sorted names of a class's decorated methods, inherited ones included."""
    members = {name: member for base in reversed(kind.__mro__[:-1]) for name, member in vars(base).items()}
    return sorted(name for name, member in members.items() if is_declared(member))


def has_markers(function: object) -> bool:
    """Whether a function names datasets itself, however badly, and does not wait for a builder to."""
    computed = declaration_of(function).computed
    if computed is None:
        return True
    parameters = computed.signature.parameters.values()
    annotations = [computed.signature.return_annotation, *(each.annotation for each in parameters)]
    parts = [*annotations, *(part for each in annotations for part in get_args(each)), *(p.default for p in parameters)]
    return any(isinstance(part, Exception | Input | Output) or part is Input or part is Output for part in parts)


def bind(
    function: Callable[..., Any],
    aliases: Mapping[str, Input | Output] | None = None,
    declaration: Declaration | None = None,
) -> Transform:
    """Check a function or a bound method. A builder passes `aliases`, which win over markers."""
    declaration = declaration or declaration_of(function)
    name = _name_of(function)
    if declaration.computed is None:
        raise TransformTypeError(f"{name} is not a transform: it lacks @compute.")
    binding = _Binding(name, aliases or {})
    binding.read(_call_signature(function, declaration.computed))
    guards = declaration.computed.guards
    binding.check(guards, declaration.options)
    return Transform(
        name,
        function,
        binding.inputs,
        binding.outputs,
        binding.frames,
        tuple(binding.contexts),
        guards,
        declaration.options,
        declaration.max_duration,
        declaration.profiles,
    )


class _Binding:
    def __init__(self, transform: str, aliases: Mapping[str, Input | Output]) -> None:
        self.inputs: dict[str, Input] = {}
        self.outputs: dict[str, Output] = {}
        self.frames: dict[str, tuple[str, str]] = {}
        self.contexts: list[str] = []
        self._transform = transform
        self._aliases = aliases

    def read(self, signature: inspect.Signature) -> None:
        if unknown := self._aliases.keys() - {RETURNED, *signature.parameters}:
            name = min(unknown)
            raise TransformKeyError(
                f"{self._transform} has no parameter {name!r}.{did_you_mean(name, signature.parameters)}"
            )
        for parameter in signature.parameters.values():
            self._read_parameter(parameter)
        _, marker = self._resolve(RETURNED, signature.return_annotation)
        if isinstance(marker, Input) or (marker and self.outputs):
            raise self._error("has a marker on its return type, which only the Output of a high-level transform has")
        if marker:
            self.outputs[RETURNED] = marker

    def check(self, guards: Guards, options: OptionSet) -> None:
        check_snapshot_inputs(self._transform, guards, self.inputs)
        if not self.outputs:
            raise self._error("has no output. Add a parameter such as out: Annotated[FoundryOutput, Output(path)]")
        limited = {name for name, marker in self.inputs.items() if marker.transaction_limit}
        if both := limited & guards.snapshot_inputs:
            raise self._error(f"has a transaction_limit on {min(both)!r}, a snapshot input, which is always read whole")
        if RETURNED not in self.outputs:
            if self.frames:
                name = next(iter(self.frames))
                raise self._error(f"has FoundryOutput parameters, so {name!r} must be a FoundryInput and not a frame")
            return
        if handles := self.inputs.keys() - self.frames.keys():
            raise self._error(f"returns its output, so {min(handles)!r} must be a frame and not a FoundryInput")
        if options or limited or guards != Guards(guards.semantic_version, always_run=guards.always_run):
            raise self._error(
                "is high-level, and so never incremental. Options and guards are for low-level transforms"
            )

    def _read_parameter(self, parameter: inspect.Parameter) -> None:
        name = parameter.name
        kind, marker = self._resolve(name, parameter.annotation)
        untyped = kind is inspect.Parameter.empty
        frame = engines.frame_class(kind)
        if parameter.kind not in _BY_NAME:
            raise self._error(f"has the parameter {name!r}, which cannot be passed by name")
        if kind is TransformContext and not marker:
            self.contexts.append(name)
        elif isinstance(marker, Output) and (kind is FoundryOutput or untyped):
            self.outputs[name] = marker
        elif isinstance(marker, Input) and (kind is FoundryInput or frame or untyped):
            self.inputs[name] = marker
            if frame or (untyped and RETURNED in self._aliases):
                self.frames[name] = frame or ("pyspark", "DataFrame")
        elif marker or frame or kind in (FoundryInput, FoundryOutput) or parameter.default is parameter.empty:
            raise self._error(
                f"has a badly annotated parameter, {name!r}. Annotate it as Annotated[FoundryInput, Input(path)], "
                "Annotated[FoundryOutput, Output(path)] or TransformContext"
            )

    def _resolve(self, name: str, annotation: object) -> tuple[object, Input | Output | None]:
        if isinstance(annotation, Exception):
            raise self._error(f"has an annotation on {name!r} that cannot be evaluated: {annotation}")
        kind, markers = _split(annotation)
        if len(markers) > 1:
            raise self._error(f"has more than one Input or Output on {name!r}")
        return kind, self._aliases.get(name, markers[0] if markers else None)

    def _error(self, complaint: str) -> TransformTypeError:
        return TransformTypeError(f"{self._transform} {complaint.rstrip('.')}.")


def _split(annotation: object) -> tuple[object, list[Input | Output]]:
    kind, *extras = get_args(annotation) if get_origin(annotation) is Annotated else (annotation,)
    return kind, [extra for extra in extras if isinstance(extra, Input | Output)]


def _call_signature(function: Callable[..., Any], computed: Computed) -> inspect.Signature:
    """The evaluated signature, less the `self` that a bound method no longer takes."""
    parameters = list(computed.signature.parameters.values())
    return computed.signature.replace(parameters=parameters[1:]) if inspect.ismethod(function) else computed.signature


def _name_of(function: Callable[..., Any]) -> str:
    if not inspect.ismethod(function):
        return str(getattr(function, "__name__", function))
    kind = function.__self__ if isinstance(function.__self__, type) else type(function.__self__)
    return kind.__name__ if len(compute_methods(kind)) == 1 else f"{kind.__name__}.{function.__name__}"
