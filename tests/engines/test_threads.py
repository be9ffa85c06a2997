import threading
from concurrent.futures import ThreadPoolExecutor

from lowlevel import TransformContext, build, compute
from tests.support import Out, ids


def test_threads_that_ask_together_get_the_jobs_one_connection(store):
    together, connections = threading.Barrier(8), []

    @compute
    def job(ctx: TransformContext, out: Out):
        def connect(_):
            together.wait()
            return ctx.duckdb()

        with ThreadPoolExecutor(together.parties) as pool:
            connections.extend(pool.map(connect, range(together.parties)))
        out.get_dataframe_writer(ids(1)).write()

    build(store, job)
    assert len(set(map(id, connections))) == 1
