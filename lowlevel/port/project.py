"""What a ported package needs around it to build and to be tested."""

from __future__ import annotations

import json
import re
from collections.abc import Collection
from pathlib import Path

from attrs import frozen

from lowlevel.port.python.naming import RESOURCES
from lowlevel.port.settings import PROFILE, SETTINGS
from lowlevel.port.source import syntax
from lowlevel.port.source.model import JavaClass
from lowlevel.port.source.program import Program
from lowlevel.runtime.config import CONFIG_FILE, Config

_CONFTEST = '''"""Starts Spark with the settings that the Java had, before any module that needs it is imported."""

import os
import sys
from pathlib import Path
{import_spark}

HERE = Path(__file__).parent
os.environ["PORTED_TEST_RESOURCES"] = str(HERE / "{resources}")
os.environ["PYSPARK_PYTHON"] = sys.executable
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(HERE.parents[1]), os.environ.get("PYTHONPATH")]))
{start_spark}
'''


def conftest(*, needs_spark: bool) -> str:
    settings = {**SETTINGS, "spark.sql.shuffle.partitions": "2", "spark.ui.enabled": "false"}
    return _CONFTEST.format(
        resources=RESOURCES,
        import_spark="from pyspark.sql import SparkSession" * needs_spark,
        start_spark=f'SparkSession.builder.master("local[2]").config(map={settings!r}).getOrCreate()' * needs_spark,
    )


def definers_of(program: Program, registered: Collection[str]) -> list[JavaClass]:
    """The definers that the repository names, or else all that can be made with no arguments."""
    found = [
        cls
        for cls in program.classes.values()
        if program.is_a(cls.type, "PipelineDefiner")
        and cls.kind == "class"
        and not cls.module.is_test
        and "abstract" not in syntax.keywords(cls.node)
    ]
    return [cls for cls in found if cls.qualified in registered] or [
        cls for cls in found if not any(each.parameters for each in cls.constructors if each.python_name == "__init__")
    ]


def definers_module(definers: list[JavaClass], package: str) -> str:
    """A module whose `ALL` registers several definers, since a project names only one."""
    modules = [".".join((package, *each.module.python_path)) for each in definers]
    names = [f"{module}.{each.python_name}" for module, each in zip(modules, definers, strict=True)]
    return "\n".join([*(f"import {each}" for each in modules), f"ALL = [{', '.join(names)}]", ""])


@frozen
class Needs:
    """What a port needs of `lowlevel.toml`."""

    package: str
    definers: list[JavaClass]
    profiles: set[str]

    @property
    def definer(self) -> str | None:
        if len(self.definers) != 1:
            return f"{self.package}.definers:ALL" if self.definers else None
        return f"{'.'.join((self.package, *self.definers[0].module.python_path))}:{self.definers[0].python_name}"

    def missing_from(self, config: Config | None) -> str:
        """The TOML that these settings lack."""
        tables = []
        if self.definer and (config is None or config.definer != self.definer):
            tables.append(f"[pipeline]\ndefiner = {_quoted(self.definer)}")
        elif not self.definer and (config is None or self.package not in config.packages):
            tables.append(f"[pipeline]\npackages = [{_quoted(self.package)}]")
        known = config.profiles if config else {}
        if PROFILE not in known:
            settings = (f"{_quoted(key)} = {value}" for key, value in SETTINGS.items())
            tables.append(
                "\n".join(["# The Spark settings that the Java had on Foundry.", f"[profiles.{PROFILE}]", *settings])
            )
        if named := sorted(self.profiles - {PROFILE, *known}):
            heads = (f"[profiles.{name if re.fullmatch(r'[A-Za-z0-9_-]+', name) else _quoted(name)}]" for name in named)
            tables.append(
                "\n".join(
                    ["# The Java names these. Their settings are not in its sources: add any that you need.", *heads]
                )
            )
        return "\n\n".join(tables) + "\n" * bool(tables)


def settings_file(folder: Path) -> Path:
    """The nearest `lowlevel.toml` between a package and the working folder, or else a new one beside the package."""
    below = (each for each in folder.parents if each.is_relative_to(Path.cwd()))
    candidates = [each / CONFIG_FILE for each in (folder.parent, *below)]
    return next((each for each in candidates if each.exists()), candidates[0])


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
