"""A slice of the simulation. docs/reliability.md has the command for the long run."""

import random

import pytest

from tests.faults.histories import OPERATIONS
from tests.faults.machine import Kind
from tests.faults.simulation import Simulation


def a_slice(simulation, size):
    """Every fault at a commit that writes, up to `size`, and as many of the others."""
    chance, numbers = random.Random(simulation.seed), []
    for at_commit in (True, False):
        alike = [
            number
            for number, fault in enumerate(simulation.faults)
            if (fault.call.name in ("commit", "return") and fault.call.detail != "(read)") == at_commit
        ]
        numbers += chance.sample(alike, min(size, len(alike)))
    return numbers


@pytest.mark.parametrize("seed", range(len(OPERATIONS)), ids=OPERATIONS)
def test_no_fault_loses_or_doubles_a_row(seed, tmp_path):
    simulation = Simulation(seed, tmp_path)
    assert {fault.kind for fault in simulation.faults} == set(Kind)
    for number in a_slice(simulation, 12):
        simulation.strike(number)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(len(OPERATIONS), 2 * len(OPERATIONS)), ids=OPERATIONS)
def test_a_wider_slice_on_other_histories(seed, tmp_path):
    simulation = Simulation(seed, tmp_path)
    for number in a_slice(simulation, 35):
        simulation.strike(number)


def test_a_listing_that_fails_is_not_taken_for_an_empty_folder(tmp_path):
    simulation = Simulation(OPERATIONS.index("build"), tmp_path)
    numbers = [
        number
        for number, fault in enumerate(simulation.faults)
        if fault.kind is Kind.ERROR and fault.call.name == "scandir" and fault.call.detail.endswith("/receipts")
    ]
    assert numbers
    for number in numbers:
        simulation.strike(number)


def test_a_seed_gives_the_same_faults_again(tmp_path):
    def faults(folder):
        return [(fault.kind, fault.after, fault.call.name) for fault in Simulation(1, tmp_path / folder).faults]

    assert faults("first") == faults("second")
