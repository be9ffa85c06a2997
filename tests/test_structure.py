"""What import-linter cannot see: where SQL is written, and that the rules have direct tests."""

import ast
import re

import pytest

from tests.support import ROOT

PACKAGE = ROOT / "lowlevel"
CATALOG_SQL = re.compile(
    r"\b(FROM|INTO|UPDATE) (meta|datasets|branches|departures|jobs|transactions|files|blobs|leases)\b"
)


def sources(outside):
    return [path for path in sorted(PACKAGE.rglob("*.py")) if not path.is_relative_to(PACKAGE / outside)]


def test_only_the_catalog_has_sql():
    assert [path.name for path in sources(outside="store/catalog") if CATALOG_SQL.search(path.read_text())] == []


def test_only_the_store_opens_database_sessions():
    assert [path.name for path in sources(outside="store") if re.search(r"\.database\b", path.read_text())] == []


@pytest.mark.parametrize(
    "module", ["transactions", "baselines", "changes", "inputs", "writes", "replacements", "consumers", "jobs"]
)
def test_each_rule_has_a_direct_test(module):
    tree = ast.parse((PACKAGE / f"contract/{module}.py").read_text())
    rules = {node.name for node in tree.body if isinstance(node, ast.FunctionDef) and not node.name.startswith("_")}
    tested = set(re.findall(rf"\b{module}\.(\w+)", (ROOT / "tests/contract/test_rules.py").read_text()))
    assert rules - tested - {"new_view", "written_twice"} == set()  # Those two only make a value.
