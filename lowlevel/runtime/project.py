"""A project: a folder with a `lowlevel.toml`, which names its store, its transforms and their settings."""

from __future__ import annotations

import logging
import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lowlevel.contract.errors import ArgumentError, LowLevelError, NotFoundError
from lowlevel.runtime import typos
from lowlevel.runtime.config import CONFIG_FILE, Config
from lowlevel.runtime.graph import schedule
from lowlevel.runtime.request import Request
from lowlevel.store.records import DEFAULT_BRANCH
from lowlevel.store.store import Store
from lowlevel.store.view import View, open_view

# Whatever deals with transforms is imported on first use, since many commands need only the store.
if TYPE_CHECKING:
    from lowlevel.declare.pipeline import Pipeline
    from lowlevel.runtime.events import Listener
    from lowlevel.runtime.forecast import PlannedJob
    from lowlevel.runtime.results import BuildResult

_log = logging.getLogger(__name__)


class Project:
    """The project of a `lowlevel.toml`. Get one from `Project.open`.

    Each call reads that file and imports the project's code afresh, as a command does, so an edit counts at once.
    Afterwards `sys.path`, `sys.modules` and the environment are as they were. Such calls take turns within a process.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.config = Config.read(Path(folder).expanduser())
        self._store: Store | None = None
        self._this_thread = threading.local()

    @classmethod
    def open(cls, folder: str | os.PathLike[str] | None = None) -> Project:
        """Read a project's settings. This imports no code and opens no store.

        Args:
            folder: The folder that holds `lowlevel.toml`. By default, the nearest from the working folder upwards.
        """
        if folder is None:
            here = Path.cwd()
            folder = next((each for each in (here, *here.parents) if (each / CONFIG_FILE).is_file()), here)
        return cls(folder)

    def __repr__(self) -> str:
        return f"Project({str(self.folder)!r})"

    def __enter__(self) -> Project:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def folder(self) -> Path:
        """The folder that holds its `lowlevel.toml`."""
        return self.config.folder

    @property
    def store(self) -> Store:
        """Its store, which is created if there is none yet, as in a fresh clone."""
        with suppress(NotFoundError):
            return self.existing_store()
        from filelock import FileLock

        config = self.config
        is_local = "://" not in config.store_location
        with FileLock(Path(config.store_location, "locks", "creation")) if is_local else nullcontext():
            try:
                store = Store.create(config.store_location, config.catalog, options=config.options)
            except LowLevelError:
                # Another process may just have made it.
                with suppress(NotFoundError):
                    return self.existing_store()
                raise
        _log.info("Created a store at %s.", store.location)
        return self._keep(store)

    def existing_store(self) -> Store:
        """Its store. Raises `NotFoundError` if there is none yet."""
        config = self.config
        try:
            return self._store or self._keep(Store.open(config.store_location, config.catalog, options=config.options))
        except NotFoundError as error:
            raise NotFoundError(f"{error} `lowlevel put` or `lowlevel build` makes one.") from None

    def build(
        self,
        targets: Sequence[str] = (),
        *,
        only: bool = False,
        downstream: bool = False,
        exclude: Sequence[str] = (),
        jobs: int = 1,
        force: bool = False,
        snapshot: bool = False,
        branch: str = DEFAULT_BRANCH,
        fallback: Sequence[str] = (DEFAULT_BRANCH,),
        parameters: Mapping[str, Any] | None = None,
        listener: Listener | None = None,
        raise_errors: bool = True,
    ) -> BuildResult:
        """Run the transforms that are stale, as `lowlevel build` does. Failures are raised as by `build`.

        Args:
            targets: Transform names or output paths, to build with what they depend on. By default, all.
            only: Leave out what the targets depend on.
            downstream: Make a target of all that depends on the targets, which may then be input datasets too.
            exclude: Transform names or output paths to leave out. Their outputs are read as they are.
            jobs: How many jobs may run at once, each in a thread. At most 256.
            force: Run the targets even if they are up to date. It changes no input's type.
            snapshot: Drop the targets' baselines, so that each of their inputs is NEW_VIEW.
            branch: The only branch that is written.
            fallback: Where to find a dataset that `branch` lacks, in order.
            parameters: Values that add to the project's `[parameters]`, or override them.
            listener: Is told of each job as the build goes.
            raise_errors: With False, a job's failure is left in the result.
        """
        from lowlevel.runtime.building import build_steps

        with self.imported() as pipeline:
            request = self.request(parameters, force=force, snapshot=snapshot, branch=branch, fallback=fallback)
            self._check(self.store, pipeline, request)
            steps = schedule(pipeline.transforms, targets, only=only, downstream=downstream, exclude=exclude)
            return build_steps(self.store, steps, request, listener, jobs=jobs, raise_errors=raise_errors)

    def plan(
        self,
        targets: Sequence[str] = (),
        *,
        only: bool = False,
        downstream: bool = False,
        exclude: Sequence[str] = (),
        force: bool = False,
        snapshot: bool = False,
        branch: str = DEFAULT_BRANCH,
        fallback: Sequence[str] = (DEFAULT_BRANCH,),
        parameters: Mapping[str, Any] | None = None,
    ) -> list[PlannedJob]:
        """Tell what `build` would do with the same arguments, as `lowlevel plan` does. It writes nothing.

        Args:
            targets: Transform names or output paths, to plan with what they depend on. By default, all.
            only: As for `build`.
            downstream: As for `build`.
            exclude: As for `build`.
            force: As for `build`.
            snapshot: As for `build`.
            branch: The branch that the build would write.
            fallback: Where to find a dataset that `branch` lacks, in order.
            parameters: Those that the build would get.
        """
        from lowlevel.runtime.forecast import plan_steps

        with self.imported() as pipeline:
            request = self.request(parameters, force=force, snapshot=snapshot, branch=branch, fallback=fallback)
            self._check(self.existing_store(), pipeline, request)
            steps = schedule(pipeline.transforms, targets, only=only, downstream=downstream, exclude=exclude)
            return plan_steps(self.store, steps, request)

    def report(
        self,
        targets: Sequence[str] = (),
        *,
        branch: str = DEFAULT_BRANCH,
        fallback: Sequence[str] = (DEFAULT_BRANCH,),
        parameters: Mapping[str, Any] | None = None,
    ) -> str:
        """The lineage, timelines and builds as one HTML page, as `lowlevel report` writes it.

        Args:
            targets: Show only these transforms or outputs, and what they depend on. By default, the whole store.
            branch: The branch to show.
            fallback: Where to find a dataset that `branch` lacks, in order.
            parameters: Those that the next build would get.
        """
        from lowlevel.runtime.report.page import render
        from lowlevel.runtime.report.survey import survey

        planned = self.plan(targets, branch=branch, fallback=fallback, parameters=parameters)
        facts = survey(self.store, planned, self.request(branch=branch, fallback=fallback), whole_store=not targets)
        return render({"project": self.folder.name, "at": time.time(), **facts})

    @contextmanager
    def input_view(
        self, transform: str, dataset: str, *, branch: str = DEFAULT_BRANCH, fallback: Sequence[str] = (DEFAULT_BRANCH,)
    ) -> Iterator[View]:
        """A pinned view of an input, with the types and ranges that a transform would get now.

        Args:
            transform: The transform's name, or the path of one of its outputs.
            dataset: The input's path.
            branch: The branch of the build.
            fallback: Where to find a dataset that `branch` lacks, in order.
        """
        from lowlevel.declare.digest.code import Digests
        from lowlevel.runtime.planning import Heads, Logic, pin_plan, plan_job

        with self.imported() as pipeline:
            store, request = self.existing_store(), self.request(branch=branch, fallback=fallback)
            typos.warn_of_unknown_branches(store, request.branch, *request.fallback)
            named = [step.transform for step in schedule(pipeline.transforms, [transform]) if step.is_target]
            readers = [each for each in named if dataset in each.input_paths]
            if not readers:
                paths = ", ".join(named[0].input_paths)
                raise NotFoundError(f"{transform} does not read {dataset}. It reads: {paths}.")
            if len(readers) > 1:
                raise ArgumentError(f"Several transforms are called {transform}. Give the path of an output instead.")
            logic = Logic.of(readers[0], request, Digests())
        with store.lease() as lease:
            with lease.reader() as reader:
                plan = plan_job(reader, logic, Heads.read(reader, logic.transform, request), request)
            plan, position = pin_plan(lease, logic, plan, request), logic.transform.input_paths.index(dataset)
            head, status = plan.heads.inputs[position], plan.inputs[position]
            with open_view(lease, head.transaction, store.spark_settings, status) as view:
                yield view

    @contextmanager
    def imported(self) -> Iterator[Pipeline]:
        """Import the project's code for a `with` block, and give its transforms. Calls inside share that import."""
        from lowlevel.runtime import importing

        if pipeline := getattr(self._this_thread, "pipeline", None):
            yield pipeline
            return
        self._read_config_again()
        with importing.imported(self.config, self.request().spark_start_settings([])) as self._this_thread.pipeline:
            try:
                yield self._this_thread.pipeline
            finally:
                del self._this_thread.pipeline

    def request(
        self,
        parameters: Mapping[str, Any] | None = None,
        *,
        force: bool = False,
        snapshot: bool = False,
        branch: str = DEFAULT_BRANCH,
        fallback: Sequence[str] = (DEFAULT_BRANCH,),
    ) -> Request:
        """Internal: the project's settings, with the choices of one build."""
        config = self.config
        merged = {**config.parameters, **(parameters or {})}
        return Request(force, snapshot, branch, fallback, merged, config.spark, config.profiles)

    def close(self) -> None:
        """Close its store, if that is open. A `with` block does so too."""
        store, self._store = self._store, None
        if store is not None:
            store.close()

    def _read_config_again(self) -> None:
        old, self.config = self.config, Config.read(self.folder)
        new = self.config
        if (old.store_location, old.catalog, old.options) != (new.store_location, new.catalog, new.options):
            self._store = None
        elif self._store:
            self._keep(self._store)

    def _keep(self, store: Store) -> Store:
        store.spark_settings = self.request().spark_start_settings([])
        self._store = store
        return store

    def _check(self, store: Store, pipeline: Pipeline, request: Request) -> None:
        from lowlevel.runtime.importing import check_not_from_earlier_import

        check_not_from_earlier_import(request.parameters, self.config)
        typos.check_parameter_names(request.parameters, self.config.parameters, pipeline)
        typos.warn_of_unknown_branches(store, request.branch, *request.fallback)
