"""Compiles Java sources with the thin API, and loads them into Spark's JVM."""

from __future__ import annotations

import atexit
import os
import re
import shutil
import subprocess
import tempfile
import weakref
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pyspark.find_spark_home import _find_spark_home
from pyspark.sql import SparkSession

from lowlevel.contract.errors import InvalidValueError, SetupError
from lowlevel.port.source.reading import read_text

API = Path(__file__).parents[1] / "java"
_MAX_MESSAGE_LINES = 40
_loaded: weakref.WeakKeyDictionary[object, dict[str, bytes]] = weakref.WeakKeyDictionary()


class Classes:
    """Compiled sources, which the driver and the executors of one session can load."""

    def __init__(self, spark: SparkSession, files: Mapping[Path, str], jars: Sequence[Path], encoding: str) -> None:
        if not hasattr(spark, "_jsparkSession") or ".connect." in type(spark).__module__:
            raise SetupError("A check runs Java inside Spark's own JVM, which a Spark Connect session does not reach.")
        self._context: Any = spark.sparkContext
        jvm: Any = spark._jvm
        self._loader = spark._jsparkSession.sharedState().jarClassLoader()
        compiled = _compile(files, jars, encoding, jvm.java.lang.System)
        api = {source.relative_to(API).with_suffix("").as_posix() for source in API.rglob("*.java")}
        stems = (name.removesuffix(".class") for name in compiled)
        self.names = sorted(stem.replace("/", ".") for stem in stems if stem.partition("$")[0] not in api)
        for jar in (*jars, self._pack(compiled)):
            self._context._jsc.addJar(jar.resolve().as_uri())
            self._loader.addURL(jvm.java.io.File(str(jar.resolve())).toURI().toURL())

    def create(self, name: str) -> Any:
        """A new instance of a class that takes no arguments."""
        return self._loader.loadClass(name).newInstance()

    def _pack(self, compiled: dict[str, bytes]) -> Path:
        known = _loaded.setdefault(self._context, {})
        for name in compiled:
            if known.get(name, compiled[name]) != compiled[name]:
                raise SetupError(f"This JVM already holds another version of {name}. Check it in a new process.")
        known |= compiled
        # Executors fetch the jar whenever they first need it, so it must last as long as the session.
        handle, path = tempfile.mkstemp(prefix="lowlevel-check-", suffix=".jar")
        atexit.register(Path(path).unlink, missing_ok=True)
        with os.fdopen(handle, "wb") as file, zipfile.ZipFile(file, "w") as jar:
            for name, content in compiled.items():
                jar.writestr(name, content)
        return Path(path)


def _compile(files: Mapping[Path, str], jars: Sequence[Path], encoding: str, system: Any) -> dict[str, bytes]:
    javac = shutil.which("javac", path=Path(system.getProperty("java.home"), "bin")) or shutil.which("javac")
    if javac is None:
        raise SetupError("A check needs javac. Install a JDK, such as Debian's default-jdk-headless; a JRE lacks it.")
    with tempfile.TemporaryDirectory(prefix="lowlevel-javac-") as scratch:
        folder = Path(scratch)
        shutil.copytree(API, folder / "api")
        for index, (path, label) in enumerate(files.items()):
            # javac takes a byte-order mark for a stray character, so it gets copies.
            copy = folder / f"src{index}" / label
            copy.parent.mkdir(parents=True)
            copy.write_text(read_text(path, encoding), encoding="utf-8")
        sources = [source.relative_to(folder).as_posix().replace('"', '\\"') for source in folder.rglob("*.java")]
        (folder / "sources").write_text("\n".join(f'"{source}"' for source in sources))
        classpath = [str(Path(_find_spark_home(), "jars", "*")), *(str(jar.resolve()) for jar in jars)]
        version = system.getProperty("java.specification.version")
        options = ["-J-XX:TieredStopAtLevel=1", "-parameters", "-proc:none", "-nowarn", "-encoding", "UTF-8"]
        options += ["-source", version, "-target", version, "-d", "classes", "-cp", os.pathsep.join(classpath)]
        done = subprocess.run([javac, *options, "@sources"], cwd=folder, capture_output=True, errors="replace")
        if done.returncode:
            lines = re.sub(r"(?m)^src\d+[/\\]", "", done.stderr).splitlines()[:_MAX_MESSAGE_LINES]
            raise InvalidValueError("\n".join(["The Java does not compile:", *lines]))
        classes = folder / "classes"
        return {file.relative_to(classes).as_posix(): file.read_bytes() for file in classes.rglob("*.class")}
