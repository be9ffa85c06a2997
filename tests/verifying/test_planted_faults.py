"""`verify` catches every planted fault and passes every sound transform.

LOWLEVEL_VERIFY_SEEDS=20 makes this, and test_recipes.py, the long run.
"""

import os

import pytest

from lowlevel.testing import NondeterministicError, VerificationError, verify
from tests.verifying import planted_corrections
from tests.verifying.planted import FAULTS, SOUND

SEEDS = range(int(os.environ.get("LOWLEVEL_VERIFY_SEEDS", 1)))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", FAULTS)
def test_catches(name, seed):
    # One history, as on Spark.
    with pytest.raises(VerificationError) as caught:
        verify(*FAULTS[name], seed=seed, rounds=1, shrink_seconds=0)
    assert not isinstance(caught.value, NondeterministicError)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", SOUND)
def test_passes(name, seed):
    assert verify(*SOUND[name], seed=seed, rounds=1).builds >= 8


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", planted_corrections.FAULTS)
def test_catches_and_explains_a_wrong_replacement(name, seed):
    transform, inputs, words = planted_corrections.FAULTS[name]
    with pytest.raises(VerificationError) as caught:
        verify(transform, inputs, seed=seed, rounds=1, shrink_seconds=0)
    assert words in str(caught.value)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", planted_corrections.SOUND)
def test_passes_a_right_replacement(name, seed):
    assert verify(*planted_corrections.SOUND[name], seed=seed, rounds=1).builds >= 8
