"""The example that `lowlevel demo` runs."""

import inspect
from typing import Annotated

import click
import pyarrow as pa

from lowlevel.cli.build_output import TerminalListener
from lowlevel.cli.terminal import print_table, say
from lowlevel.contract.enums import ModificationType, ReadRange, TransactionType, WriteMode
from lowlevel.declare.decorators import compute
from lowlevel.declare.markers import Input, Output
from lowlevel.job.inputs import FoundryInput
from lowlevel.job.outputs import FoundryOutput
from lowlevel.runtime.building import build
from lowlevel.store.store import Store

_SEPTEMBER = [(15, "Blond", "Blue"), (16, "Red", "Green"), (17, "Black", "Brown"), (18, "Brown", "Brown")]
_STEPS = [
    (
        "The first file arrives. With no earlier build to go by, the input is a NEW_VIEW.",
        (TransactionType.SNAPSHOT, "september.parquet", [*_SEPTEMBER, (19, "Blond", "Brown")]),
    ),
    (
        "A second file is appended, with students 20 (brown eyes) and 21 (blue). Only these two are read.",
        (TransactionType.APPEND, "october.parquet", [(20, "Brown", "Brown"), (21, "Black", "Blue")]),
    ),
    (
        "The first file is corrected: 19 has green eyes. Adding rows cannot fix that, so the transform rebuilds.",
        (TransactionType.UPDATE, "september.parquet", [*_SEPTEMBER, (19, "Blond", "Green")]),
    ),
]


@compute
def brown_eyes(
    students: Annotated[FoundryInput, Input("/School/students")],
    brown: Annotated[FoundryOutput, Output("/School/brown_eyes")],
) -> None:
    """Process only the new rows if the input just grew, and rebuild otherwise."""
    if students.modification_type() in (ModificationType.UNCHANGED, ModificationType.APPENDED):
        part, mode = ReadRange.UNPROCESSED, WriteMode.UPDATE
    else:
        part, mode = ReadRange.ENTIRE_VIEW, WriteMode.SNAPSHOT
    brown.get_dataframe_writer(students.read_for_range(part).filter("eye = 'Brown'")).write(mode)


def play(folder: str) -> None:
    """Print the transform, and build it after each change to its input, in a new store in `folder`."""
    say("This transform keeps the students with brown eyes:", bold=True)
    click.echo(f"\n{inspect.getsource(brown_eyes)}")
    with Store.create(folder) as store:
        for number, (caption, (kind, path, students)) in enumerate(_STEPS, start=1):
            say(f"{number}. {caption}", bold=True)
            with store.dataset("/School/students").transaction(kind) as txn:
                txn.write_table(pa.table(list(zip(*students, strict=True)), names=["id", "hair", "eye"]), path)
            say()
            with TerminalListener() as listener:
                build(store, brown_eyes, listener=listener)
            say()
            kept = store.dataset("/School/brown_eyes").read().sort_by("id")
            print_table(kept.column_names, (list(row.values()) for row in kept.to_pylist()))
            say()
    say("`lowlevel init DIR` makes a project like this one for you to change.")
