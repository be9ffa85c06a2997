"""The public API is documented whole, and its reference page is current."""

import re

import pytest

from tests import reference

EXPORTED = reference.exported()
ITEMS = [*EXPORTED, *(member for item in EXPORTED if item.is_class for member in reference.members(item))]


def test_every_public_name_has_a_docstring():
    assert len(ITEMS) > 300
    assert [item.path for item in ITEMS if not item.docstring] == []


def test_every_argument_is_described_and_typed():
    wrong = []
    for function in (item for item in ITEMS if item.is_function):
        arguments = reference.arguments(function)
        if reference.described_arguments(function) != {each.name for each in arguments}:
            wrong.append(function.path)
        wrong += [f"{function.path}({each.name})" for each in arguments if str(each.annotation) in ("None", "Any")]
    assert wrong == []


@pytest.mark.parametrize("name", ["Lease", "Reader", "Request", "Ranges", "Session", "TableSpec", "Baseline"])
def test_no_internal_class_is_part_of_a_public_signature(name):
    signatures = re.findall(r"`[\w.]+(?:\(|: )[^`]*`", reference.render())
    assert [each for each in signatures if re.search(rf"\b{name}\b", each)] == []


def test_the_page_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.render(), "Run `python -m tests.reference`."
