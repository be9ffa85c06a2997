"""Java as users write it ports with no edit, and agrees with its port."""

import importlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from examples_java_parity.samples import RECIPES
from examples_java_parity.samples import SAMPLES as RECIPE_SAMPLES
from lowlevel import build
from lowlevel.port import check, ported_transforms
from tests.port.samples import SAMPLES

CORPUS = Path(__file__).parent / "corpus"
EXAMPLES = Path(__file__).parents[2] / "examples_java_parity" / "java"


def transform_classes(tree, marker="@Compute"):
    files = [file for file in sorted(tree.rglob("*.java")) if re.search(marker, file.read_text(encoding="utf-8"))]
    return [".".join(file.relative_to(tree).with_suffix("").parts) for file in files]


def assert_agree(originals, name, ports, samples, **choices):
    verdicts = [check(original, ports, samples, **choices) for original in originals if original.name == name]
    assert verdicts
    for verdict in verdicts:
        assert verdict.fault is None, verdict.fault
        assert verdict.failed_alike == 0


def test_nothing_is_left_to_do(ported):
    assert len(transform_classes(CORPUS)) >= 25
    assert {package: done.problems for package, done in ported.items() if done.problems} == {}


def test_no_comment_is_lost(ported):
    root = Path(importlib.import_module("acme").__file__).parent
    for java, python in ported["acme"].modules.items():
        text = (root / python).read_text(encoding="utf-8")
        for comment in re.findall(r"(?m)(?:^|\s)// (.*)$", (CORPUS / java).read_text(encoding="utf-8")):
            assert f"# {comment}" in text, java


def test_the_port_is_typed_and_has_no_undefined_or_unused_name(ported):
    root = Path(importlib.import_module("acme").__file__).parent
    rules = ["--isolated", "--no-cache", "--target-version=py310", "--select=F,ANN001,ANN201,ANN202,E7", root]
    done = subprocess.run([sys.executable, "-m", "ruff", "check", *rules], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (n % 2)) for n, name in enumerate(transform_classes(CORPUS))]
)
def test_the_port_gives_the_same_output(ported, originals, name):
    assert_agree(originals, name, ported_transforms("acme"), SAMPLES, changes=())


@pytest.mark.slow
@pytest.mark.parametrize("name", transform_classes(CORPUS, r"(?s)@Compute.*(rangeFor|modificationType)"))
def test_the_port_agrees_through_a_history(ported, originals, name):
    assert_agree(originals, name, ported_transforms("acme"), SAMPLES, changes=("append", "force", "replace", "delete"))


def test_a_ported_definer_builds(ported, spark, store):
    from acme.acme_pipeline import AcmePipeline

    from lowlevel import Pipeline

    by_output = {path: each for each in Pipeline(AcmePipeline).transforms for path in each.output_paths}
    assert {"/Acme/Derived/open_orders", "/Acme/Derived/customers_us", "/Acme/Derived/unzipped"} <= by_output.keys()
    store.dataset("/Web/Raw/clicks").append(SAMPLES["/Web/Raw/clicks"])
    build(store, by_output["/Acme/Derived/click_count"], profiles={"foundry": {}})
    assert store.dataset("/Acme/Derived/click_count").read().to_pylist() == [{"count": 8}]


@pytest.mark.parametrize("builds", [2, pytest.param(None, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", transform_classes(EXAMPLES))
def test_each_example_agrees_with_its_java_original(originals, name, builds):
    ports = [recipe.transform for recipe in RECIPES.values()]
    assert_agree(originals, name, ports, RECIPE_SAMPLES, max_builds=builds)
