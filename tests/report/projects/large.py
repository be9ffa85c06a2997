"""Over 200 datasets, one of which has 10,000 transactions."""

import random

from lowlevel import FoundryInput, FoundryOutput, Pipeline, TransactionType, WriteMode, build, compute
from lowlevel.store.catalog import commits
from lowlevel.store.records import Blob, StagedFile
from tests.report.projects import step
from tests.support import ids

EVENTS = "/Web/Raw/events"


@compute
def note_type(data: FoundryInput, out: FoundryOutput):
    out.get_dataframe_writer(ids(len(str(data.modification_type())))).write(WriteMode.SNAPSHOT)


def _layers(chance):
    layer = [f"/Plant/Raw/line_{number:02}" for number in range(40)]
    for stage in ("Clean", "Joined", "Daily", "Marts"):
        following = [f"/Plant/{stage}/line_{number:02}" for number in range(40)]
        for number, path in enumerate(following):
            lookup = [chance.choice(layer[: number or None][-4:])] * (stage != "Clean" and number % 3 == 1)
            yield step(f"{stage.lower()}_{number:02}", [layer[number], *lookup], [path])
        layer = following


WATCHERS = [step(name, [EVENTS], [f"/Web/{name}"], function=note_type) for name in ("sessions", "alerts")]
TRANSFORMS = Pipeline(*_layers(random.Random(0)), *WATCHERS)


def _list_events(store, numbers):
    """Straight into the catalog, which is all that a report reads, as 10,000 commits would take half a minute."""
    with store.database.writing() as session:
        for number in numbers:
            kind = TransactionType.SNAPSHOT if number == 1_500 else TransactionType.APPEND
            file = StagedFile(f"{number}.json", Blob(f"event-{number}", 100, "none"))
            commits.apply(session, [commits.Draft(EVENTS, "master", kind, (file,))], None, "")


def play(store):
    _list_events(store, range(7_000))
    build(store, WATCHERS)
    _list_events(store, range(7_000, 9_999))
    build(store, WATCHERS[1])
    _list_events(store, [9_999])
    for number in range(40):
        store.dataset(f"/Plant/Raw/line_{number:02}").append(ids(number))
    build(store, TRANSFORMS, targets=[f"marts_{number:02}" for number in range(6)])
