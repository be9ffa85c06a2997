import importlib
import itertools
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest

from lowlevel.port import compile_java, port

HERE = Path(__file__).parent
TREES = {
    "acme": HERE / "corpus",
    "differences": HERE / "differences",
    "ported_recipes": HERE.parents[1] / "examples_java_parity" / "java",
}
IMPORTS = """import java.util.*; import java.util.function.*; import java.util.stream.*; \
import org.apache.spark.sql.*; import static org.apache.spark.sql.functions.*; \
import com.palantir.transforms.lang.java.api.*;"""
_numbers = itertools.count()


@pytest.fixture(scope="session")
def ported(tmp_path_factory):
    """Each tree's port, importable under its key."""
    root = tmp_path_factory.mktemp("ported")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root)
        yield {package: port([tree], root / package) for package, tree in TREES.items()}


@pytest.fixture(scope="session")
def originals(spark):
    """All the Java transforms, from one run of javac."""
    return compile_java(TREES.values())


@pytest.fixture(scope="session")
def call_java(spark, originals):
    """Calls a public static method of a compiled class."""
    loader = spark._jsparkSession.sharedState().jarClassLoader()

    def call(owner, name, *arguments):
        gateway = spark.sparkContext._gateway
        kinds, values = (gateway.new_array(getattr(gateway.jvm, each), len(arguments)) for each in ("Class", "Object"))
        for index, argument in enumerate(arguments):
            kinds[index], values[index] = loader.loadClass("org.apache.spark.sql.Dataset"), argument
        return loader.loadClass(owner).getMethod(name, kinds).invoke(None, values)

    return call


@pytest.fixture
def translate(tmp_path, monkeypatch):
    """Ports classes, given as name=members. The members begin on line 2."""
    monkeypatch.syspath_prepend(tmp_path)
    package = f"snippets{next(_numbers)}"

    def run(**classes):
        (tmp_path / "src").mkdir(exist_ok=True)
        for name, members in classes.items():
            source = f"{IMPORTS} public class {name} {{\n{textwrap.dedent(members).strip()}\n}}"
            (tmp_path / "src" / f"{name}.java").write_text(source, encoding="utf-8")
        done = port([tmp_path / "src"], tmp_path / package)
        importlib.invalidate_caches()
        return SimpleNamespace(
            problems=done.problems,
            notes=done.notes,
            text=lambda module: (tmp_path / package / f"{module}.py").read_text(encoding="utf-8"),
            load=lambda module: importlib.import_module(f"{package}.{module}"),
        )

    yield run
    for name in [name for name in sys.modules if name.partition(".")[0] == package]:
        del sys.modules[name]
