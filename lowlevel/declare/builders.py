"""Java's builders, which bind a compute function's parameters by name, often in a loop."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any, TypeVar

from attrs import asdict, evolve, frozen

from lowlevel.contract.enums import IncrementalOptions, expect
from lowlevel.contract.errors import TransformTypeError
from lowlevel.declare.decorators import declaration_of, is_declared, parse_duration, profile_names
from lowlevel.declare.markers import Input, Output
from lowlevel.declare.transforms import RETURNED, Transform, bind, compute_methods

Self = TypeVar("Self", bound="_Builder")
_Built = TypeVar("_Built", bound=Transform)


class _Builder:
    def __init__(self) -> None:
        self._function: Callable[..., Any] | None = None
        self._aliases: dict[str, Input | Output] = {}
        self._options: dict[IncrementalOptions, bool] = {}
        self._profiles: tuple[str, ...] = ()
        self._max_duration: timedelta | None = None
        self._name: str | None = None

    def compute_function_instance(self: Self, instance: object) -> Self:
        """Set the code to run.

        Args:
            instance: An object with one `@compute` method, or a `@compute` function.
        """
        if callable(instance) and (inspect.isroutine(instance) or is_declared(instance)):
            self._function = instance
            return self
        methods = compute_methods(type(instance))
        if len(methods) != 1:
            raise TransformTypeError(f"Expected an instance with one @compute method, but {instance!r} has {methods}.")
        self._function = getattr(instance, methods[0])
        return self

    def transform_profiles(self: Self, *names: str | Iterable[str]) -> Self:
        """Run under named sets of Spark settings, as `@transform_profiles` does.

        Args:
            *names: The profiles.
        """
        self._profiles += profile_names(names)
        return self

    def max_allowed_duration(self: Self, duration: str | timedelta) -> Self:
        """Stop a job that runs too long, as `@max_allowed_duration` does.

        Args:
            duration: The limit, as a `timedelta` or in ISO 8601.
        """
        self._max_duration = parse_duration(duration)
        return self

    def name(self: Self, name: str) -> Self:
        """Name the transform. By default it has its function's or its class's name.

        Args:
            name: Its name in messages and as a build target.
        """
        self._name = name
        return self

    def _build(self, kind: type[_Built]) -> _Built:
        if self._function is None:
            raise TransformTypeError("Call compute_function_instance(...) before build().")
        declared = declaration_of(self._function)
        options = dict.fromkeys(declared.options, True) | self._options
        declaration = evolve(
            declared,
            options=frozenset(option for option, chosen in options.items() if chosen),
            profiles=declared.profiles + self._profiles,
            max_duration=self._max_duration or declared.max_duration,
        )
        transform = bind(self._function, self._aliases, declaration)
        return kind(**{**asdict(transform, recurse=False), "name": self._name or transform.name})


class LowLevelBuilder(_Builder):
    """Get one from `LowLevelTransform.builder()`. Each method but `build` returns the builder."""

    def put_parameter_to_input_alias(
        self, parameter: str, path: str, transaction_limit: int | None = None
    ) -> LowLevelBuilder:
        """Bind a parameter to an input.

        Args:
            parameter: The parameter's name.
            path: The dataset's path.
            transaction_limit: As for `Input`.
        """
        self._aliases[parameter] = Input(path, transaction_limit)
        return self

    def put_parameter_to_output_alias(self, parameter: str, path: str) -> LowLevelBuilder:
        """Bind a parameter to an output.

        Args:
            parameter: The parameter's name.
            path: The dataset's path.
        """
        self._aliases[parameter] = Output(path)
        return self

    def ignore_incremental_deletes(self, enabled: bool = True) -> LowLevelBuilder:
        """Set the option `IGNORE_INCREMENTAL_DELETES`.

        Args:
            enabled: With False, unset it.
        """
        self._options[IncrementalOptions.IGNORE_INCREMENTAL_DELETES] = enabled
        return self

    def use_schema_modification_type(self, enabled: bool = True) -> LowLevelBuilder:
        """Set the option `USE_SCHEMA_MODIFICATION_TYPE`.

        Args:
            enabled: With False, unset it.
        """
        self._options[IncrementalOptions.USE_SCHEMA_MODIFICATION_TYPE] = enabled
        return self

    def use_incremental_options(self, *options: IncrementalOptions) -> LowLevelBuilder:
        """Set options, as `@use_incremental_options` does.

        Args:
            *options: The changes to tolerate.
        """
        self._options |= {expect(IncrementalOptions, option): True for option in options}
        return self

    def build(self) -> LowLevelTransform:
        """Check the bindings, and make the transform."""
        transform = self._build(LowLevelTransform)
        if transform.is_high_level:
            raise TransformTypeError(f"{transform.name} returns its output. Use HighLevelTransform.builder().")
        return transform


class HighLevelBuilder(_Builder):
    """Get one from `HighLevelTransform.builder()`. Each method but `build` returns the builder."""

    def put_parameter_to_input_alias(self, parameter: str, path: str) -> HighLevelBuilder:
        """Bind a parameter to an input.

        Args:
            parameter: The parameter's name.
            path: The dataset's path.
        """
        self._aliases[parameter] = Input(path)
        return self

    def returned_alias(self, path: str) -> HighLevelBuilder:
        """Name the output.

        Args:
            path: The dataset that the returned frame replaces.
        """
        self._aliases[RETURNED] = Output(path)
        return self

    def build(self) -> HighLevelTransform:
        """Check the bindings, and make the transform."""
        transform = self._build(HighLevelTransform)
        if not transform.is_high_level:
            raise TransformTypeError(f"{transform.name} takes its outputs. Use LowLevelTransform.builder().")
        return transform


@frozen
class LowLevelTransform(Transform):
    """A transform that takes `FoundryInput`s and `FoundryOutput`s."""

    @staticmethod
    def builder() -> LowLevelBuilder:
        """Start to bind a compute function by parameter name, as in Java."""
        return LowLevelBuilder()


@frozen
class HighLevelTransform(Transform):
    """A transform that takes entire views as frames, and returns the frame to write as a SNAPSHOT."""

    @staticmethod
    def builder() -> HighLevelBuilder:
        """Start to bind a compute function by parameter name, as in Java."""
        return HighLevelBuilder()
