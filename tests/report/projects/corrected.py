"""A table whose rows are corrected, and a transform that follows it."""

from lowlevel import IncrementalOptions, Pipeline, ReadRange, WriteMode, build, compute, use_incremental_options
from tests.support import In, Out, ids, replace


@use_incremental_options(IncrementalOptions.TRACK_REMOVED_ROWS)
@compute
def follow(data: In, out: Out):
    rows = data.as_arrow()
    out.get_dataframe_writer(ids()).replacing(rows.read_removed()).write(WriteMode.UPDATE)
    out.get_dataframe_writer(rows.read_for_range(ReadRange.UNPROCESSED)).write(WriteMode.UPDATE)


TRANSFORMS = Pipeline(follow)


def play(store):
    store.dataset("/in").append(ids(*range(9)))
    for keys in (ids(1, 2), ids(3, 4, 5)):
        build(store, TRANSFORMS)
        replace(store.dataset("/in"), ids(), keys)
