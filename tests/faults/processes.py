"""Real processes that start in milliseconds, because they are forked from a server that has done the imports."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

import psutil

PATIENCE_SECONDS = 180
"""Only a hang waits this long."""

context = multiprocessing.get_context("forkserver")
context.set_forkserver_preload(["tests.faults.pipeline", "lowlevel.engines.arrow.frames", "pandas"])

_barrier = None


def together(function, arguments):
    """Call `function` with each tuple of arguments, in processes that start at one moment. Returns the results."""
    barrier = context.Barrier(len(arguments))
    with ProcessPoolExecutor(len(arguments), context, initializer=_keep, initargs=(barrier,)) as pool:
        return [future.result() for future in [pool.submit(_call, function, each) for each in arguments]]


def meet():
    """Wait until every process of `together` has come here."""
    _barrier.wait(PATIENCE_SECONDS)


def wait_until(condition, what):
    give_up = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < give_up, f"gave up waiting until {what}"
        time.sleep(0.01)


def is_running(process):
    """A zombie has ended, though in a container no one may ever collect it."""
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _keep(barrier):
    global _barrier
    _barrier = barrier


def _call(function, arguments):
    meet()
    return function(*arguments)
