"""`build --watch`: builds again whenever a dataset of the pipeline gets a commit, or the project is edited."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, redirect_stdout, suppress
from pathlib import Path
from typing import TypeVar

import click

from lowlevel.cli.failures import describe_failure, wants_traceback
from lowlevel.cli.project import imported, store_to_write
from lowlevel.contract.errors import LowLevelError
from lowlevel.contract.names import printable
from lowlevel.declare.digest import code as digest
from lowlevel.declare.digest.files import data_in, python_files_in
from lowlevel.declare.pipeline import Pipeline
from lowlevel.engines.spark.startup import launch
from lowlevel.runtime.config import CONFIG_FILE, Config
from lowlevel.runtime.project import Project
from lowlevel.runtime.request import Request
from lowlevel.store.store import Store

_POLL_SECONDS = 0.2

_Key = TypeVar("_Key")
Stamps = dict[Path, tuple[int, int, int]]


def keep_building(folder: Path, request: Request, build: Callable[..., object]) -> None:
    """Build until interrupted. A build that fails, or code that does not import, is reported and waits for a change.

    `request` names the branches to watch. `build` takes the project, and after the first time `force` and `snapshot`.
    """
    code = _Code(folder)
    earlier: Config | None = None
    has_built = False
    while True:
        code.forget()
        launch.forget_if_dead()
        datasets: _Datasets | None = None
        try:
            project = Project.open(folder)
            if earlier and (earlier.spark, earlier.profiles) != (project.config.spark, project.config.profiles):
                launch.stop()
            earlier = project.config
            with ExitStack() as stack:
                with redirect_stdout(sys.stderr):
                    pipeline = stack.enter_context(imported(project))
                code.follow(pipeline)
                if code.change():
                    continue  # What was imported may not be what its digest was taken from.
                datasets = _Datasets(store_to_write(project), pipeline, request)
                build(project, **({"force": False, "snapshot": False} if has_built else {}))
            has_built = True
        except (LowLevelError, OSError, click.UsageError) as error:
            text = describe_failure(error) if wants_traceback() else str(error)
            click.secho(f"Error: {printable(text, keep_lines=True)}", fg="red", err=True)
        if datasets:
            datasets.accept_own_commits()
        launch.refresh()
        try:
            click.secho("Watching for commits and edits. Ctrl-C stops.", dim=True, err=True)
            change = _wait(code, datasets)
        except KeyboardInterrupt:
            return
        click.secho(f"\n{time.strftime('%H:%M:%S')} {printable(change)} changed.", bold=True, err=True)


def _wait(code: _Code, datasets: _Datasets | None) -> str:
    while True:
        started = time.monotonic()
        if change := code.change() or (datasets.change() if datasets else None):
            time.sleep(_POLL_SECONDS / 4)  # An editor saves in several steps.
            return change
        # However large the project, polling takes a tenth of the time at most.
        time.sleep(max(_POLL_SECONDS, 10 * (time.monotonic() - started)))


class _Code:
    """The project's settings and modules, and any other file that its transforms count as their code."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._kept = set(sys.modules)
        self._elsewhere: set[Path] = set()
        self._packages: set[Path] = set()
        self._stamps: Stamps = {}

    def forget(self) -> None:
        """Have the next import read every file again."""
        self._stamps = self._stamp()
        files = {str(path) for path in self._stamps}
        folders = {str(parent) for path in self._stamps for parent in path.parents}
        candidates = (name for name in sys.modules.keys() - self._kept if name.partition(".")[0] != "lowlevel")
        for name in [name for name in candidates if _is_made_of(sys.modules[name], files, folders)]:
            del sys.modules[name]

    def follow(self, pipeline: Pipeline) -> None:
        """Watch the files of these transforms too."""
        digests = digest.Digests()
        codes = [transform.code_in(digests) for transform in pipeline.transforms]
        files = {Path(path) for code in codes for path in (*code.data, *(each.file for each in code.sources))}
        self._packages = {each.package_folder for code in codes for each in code.sources if each.package_folder}
        found = files - self._stamps.keys()
        self._elsewhere |= found
        self._stamps |= _stamps_of(found)

    def change(self) -> str | None:
        path = _first_difference(self._stamps, self._stamp())
        return os.path.relpath(path, self._folder) if path else None

    def _stamp(self) -> Stamps:
        data = (Path(path) for package in self._packages for path in data_in(package))
        return _stamps_of([self._folder / CONFIG_FILE, *python_files_in(self._folder), *data, *self._elsewhere])


class _Datasets:
    """Where the pipeline's datasets stood when the last build saw them."""

    def __init__(self, store: Store, pipeline: Pipeline, request: Request) -> None:
        self._store = store
        self._outputs = {path for transform in pipeline.transforms for path in transform.output_paths}
        inputs = {path for transform in pipeline.transforms for path in transform.input_paths}
        self._lookups = request.lookups(inputs | self._outputs)
        # Taken before the build, so that a commit that lands during it starts the next.
        self._heads = self._read()

    def accept_own_commits(self) -> None:
        with suppress(LowLevelError):
            self._heads |= {path: head for path, head in self._read().items() if path in self._outputs}

    def change(self) -> str | None:
        with suppress(LowLevelError):  # An unreachable catalog is tried again at the next poll.
            return _first_difference(self._heads, self._read())
        return None

    def _read(self) -> dict[str, int | None]:
        with self._store.reader() as reader:
            heads = zip(self._lookups, reader.find_heads(self._lookups), strict=True)
        return {path: head.transaction.id if head else None for (path, _), head in heads}


def _stamps_of(paths: Iterable[Path]) -> Stamps:
    stamps: Stamps = {}
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            stamps[path] = (status.st_mtime_ns, status.st_size, status.st_ino)
    return stamps


def _is_made_of(module: object, files: set[str], folders: set[str]) -> bool:
    """A package without an `__init__.py` has no file, but keeps its old modules as attributes."""
    members = getattr(module, "__dict__", {})
    if file := members.get("__file__"):
        return file in files
    return not folders.isdisjoint(members.get("__path__", ()))


def _first_difference(before: Mapping[_Key, object], after: Mapping[_Key, object]) -> _Key | None:
    return next((key for key in {**before, **after} if before.get(key) != after.get(key)), None)
