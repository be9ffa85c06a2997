"""A transform whose check fails once."""

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel import Pipeline, TransformContext, WriteMode, build, compute
from tests.support import In, Out

VALUE = "a value of a row"


@compute
def gate(data: In, out: Out, context: TransformContext):
    rows = data.as_arrow().read()
    out.get_dataframe_writer(rows).write(WriteMode.SNAPSHOT)
    context.check("<b>small", rows.filter(pc.field("size") > 1))
    context.check("known", rows, warn=True)


TRANSFORMS = Pipeline(gate)


def play(store):
    for size in (2, 1):
        store.dataset("/in").snapshot(pa.table({"text": [VALUE], "size": [size]}))
        build(store, TRANSFORMS, raise_errors=False)
