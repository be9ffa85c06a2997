"""A project: a folder with a `lowlevel.toml`, which names its store, its transforms and their settings."""

from __future__ import annotations

import importlib
import os
import sys
import traceback
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

import click
from attrs import field, frozen
from filelock import FileLock

from lowlevel import engines
from lowlevel.cli.failures import describe_failure, wants_traceback
from lowlevel.cli.terminal import printable
from lowlevel.contract.errors import LowLevelError, NotFoundError, SetupError
from lowlevel.contract.names import did_you_mean
from lowlevel.declare.pipeline import Pipeline
from lowlevel.engines import bytecode, s3
from lowlevel.engines.spark import s3a
from lowlevel.runtime.request import Request
from lowlevel.store.dataset import Dataset
from lowlevel.store.store import Store

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

CONFIG_FILE = "lowlevel.toml"

_TABLES = ("store", "pipeline", "parameters", "spark", "profiles")
_TOML_TYPES: dict[type, str] = {dict: "a table", list: "a list", str: "a string"}
_STORE_KEYS = {"location": str, "catalog": str, "options": dict}
_PIPELINE_KEYS = {"packages": list, "definer": str}


@frozen
class Project:
    folder: Path
    store_location: str = field(repr=False)
    catalog: str | None = field(repr=False)
    options: Mapping[str, Any] = field(repr=False)
    packages: tuple[str, ...]
    definer: str | None
    parameters: Mapping[str, Any] = field(repr=False)
    spark: Mapping[str, Any] = field(repr=False)
    profiles: Mapping[str, Mapping[str, Any]] = field(repr=False)

    @classmethod
    def load(cls, folder: Path) -> Project:
        folder = folder.resolve()
        try:
            config = tomllib.loads((folder / CONFIG_FILE).read_text(encoding="utf-8-sig"))
        except FileNotFoundError:
            raise SetupError(f"There is no {CONFIG_FILE} in {folder}. `lowlevel init DIR` makes a project.") from None
        except ValueError as error:
            raise SetupError(f"{folder / CONFIG_FILE} is not valid TOML: {error}") from None
        _check_keys("", config, dict.fromkeys(_TABLES, dict))
        store, pipeline, parameters, spark, profiles = (config.get(table, {}) for table in _TABLES)
        _check_keys("store.", store, _STORE_KEYS)
        _check_keys("pipeline.", pipeline, _PIPELINE_KEYS)
        _check_keys("profiles.", profiles, dict.fromkeys(profiles, dict))
        location = store.get("location", ".lowlevel")
        settings = _spark_settings(spark)
        return cls(
            folder=folder,
            store_location=location if "://" in location else str(folder / Path(location).expanduser()),
            catalog=store.get("catalog"),
            options=store.get("options", {}),
            packages=tuple(map(str, pipeline.get("packages", [] if "definer" in pipeline else ["transforms"]))),
            definer=pipeline.get("definer"),
            parameters=parameters,
            spark=s3a.with_jars(settings) if location.startswith(s3.SCHEMES) else settings,
            profiles={name: _spark_settings(settings) for name, settings in profiles.items()},
        )

    def store(self, *, create: bool = False) -> Store:
        """The project's store. A command that writes passes `create`, since a fresh clone has none."""
        open_store = partial(Store.open, self.store_location, self.catalog, options=self.options)
        try:
            return open_store()
        except NotFoundError as error:
            if not create:
                raise NotFoundError(f"{error} `lowlevel put` or `lowlevel build` makes one.") from None
        is_local = "://" not in self.store_location
        with FileLock(Path(self.store_location, "locks", "creation")) if is_local else nullcontext():
            try:
                store = Store.create(self.store_location, self.catalog, options=self.options)
            except LowLevelError:
                # Another process may just have made it.
                with suppress(NotFoundError):
                    return open_store()
                raise
        click.echo(printable(f"Created a store at {store.location}."), err=True)
        return store

    def pipeline(self) -> Pipeline:
        """Import the project's code, and register its transforms."""
        self._make_importable()
        if self.store_location.startswith(s3.SCHEMES):
            os.environ.update(s3.Bucket.at(self.store_location, self.options).as_variables())
        with _explained_import():
            try:
                pipeline = self._register()
            except Exception as error:
                # Code from Foundry expects a session at import, for one to parse the "long" of a @udf("long").
                if not _needs_spark(error):
                    raise
                engines.load("spark.startup.launch").get_session(self.request().spark_start_settings([]))
                pipeline = self._register()
        if not pipeline.transforms:
            raise SetupError(f"The project has no transform. Is the [pipeline] table of {CONFIG_FILE} right?")
        return pipeline

    def request(self, parameters: Mapping[str, Any] | None = None, **choices: Any) -> Request:
        """The project's settings, with the `force`, `snapshot`, `branch` and `fallback` of one build."""
        merged = {**self.parameters, **(parameters or {})}
        return Request(parameters=merged, spark=self.spark, profiles=self.profiles, **choices)

    def _register(self) -> Pipeline:
        pipeline = Pipeline()
        for package in self.packages:
            pipeline.auto_bind_from_package(package)
        return pipeline.register(_resolve(self.definer)) if self.definer else pipeline

    def _make_importable(self) -> None:
        bytecode.import_own_code_from_source()
        folder = str(self.folder)
        if folder not in sys.path:
            sys.path.insert(0, folder)
        # For local Spark workers, when a UDF has an import statement of its own.
        inherited = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry not in ("", folder)]
        os.environ["PYTHONPATH"] = os.pathsep.join([folder, *inherited])


def current_project() -> Project:
    """The project of the running command: the one that `--project` names, or the nearest from here upwards."""
    chosen: Path | None = click.get_current_context().find_root().params.get("project")
    here = Path.cwd()
    return Project.load(chosen or next((p for p in (here, *here.parents) if (p / CONFIG_FILE).is_file()), here))


def existing_dataset(path: str, branch: str) -> Dataset:
    """A dataset of the current project. A missing one is an error that offers the nearest name."""
    dataset = current_project().store().dataset(path, branch)
    dataset.head()
    return dataset


def _check_keys(prefix: str, table: Mapping[str, Any], types: Mapping[str, type]) -> None:
    for key, value in table.items():
        if key not in types:
            raise SetupError(f"{CONFIG_FILE} has the unknown key {prefix}{key}.{_choices(key, types)}")
        if not isinstance(value, types[key]):
            raise SetupError(f"In {CONFIG_FILE}, {prefix}{key} must be {_TOML_TYPES[types[key]]}.")


def _choices(key: str, known: Collection[str]) -> str:
    return did_you_mean(key, known) or f" Known here: {', '.join(known)}."


def _spark_settings(table: Mapping[str, Any]) -> dict[str, Any]:
    """Spark keys, whether they were quoted or dotted, with or without `spark.` in front."""
    return {key if key.startswith("spark.") else f"spark.{key}": value for key, value in _flatten(table)}


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _needs_spark(error: Exception) -> bool:
    *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
    is_sparks = str(frame.f_globals.get("__name__")).startswith("pyspark.")
    return is_sparks and (isinstance(error, AssertionError) or "session" in str(error).lower())


def _resolve(definer: str) -> object:
    module, _, name = definer.partition(":")
    found = getattr(importlib.import_module(module), name, None)
    if found is None:
        raise SetupError(f"pipeline.definer is {definer!r}, but must name a class, as 'package.module:Class'.")
    return found


@contextmanager
def _explained_import() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if wants_traceback():
            raise
        prefix = "" if isinstance(error, LowLevelError) else "The project's code could not be imported.\n"
        raise SetupError(prefix + describe_failure(error)) from error
