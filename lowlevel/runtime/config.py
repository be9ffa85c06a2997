"""Reads and checks a `lowlevel.toml`."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from attrs import field, frozen

from lowlevel.contract.errors import SetupError
from lowlevel.contract.names import did_you_mean
from lowlevel.engines import s3
from lowlevel.engines.spark import s3a

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

CONFIG_FILE = "lowlevel.toml"

_TABLES = ("store", "pipeline", "parameters", "spark", "profiles", "verify")
_TOML_TYPES: dict[type, str] = {dict: "a table", list: "a list", str: "a string"}
_STORE_KEYS = {"location": str, "catalog": str, "options": dict}
_PIPELINE_KEYS = {"packages": list, "definer": str}


@frozen
class Config:
    """The settings of a project. Many may be secrets, so they are not shown."""

    folder: Path
    store_location: str = field(repr=False)
    catalog: str | None = field(repr=False)
    options: Mapping[str, Any] = field(repr=False)
    packages: tuple[str, ...]
    definer: str | None
    parameters: Mapping[str, Any] = field(repr=False)
    spark: Mapping[str, Any] = field(repr=False)
    profiles: Mapping[str, Mapping[str, Any]] = field(repr=False)
    verify: Mapping[str, Any] = field(repr=False)

    @classmethod
    def read(cls, folder: Path) -> Config:
        """The settings in a folder's `lowlevel.toml`."""
        folder = folder.resolve()
        try:
            config = tomllib.loads((folder / CONFIG_FILE).read_text(encoding="utf-8-sig"))
        except FileNotFoundError:
            raise SetupError(f"There is no {CONFIG_FILE} in {folder}. `lowlevel init DIR` makes a project.") from None
        except NotADirectoryError:
            raise SetupError(f"{folder} is a file. A project is the folder that holds its {CONFIG_FILE}.") from None
        except ValueError as error:
            raise SetupError(f"{folder / CONFIG_FILE} is not valid TOML: {error}") from None
        _check_keys("", config, dict.fromkeys(_TABLES, dict))
        store, pipeline, parameters, spark, profiles, verify = (config.get(table, {}) for table in _TABLES)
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
            verify=verify,
        )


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
