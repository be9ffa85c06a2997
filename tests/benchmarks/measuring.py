"""Peers taking turns, and the rows of the table."""

import subprocess
import sys
import time
from pathlib import Path
from random import Random
from statistics import median

import attrs

CHECKOUT = Path(__file__).parents[2]
LOWLEVEL = (sys.executable, "-m", "lowlevel")

# A child's peak starts at its parent's size, so the parent that asks must be a small one.
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


@attrs.frozen
class Row:
    work: str
    ours: float
    peer: str
    theirs: float
    at_most: float | None = None
    """The target, as a multiple of the peer's figure."""
    faster: float | None = None
    """The target, as how many times faster than the peer."""
    unit: str = "s"

    def as_markdown(self):
        ratio = self.ours / self.theirs
        shown, target = f"{ratio:.2f}x", ""
        if self.at_most:
            target = f"at most {self.at_most:g}x: {'met' if ratio <= self.at_most else '**missed**'}"
        elif ratio < 1 and self.unit == "s":
            shown = f"{1 / ratio:.1f}x faster"
        if self.faster:
            target = f"{self.faster:g}x faster: {'met' if 1 / ratio >= self.faster else '**missed**'}"
        cells = (self.work, self._amount(self.ours), self.peer, self._amount(self.theirs), shown, target)
        return f"| {' | '.join(cells)} |"

    def _amount(self, value):
        if self.unit == "bytes":
            return f"{value / 2**20:.0f} MiB"
        return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


class Peer:
    """One way to do some work. Only `work` is timed."""

    def prepare(self, turn):
        pass

    def work(self):
        raise NotImplementedError


@attrs.frozen
class Call(Peer):
    work: object


def take_turns(peers, rounds, warm_up, first_turn=0):
    """Each peer's median time, by name. The order is shuffled, so that none always runs in the wake of another."""
    names = list(peers)
    times = {name: [] for name in names}
    for turn in range(first_turn, first_turn + warm_up + rounds):
        for name in Random(turn).sample(names, len(names)):
            peers[name].prepare(turn)
            started = time.perf_counter()
            peers[name].work()
            times[name].append(time.perf_counter() - started)
    return {name: median(each[warm_up:]) for name, each in times.items()}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done


def peak_memory(*command, **options):
    return int(run(sys.executable, "-c", _PEAK, *command, **options).stdout)
