"""Strikes one operation before and after each of its catalog and file calls, and checks the store each time.

python -m tests.faults.simulation --faults 10000     # the long run
python -m tests.faults.simulation --seed 7 --fault 31  # replay one
"""

import itertools
import shutil
import tempfile
from collections import Counter
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import click

from lowlevel import CommitUnknownError, Listener, Store, StoreError, build
from tests.faults.histories import History
from tests.faults.machine import RETURN, Interrupted, Kind, Machine, faults_in
from tests.faults.pipeline import DATASETS, assert_no_garbage, assert_recomputed, content


def state_of(store):
    """All that a user can see of every branch."""
    datasets = [store.dataset(path, branch) for path in DATASETS for branch in store.dataset(path).branches()]
    return {(each.path, each.branch): (each.head().id, len(each.files()), content(each)) for each in datasets}


class Simulation:
    def __init__(self, seed, folder):
        self.seed = seed
        self.history = History(seed)
        self._original, self._copy = folder / "original", folder / "copy"
        with Machine(self._original).installed(), Store.create(self._original) as store:
            self._operation = self.history.play(store)
            self._states = [state_of(store)]
        with self._on_a_copy() as (machine, store):
            self._note_states(store)
        with self._on_a_copy() as (machine, store), machine.armed():
            self._operation(store)
        self.faults = list(faults_in([*machine.calls, RETURN]))

    def strike(self, number):
        fault = self.faults[number]
        try:
            self._strike(fault)
        except Exception as error:
            raise AssertionError(
                f"{self.history.operation}, {fault}\n{type(error).__name__}: {error}\n"
                f"Replay: python -m tests.faults.simulation --seed {self.seed} --fault {number}"
            ) from error

    def _note_states(self, store):
        """The states that the operation passes through when nothing fails: one for each commit."""
        if self.history.operation == "build":
            listener = Listener()
            listener.job_finished = lambda _: self._states.append(state_of(store))
            self._operation(store, listener=listener)
        else:
            self._operation(store)
            self._states.append(state_of(store))
        is_invisible = self.history.operation in ("compact", "gc")
        assert not is_invisible or self._states[0] == self._states[1], f"seed {self.seed}: upkeep changed a view"
        if self.history.operation in ("promote", "unpromote"):
            moved = {key[0] for key, state in self._states[0].items() if state != self._states[1].get(key)}
            assert moved == set(DATASETS), f"seed {self.seed}: only {moved} moved"

    def _strike(self, fault):
        with self._on_a_copy() as (machine, store):
            with machine.armed(fault):
                allowed = self._states
                try:
                    self._operation(store)
                    allowed = self._states[-1:]
                    assert fault.kind is not Kind.INTERRUPT, "Ctrl-C was swallowed"
                    machine.perform(RETURN, lambda: None)
                except Interrupted:
                    pass
                except CommitUnknownError:
                    assert fault.kind is Kind.OUTAGE, "the catalog could have been asked"
                except (StoreError, OSError):
                    # A failure that is reported has committed nothing, bar the jobs of a build that had finished.
                    allowed = self._states[:-1]
            assert machine.has_struck, "the calls differ from those of the first run"
            if fault.kind in (Kind.DEATH, Kind.POWER_CUT):
                store.close()
                store = Store.open(self._copy)
                store.gc(older_than=timedelta(0))
            with store:
                store.check()
                state = state_of(store)
                assert state in allowed, f"found {state}, but expected one of {allowed}"
                build(store, self.history.pipeline)
            with Store.open(self._copy) as store:
                store.gc(older_than=timedelta(0))
                assert_recomputed(store, state["/raw", "master"][-1])
                assert_no_garbage(store)

    @contextmanager
    def _on_a_copy(self):
        shutil.rmtree(self._copy, ignore_errors=True)
        shutil.copytree(self._original, self._copy, copy_function=shutil.copyfile)
        with Machine(self._copy).installed() as machine, Store.open(self._copy) as store:
            yield machine, store


@click.command(help=__doc__.partition("\n")[0])
@click.option("--faults", "at_least", default=1, help="Go on to further seeds until this many faults have struck.")
@click.option("--seed", "first_seed", default=0, help="The first seed.")
@click.option("--fault", "only", type=int, help="Replay this one fault of the seed.")
def main(at_least, first_seed, only):
    by_kind, by_operation = Counter(), Counter()
    for seed in itertools.count(first_seed):
        with tempfile.TemporaryDirectory() as folder:
            simulation = Simulation(seed, Path(folder))
            numbers = range(len(simulation.faults)) if only is None else [only]
            for number in numbers:
                simulation.strike(number)
        by_kind.update(simulation.faults[number].kind.name for number in numbers)
        by_operation[simulation.history.operation] += len(numbers)
        click.echo(f"seed {seed}: {simulation.history.operation} withstood {len(numbers)} faults")
        if by_kind.total() >= at_least:
            break
    click.echo(f"{by_kind.total()} faults, no failure: {dict(by_operation)} {dict(by_kind)}")


if __name__ == "__main__":
    main()
