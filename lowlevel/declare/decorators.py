"""`@compute` and its companions. Each returns a function that can still be called as it was written."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import timedelta
from types import FunctionType, MethodType
from typing import Any, TypeVar, cast, overload

from attrs import evolve, frozen

from lowlevel.contract.changes import OptionSet
from lowlevel.contract.enums import IncrementalOptions, expect
from lowlevel.contract.errors import InvalidValueError, TransformKeyError, TransformTypeError
from lowlevel.contract.names import did_you_mean
from lowlevel.declare.digest.code import note_sources

_ATTRIBUTE = "__lowlevel__"
_METHODS = (MethodType, staticmethod, classmethod)
FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


@frozen
class Guards:
    """The arguments of `@compute`."""

    semantic_version: int = 1
    snapshot_inputs: frozenset[str] = frozenset()
    require_incremental: bool = False
    strict_append: bool = False
    always_run: bool = False


@frozen
class Computed:
    """What `@compute` notes at once, since it may differ by the time of a build."""

    guards: Guards
    signature: inspect.Signature
    """An annotation that could not be evaluated is the exception that it raised."""


@frozen
class Declaration:
    """All that the decorators on one function said."""

    computed: Computed | None = None
    options: OptionSet = frozenset()
    max_duration: timedelta | None = None
    profiles: tuple[str, ...] = ()


_UNDECLARED = Declaration()


@overload
def compute(function: FunctionT, /) -> FunctionT: ...
@overload
def compute(
    *,
    semantic_version: int = 1,
    snapshot_inputs: Collection[str] = (),
    require_incremental: bool = False,
    strict_append: bool = False,
    always_run: bool = False,
) -> Callable[[FunctionT], FunctionT]: ...
def compute(
    function: FunctionT | None = None,
    /,
    *,
    semantic_version: int = 1,
    snapshot_inputs: Collection[str] = (),
    require_incremental: bool = False,
    strict_append: bool = False,
    always_run: bool = False,
) -> FunctionT | Callable[[FunctionT], FunctionT]:
    """Declare a transform, on a function or on a method.

    Args:
        function: The function, when `@compute` has no parentheses.
        semantic_version: Change it to drop the baseline, so that every input is NEW_VIEW once.
        snapshot_inputs: Parameters that are wholly UNPROCESSED in every job, and do not affect `is_incremental`.
        require_incremental: Fail before the code runs if `is_incremental` would be false unexpectedly.
        strict_append: Commit `WriteMode.UPDATE` as an APPEND, so that replacing a path fails.
        always_run: Never skip the job. Use it if the job reads outside the store. It changes no input's type.
    """
    if type(semantic_version) is not int:
        raise TransformTypeError(f"semantic_version must be an int, but is {semantic_version!r}.")
    if isinstance(snapshot_inputs, str):
        raise TransformTypeError(f"snapshot_inputs takes a list of parameter names: write [{snapshot_inputs!r}].")
    guards = Guards(semantic_version, frozenset(snapshot_inputs), require_incremental, strict_append, always_run)
    scope = sys._getframe(1).f_locals

    def declare(function: FunctionT) -> FunctionT:
        _check_function(function)
        signature = _evaluated_signature(function, scope)
        check_snapshot_inputs(function.__name__, guards, signature.parameters)
        note_sources(function)
        return _amend(function, computed=Computed(guards, signature))

    return declare if function is None else declare(function)


def use_incremental_options(*options: IncrementalOptions) -> Callable[[FunctionT], FunctionT]:
    """Declare changes to inputs that do not harm a low-level transform.

    Args:
        *options: The changes to tolerate.
    """
    chosen = frozenset(expect(IncrementalOptions, option) for option in options)
    return lambda function: _amend(function, options=declaration_of(function).options | chosen)


def max_allowed_duration(duration: str | timedelta) -> Callable[[FunctionT], FunctionT]:
    """Stop a job that runs too long, and commit nothing.

    Args:
        duration: The limit, as a `timedelta` or in ISO 8601, such as `"PT2H"`.
    """
    limit = parse_duration(duration)
    return lambda function: _amend(function, max_duration=limit)


def transform_profiles(*names: str | Iterable[str]) -> Callable[[FunctionT], FunctionT]:
    """Run under named sets of Spark settings.

    Args:
        *names: The profiles. Where two set one key, the later wins.
    """
    profiles = profile_names(names)
    return lambda function: _amend(function, profiles=declaration_of(function).profiles + profiles)


def declaration_of(function: object) -> Declaration:
    """What the decorators recorded on a function; empty for anything else."""
    inner = function.__func__ if isinstance(function, _METHODS) else function
    if type(inner) is FunctionType:
        found = vars(inner).get(_ATTRIBUTE)
    else:  # Statically, since a module's lazy objects would do work for a plain getattr.
        found = inspect.getattr_static(inner, _ATTRIBUTE, None) if callable(inner) else None
    return found if isinstance(found, Declaration) else _UNDECLARED


def is_declared(function: object) -> bool:
    """Whether any of lowlevel's decorators was applied to it."""
    found = declaration_of(function)
    return found is not _UNDECLARED and found != _UNDECLARED


