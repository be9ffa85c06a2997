"""`verify` catches every planted fault and passes every sound transform.

LOWLEVEL_VERIFY_SEEDS=20 makes this, and test_recipes.py, the long run.
"""

import os

import pytest

from lowlevel.testing import NondeterministicError, VerificationError, verify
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
