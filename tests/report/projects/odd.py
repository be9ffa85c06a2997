"""Names that look like markup, and transforms in unusual states."""

import pyarrow as pa

from lowlevel import FoundryInput, FoundryOutput, Pipeline, WriteMode, build, compute
from tests.report.projects import step
from tests.support import ids, put

MARKUP = "</script><!--<img src=x onerror=alert(1)>\"'&amp; $data ${data} 100% a+b #x"
COLUMN = MARKUP.replace("${", "{")  # Spark would expand that, so no column may have it.
SOURCE = f"/{MARKUP}/한글"
SECRET = "a value in a row"


@compute(require_incremental=True)
def insist(data: FoundryInput, out: FoundryOutput):
    out.get_dataframe_writer(ids(1)).write(WriteMode.UPDATE)


BUILT = [
    step(MARKUP, [SOURCE], ["__proto__"]),
    step("twin", [SOURCE], ["/left\u202eright"], function=insist),
]
TRANSFORMS = Pipeline(
    *BUILT, step("twin", ["__proto__"], ["/" + "long" * 200]), step("last", ["/" + "long" * 200], ["z"])
)


def play(store):
    table = pa.table({COLUMN: [SECRET]})
    put(store.dataset(SOURCE), {f"{MARKUP}.parquet": table})
    build(store, BUILT)
    put(store.dataset(SOURCE), {f"{MARKUP}.parquet": table})
    store.dataset("/unused").append(ids(1))
    store.dataset("/only on a branch", "dev").append(ids(1))
