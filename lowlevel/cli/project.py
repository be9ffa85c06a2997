"""The project of the running command."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from lowlevel.cli.failures import summary_of
from lowlevel.contract.errors import LowLevelError, NotFoundError, ProjectImportError, SetupError
from lowlevel.contract.names import printable
from lowlevel.runtime.project import Project
from lowlevel.store.dataset import Dataset
from lowlevel.store.store import Store

if TYPE_CHECKING:
    from lowlevel.declare.pipeline import Pipeline


def current_project() -> Project:
    """The one that `--project` names, or the nearest from here upwards."""
    return Project.open(click.get_current_context().find_root().params.get("project"))


def current_store() -> Store:
    """The current project's store, which must exist."""
    return current_project().existing_store()


def store_to_write(project: Project) -> Store:
    """The project's store. If it has to be created, the user is told."""
    try:
        return project.existing_store()
    except NotFoundError:
        click.echo(printable(f"Created a store at {project.store.location}."), err=True)
        return project.store


def existing_dataset(path: str, branch: str) -> Dataset:
    """A dataset of the current project. A missing one is an error that offers the nearest name."""
    dataset = current_store().dataset(path, branch)
    dataset.head()
    return dataset


@contextmanager
def imported(project: Project) -> Iterator[Pipeline]:
    """`Project.imported`, with an error in the project's code cut down to its message and the author's own lines."""
    with ExitStack() as stack:
        try:
            pipeline = stack.enter_context(project.imported())
        except Exception as error:
            prefix = "" if isinstance(error, LowLevelError) else "The project's code could not be imported.\n"
            kind = SetupError if isinstance(error, SetupError) else ProjectImportError
            raise kind(prefix + summary_of(error)) from error
        yield pipeline
