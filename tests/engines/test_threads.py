import threading
from concurrent.futures import ThreadPoolExecutor

from lowlevel import TransformContext, build, compute
from tests.support import Out, ids, run_python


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


def test_a_thread_that_outlives_the_main_one_can_read_and_build(tmp_path):
    script = """
import threading
from lowlevel import Store, build
from tests.support import copier, ids

store = Store.create("store")
for _ in range(2):
    store.dataset("/in").append(ids(*range(70_000)))

def late():
    threading.main_thread().join()
    build(store, copier())
    print(store.dataset("/out").read().num_rows)

threading.Thread(target=late).start()
"""
    assert run_python(script, tmp_path) == "140000\n"
