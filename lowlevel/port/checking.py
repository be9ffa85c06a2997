"""Checks Python ports against their running Java originals."""

from __future__ import annotations

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from lowlevel import Pipeline, PipelineDefiner
from lowlevel.contract.errors import InvalidValueError
from lowlevel.declare.transforms import Transform
from lowlevel.engines.spark.startup.launch import get_session
from lowlevel.port.checks.bridge import java_transforms
from lowlevel.port.checks.compiling import Classes
from lowlevel.port.checks.playing import play
from lowlevel.port.settings import PROFILE, SETTINGS
from lowlevel.port.source.repository import is_in_tests, java_files
from lowlevel.testing.histories import CHANGES, generate
from lowlevel.testing.scenario import Data, Scenario


@frozen
class Verdict:
    original: str
    builds: int
    # How the port differs, or why nothing could be proved. None if the two agree.
    fault: str | None
    # The builds in which both versions failed, as they do if the Java throws on purpose.
    failed_alike: int = 0


def compile_java(
    sources: Iterable[str | Path],
    *,
    jars: Iterable[str | Path] = (),
    encoding: str = "utf-8",
    spark: Mapping[str, str] | None = None,
    on_fault: Callable[[str], None] | None = None,
) -> list[Transform]:
    """Compiles Java files and source trees, and gives each transform in them as one that `build` can run.

    A file that does not compile is an error. With `on_fault`, that is told about it, and the other files go on.
    """

    def fail(fault: str) -> None:
        raise InvalidValueError(fault)

    files = {path: label for path, label in java_files(map(Path, sources)).items() if not _is_test(path)}
    # Naming a master passes over a warm server, whose JVM is in another process.
    session = get_session({"spark.master": "local[*]", **(spark or {})})
    found = java_transforms(
        Classes(session, files, [Path(jar) for jar in jars], encoding, on_fault or fail), on_fault or fail
    )
    if not found:
        raise InvalidValueError(
            "The Java has no transform: no @Compute method names an output, and no definer binds one."
        )
    return found


def _is_test(path: Path) -> bool:
    return is_in_tests(path) or b"org.junit." in path.read_bytes()


def as_on_foundry(transform: Transform) -> Transform:
    """The transform with Foundry's settings alone. Its other profiles size a cluster."""
    return evolve(transform, profiles=(PROFILE,))


def ported_transforms(package: str) -> list[Transform]:
    """Every transform that a package declares, or that one of its definers registers."""
    pipeline = Pipeline().auto_bind_from_package(package)
    inner = pkgutil.walk_packages(getattr(importlib.import_module(package), "__path__", []), f"{package}.")
    for name in (package, *(each.name for each in inner if not each.name.endswith(".__main__"))):
        for member in list(vars(importlib.import_module(name)).values()):
            if (
                isinstance(member, type)
                and issubclass(member, PipelineDefiner)
                and member.__module__ == name
                and _needs_no_arguments(member)
            ):
                pipeline.register(member)
    return pipeline.transforms


def _needs_no_arguments(definer: type) -> bool:
    parameters = inspect.signature(definer).parameters.values()
    return not inspect.isabstract(definer) and all(each.default is not each.empty for each in parameters)


def check(
    original: Transform,
    ports: object,
    inputs: Mapping[str, Data],
    *,
    seed: int = 0,
    changes: Collection[str] = CHANGES,
    max_builds: int | None = None,
    ignore_columns: Collection[str] = (),
    parameters: Mapping[str, Any] | None = None,
) -> Verdict:
    """Plays a history of `inputs` through a Java original and its port, and compares them after every build.

    Args:
        original: One of the transforms that `compile_java` gave.
        ports: The port, or many transforms. The port is the one that writes the original's outputs.
        inputs: Sample data by dataset path, as for `verify`. Other datasets may be there too.
        changes: The kinds of change to play, out of `lowlevel.testing.CHANGES`.
        max_builds: Stop the history after so many builds.
        ignore_columns: Output columns whose values may differ, such as the time of the build.
    """
    rivals = [each for each in Pipeline(ports).transforms if set(each.output_paths) & set(original.output_paths)]
    if mismatch := _mismatch(original, rivals):
        return Verdict(original.name, 0, mismatch)
    with Scenario() as scenario:
        for path in original.input_paths:
            if path not in inputs:
                raise InvalidValueError(f"{original.name} reads {path!r}, for which there is no sample.")
            scenario.snapshot(path, inputs[path])
        samples = {path: scenario.content(path) for path in original.input_paths}
    history = generate(samples, seed=f"{seed}/0", changes=changes)[:max_builds]
    settings = {"parameters": parameters, "profiles": {PROFILE: SETTINGS}}
    played = play(as_on_foundry(original), as_on_foundry(rivals[0]), history, ignore_columns, settings)
    return Verdict(original.name, played.builds, played.fault, played.failed_alike)


def _mismatch(original: Transform, ports: list[Transform]) -> str | None:
    if len(ports) != 1:
        who = "More than one Python transform writes" if ports else "No Python transform writes"
        return f"{who} {', '.join(original.output_paths)}."
    for what in ("input_paths", "output_paths", "options"):
        java, python = (sorted({str(each) for each in getattr(side, what)}) for side in (original, ports[0]))
        if java != python:
            return f"The {what.replace('_', ' ')} are {java} in Java, and {python} in Python."
    return None
