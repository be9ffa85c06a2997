"""`verify` passes every recipe of the examples. LOWLEVEL_VERIFY_SEEDS=20 makes this the long run."""

import os

import pytest

from examples_java_parity.samples import RECIPES
from lowlevel.testing import verify


@pytest.mark.slow
@pytest.mark.usefixtures("spark")
@pytest.mark.parametrize("name", RECIPES)
@pytest.mark.parametrize("seed", range(int(os.environ.get("LOWLEVEL_VERIFY_SEEDS", 1))))
def test_passes(name, seed):
    recipe = RECIPES[name]
    assert verify(recipe.transform, recipe.inputs, seed=seed, rounds=1, **recipe.keywords).builds > 1
