"""Imports a project's code as a new process would, and leaves this process as it was."""

from __future__ import annotations

import importlib
import linecache
import os
import sys
import threading
import traceback
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import ModuleType

from lowlevel.contract.errors import ArgumentError, SetupError
from lowlevel.declare.digest.cache import CachedLoader
from lowlevel.declare.digest.code import as_new_process
from lowlevel.declare.pipeline import Pipeline
from lowlevel.engines import bytecode, s3
from lowlevel.engines.environment import variables_set
from lowlevel.engines.spark.startup import launch
from lowlevel.runtime.config import CONFIG_FILE, Config

# Most projects call their package `transforms`, and a process has one module of each name.
_one_project_at_a_time = threading.RLock()


@contextmanager
def imported(config: Config, spark_settings: Mapping[str, str]) -> Iterator[Pipeline]:
    """The project's transforms. Until the block ends, its modules are importable and are the ones just loaded."""
    with _one_project_at_a_time, ExitStack() as undo:
        undo.enter_context(variables_set(_variables(config)))
        undo.enter_context(_first_on_path(str(config.folder)))
        undo.enter_context(bytecode.own_code_from_source(CachedLoader))
        undo.enter_context(_own_modules(_top_level_names(config)))
        undo.enter_context(as_new_process())
        importlib.invalidate_caches()
        linecache.checkcache()
        try:
            pipeline = _register(config)
        except Exception as error:
            # Code from Foundry expects a session at import, for example to parse the "long" of a @udf("long").
            if not _raised_in_pyspark(error):
                raise
            launch.get_session(spark_settings)
            pipeline = _register(config)
        if not pipeline.transforms:
            raise SetupError(f"The project has no transform. Is the [pipeline] table of {CONFIG_FILE} right?")
        yield pipeline


def check_not_from_earlier_import(parameters: Mapping[str, object], config: Config) -> None:
    """Refuse a parameter of one of the project's own classes, which would equal nothing in the code just imported."""
    own_modules = _top_level_names(config) if parameters else set()
    for name, value in parameters.items():
        for kind in _classes_in(value):
            if kind.__module__.partition(".")[0] in own_modules and not _is_current(kind):
                raise ArgumentError(
                    f"The parameter {name!r} holds a {kind.__qualname__} from an earlier import of the project, "
                    "whose code is imported afresh for each call. Pass a plain value, such as a string."
                )


def _classes_in(value: object) -> Iterator[type]:
    if isinstance(value, Mapping | list | tuple | set | frozenset):
        for item in (*value, *value.values()) if isinstance(value, Mapping) else value:
            yield from _classes_in(item)
    yield value if isinstance(value, type) else type(value)


def _is_current(kind: type) -> bool:
    found: object = sys.modules.get(kind.__module__)
    for part in kind.__qualname__.split("."):
        found = getattr(found, part, None)
    return found is kind


def _register(config: Config) -> Pipeline:
    pipeline = Pipeline()
    for package in config.packages:
        pipeline.auto_bind_from_package(package)
    if config.definer:
        module, _, name = config.definer.partition(":")
        definer = getattr(importlib.import_module(module), name, None)
        if definer is None:
            raise SetupError(
                f"pipeline.definer is {config.definer!r}, but must name a class, as 'package.module:Class'."
            )
        pipeline.register(definer)
    return pipeline


def _raised_in_pyspark(error: Exception) -> bool:
    *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
    return str(frame.f_globals.get("__name__")).startswith("pyspark.")


def _variables(config: Config) -> dict[str, str]:
    """For a UDF that has an import statement of its own, and for a reader that a transform points at S3 itself."""
    folder = str(config.folder)
    inherited = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry not in ("", folder)]
    is_on_s3 = config.store_location.startswith(s3.SCHEMES)
    bucket = s3.Bucket.at(config.store_location, config.options).as_variables() if is_on_s3 else {}
    return {"PYTHONPATH": os.pathsep.join([folder, *inherited]), **bucket}


@contextmanager
def _first_on_path(folder: str) -> Iterator[None]:
    sys.path.insert(0, folder)
    try:
        yield
    finally:
        with suppress(ValueError):
            sys.path.remove(folder)


def _top_level_names(config: Config) -> set[str]:
    named = {name.partition(":")[0].partition(".")[0] for name in (*config.packages, config.definer or "")}
    here = {entry.name.removesuffix(".py") for entry in config.folder.iterdir()}
    return (named | here) - {"__main__", "lowlevel"}


@contextmanager
def _own_modules(names: Collection[str]) -> Iterator[None]:
    """Set aside the loaded modules of these names, and put them back in place of those that the block imports."""
    before = _take_modules(names)
    try:
        yield
    finally:
        _take_modules(names)
        sys.modules.update(before)


def _take_modules(names: Collection[str]) -> dict[str, ModuleType]:
    tops = {name for name in names if name in sys.modules and _is_reloadable(sys.modules[name])}
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in tops}


def _is_reloadable(module: ModuleType) -> bool:
    """Whether it is the user's own Python code, and no library that merely shares a name with a file of the project."""
    members = getattr(module, "__dict__", {})
    file = members.get("__file__")
    if file is None:
        return "__path__" in members and not any(bytecode.is_library(Path(folder)) for folder in members["__path__"])
    return str(file).endswith(".py") and not bytecode.is_library(Path(file))