def check_snapshot_inputs(transform: str, guards: Guards, known: Collection[str]) -> None:
    """Refuse a name in `snapshot_inputs` that is not among these."""
    if unknown := guards.snapshot_inputs.difference(known):
        name = min(unknown, key=str)
        raise TransformKeyError(
            f"snapshot_inputs of {transform} names {name!r}, which is none of its inputs."
            + did_you_mean(str(name), known)
        )


def parse_duration(duration: str | timedelta) -> timedelta:
    """A positive `timedelta`. Months and years are refused, as their length varies."""
    import isodate

    try:
        limit = isodate.parse_duration(duration) if isinstance(duration, str) else duration
    except (ValueError, OverflowError):
        limit = None
    if not isinstance(limit, timedelta) or limit <= timedelta(0):
        raise InvalidValueError(f"{duration!r} is no ISO 8601 duration in days or less, such as 'PT90M' or 'P1DT2H'.")
    return limit


def profile_names(names: Iterable[str | Iterable[str]]) -> tuple[str, ...]:
    """Flatten the arguments of `transform_profiles`, which may be names or lists of names."""
    if any(map(callable, names)):
        raise TransformTypeError('transform_profiles takes names, as in @transform_profiles("large").')
    return tuple(name for entry in names for name in ([entry] if isinstance(entry, str) else entry))


def _amend(function: FunctionT, **changes: Any) -> FunctionT:
    # A new function, so that one body can be declared in several ways.
    @functools.wraps(function)
    def declared(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **kwargs)

    setattr(declared, _ATTRIBUTE, evolve(declaration_of(function), **changes))
    return cast(FunctionT, declared)


def _check_function(function: object) -> None:
    if not (inspect.isfunction(function) or inspect.ismethod(function)):
        raise TransformTypeError(f"@compute goes on a function or on a method, not on {function!r}.")
    body = inspect.unwrap(function)
    if inspect.iscoroutinefunction(body) or inspect.isgeneratorfunction(body) or inspect.isasyncgenfunction(body):
        raise TransformTypeError(f"{function.__name__} is async or a generator, so calling it would not run it.")


def _evaluated_signature(function: Callable[..., Any], scope: Mapping[str, Any]) -> inspect.Signature:
    """Evaluate postponed annotations now, while a factory's arguments and a loop's variable still hold."""

    def evaluate(annotation: object) -> object:
        try:
            # Twice, for a quoted annotation under `from __future__ import annotations`.
            for _ in range(2):
                if isinstance(annotation, str):
                    annotation = eval(annotation, inspect.unwrap(function).__globals__, scope)
        except Exception as error:
            return error.with_traceback(None)
        return annotation

    signature = signature_of(function)
    parameters = [each.replace(annotation=evaluate(each.annotation)) for each in signature.parameters.values()]
    return signature.replace(parameters=parameters, return_annotation=evaluate(signature.return_annotation))


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """Since Python 3.14 it evaluates the annotations, and one that names what only a type checker imports fails all."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format, ForwardRef

        signature = inspect.signature(function, annotation_format=Format.FORWARDREF)

        def text(annotation: object) -> object:
            return annotation.__forward_arg__ if isinstance(annotation, ForwardRef) else annotation

        parameters = [each.replace(annotation=text(each.annotation)) for each in signature.parameters.values()]
        return signature.replace(parameters=parameters, return_annotation=text(signature.return_annotation))
    return inspect.signature(function)
