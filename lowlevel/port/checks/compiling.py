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
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pyspark.find_spark_home import _find_spark_home
from pyspark.sql import SparkSession

from lowlevel.contract.errors import InvalidValueError, SetupError
from lowlevel.port.checks.repairing import for_scala_213, with_typed_lambdas, without_lines
from lowlevel.port.source.reading import read_text
from lowlevel.port.source.repository import resources

API = Path(__file__).parents[1] / "java"
_MAX_MESSAGE_LINES = 12
# javac's report of one error: the file, the line, the message, the line's text, and a caret under the place.
_ERROR = re.compile(
    r"^(?P<file>[^\n]+\.java):(?P<line>\d+): error: (?P<message>.*)\n.*\n(?P<margin> *)\^(?:\n .*)*", re.M
)
_loaded: weakref.WeakKeyDictionary[object, dict[str, bytes]] = weakref.WeakKeyDictionary()


class Classes:
    """Compiled sources, which the driver and the executors of one session can load."""

    def __init__(
        self,
        spark: SparkSession,
        files: Mapping[Path, str],
        jars: Sequence[Path],
        encoding: str,
        on_fault: Callable[[str], None],
    ) -> None:
        if not hasattr(spark, "_jsparkSession") or ".connect." in type(spark).__module__:
            raise SetupError("A check runs Java inside Spark's own JVM, which a Spark Connect session does not reach.")
        self._context: Any = spark.sparkContext
        jvm: Any = spark._jvm
        self._loader = spark._jsparkSession.sharedState().jarClassLoader()
        # javac takes a byte-order mark for a stray character, so it gets copies.
        sources = {
            f"src{index}/{label}": read_text(path, encoding) for index, (path, label) in enumerate(files.items())
        }
        if not any(Path(_find_spark_home(), "jars").glob("scala-library-2.12*")):
            sources = for_scala_213(sources)
        compiled = _compile_what_can_be(sources, partial(_compile, jars=jars, system=jvm.java.lang.System), on_fault)
        api = {source.relative_to(API).with_suffix("").as_posix() for source in API.rglob("*.java")}
        stems = (name.removesuffix(".class") for name in compiled)
        self.names = sorted(stem.replace("/", ".") for stem in stems if stem.partition("$")[0] not in api)
        compiled |= {
            name: path.read_bytes()
            for name, path in resources(files, of_tests=False).items()
            if not name.startswith("META-INF/")
        }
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


def _compile_what_can_be(
    sources: dict[str, str],
    compile_: Callable[[dict[str, str]], dict[str, bytes] | str],
    on_fault: Callable[[str], None],
) -> dict[str, bytes]:
    """Repairs or leaves out the files that javac refuses, and then those that needed them, until the rest compile."""
    while isinstance(outcome := compile_(sources), str):
        errors: dict[str, list[re.Match[str]]] = {}
        for error in _ERROR.finditer(outcome):
            errors.setdefault(Path(error["file"]).as_posix(), []).append(error)
        if not errors or errors.keys() - sources.keys():
            raise InvalidValueError(f"The Java does not compile:\n{_brief(outcome)}")
        for name, found in errors.items():
            text = sources.pop(name)
            ambiguous = [
                (int(each["line"]), len(each["margin"])) for each in found if "is ambiguous" in each["message"]
            ]
            if (repaired := with_typed_lambdas(text, ambiguous)) != text:
                sources[name] = repaired
                continue
            # A definer that names a file which was left out can still register the other transforms.
            rest = without_lines(text, [int(each["line"]) for each in found]) if "PipelineDefiner" in text else text
            sources |= {name: rest} if rest != text else {}
            report = _brief("\n".join(each[0] for each in found))
            on_fault(f"{'Part of ' * (rest != text)}{name.partition('/')[2]} does not compile:\n{report}")
    return outcome


def _brief(report: str) -> str:
    return "\n".join(re.sub(r"(?m)^src\d+[/\\]", "", report).splitlines()[:_MAX_MESSAGE_LINES])


def _compile(sources: Mapping[str, str], jars: Sequence[Path], system: Any) -> dict[str, bytes] | str:
    """The classes by their paths, or else javac's report."""
    javac = shutil.which("javac", path=Path(system.getProperty("java.home"), "bin")) or shutil.which("javac")
    if javac is None:
        raise SetupError("A check needs javac. Install a JDK, such as Debian's default-jdk-headless; a JRE lacks it.")
    with tempfile.TemporaryDirectory(prefix="lowlevel-javac-") as scratch:
        folder = Path(scratch)
        shutil.copytree(API, folder / "api")
        for name, text in sources.items():
            (folder / name).parent.mkdir(parents=True)
            (folder / name).write_text(text, encoding="utf-8")
        names = [source.relative_to(folder).as_posix().replace('"', '\\"') for source in folder.rglob("*.java")]
        (folder / "sources").write_text("\n".join(f'"{name}"' for name in names))
        classpath = [str(Path(_find_spark_home(), "jars", "*")), *(str(jar.resolve()) for jar in jars)]
        version = system.getProperty("java.specification.version")
        options = ["-J-XX:TieredStopAtLevel=1", "-J-Duser.language=en", "-parameters", "-proc:none", "-nowarn"]
        options += ["-encoding", "UTF-8", "-Xmaxerrs", "100000", "-XDshould-stop.ifError=FLOW"]
        options += ["-source", version, "-target", version, "-d", "classes", "-cp", os.pathsep.join(classpath)]
        done = subprocess.run([javac, *options, "@sources"], cwd=folder, capture_output=True, errors="replace")
        classes = folder / "classes"
        return (
            done.stderr
            if done.returncode
            else {file.relative_to(classes).as_posix(): file.read_bytes() for file in classes.rglob("*.class")}
        )
