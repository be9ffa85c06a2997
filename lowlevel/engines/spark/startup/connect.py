"""Sessions over Spark Connect: to a server that the user named, or to the warm one."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from pyspark.sql import SparkSession
from pyspark.sql.utils import is_remote

from lowlevel.contract.errors import SetupError
from lowlevel.engines.spark.startup import defaults, folders, warm

# While this is set, `pyspark.sql.functions` builds expressions for Connect.
MODE_VARIABLE = "SPARK_CONNECT_MODE_ENABLED"
_CONNECT_SECONDS = 20


class Client:
    def __init__(self, session: SparkSession, undo: ExitStack, server_is_up: Callable[[], bool]) -> None:
        self.session = session
        self._undo = undo
        self._server_is_up = server_is_up
        _adopt_early_udfs()

    def is_alive(self) -> bool:
        return not cast(Any, self.session).is_stopped and self._server_is_up()

    def refresh(self) -> None:
        self.close()  # A new session is cheap, and the server may go idle meanwhile.

    def close(self) -> None:
        self._undo.close()


def require_client() -> None:
    try:
        import pyspark.sql.connect.session  # noqa: F401
    except ImportError as error:
        needs = "pip install grpcio grpcio-status googleapis-common-protos pandas zstandard"
        raise SetupError(f"Spark Connect needs its client, the `connect` extra: {needs}. {error}") from error


def to_remote(settings: Mapping[str, str]) -> Client:
    require_client()
    import grpc  # type: ignore[import-untyped]

    url = settings.get("spark.remote") or os.environ["SPARK_REMOTE"]
    with ExitStack() as undo:
        undo.callback(os.environ.pop, MODE_VARIABLE, None)
        session = SparkSession.builder.remote(url).getOrCreate()
        client: Any = session.client
        try:
            # PySpark by itself would try for ten minutes without a word.
            grpc.channel_ready_future(client._channel).result(timeout=_CONNECT_SECONDS)
        except grpc.FutureTimeoutError:
            _drop(session)
            raise SetupError(f"No Spark Connect server answers at {client._builder.endpoint}.") from None
        undo.callback(session.stop)
        SparkSession.builder.config(map={**defaults.EVERYWHERE, **settings, "spark.remote": url}).getOrCreate()
        return Client(session, undo.pop_all(), server_is_up=lambda: True)


def to_warm_server(settings: Mapping[str, str]) -> Client | None:
    """A session of its own on the warm server, if one is up that was started for these settings."""
    with ExitStack() as undo:
        server = undo.enter_context(warm.lease())
        if server is None or not server.serves(settings):
            return None
        client = to_loopback(server.port, server.token, undo.pop_all(), lambda: warm.running() == server)
    with ExitStack() as undo:
        undo.callback(client.close)
        share_import_path(client.session)
        undo.pop_all()
    return client


def to_loopback(port: int, token: str, undo: ExitStack, server_is_up: Callable[[], bool]) -> Client:
    from pyspark.sql.connect.client import DefaultChannelBuilder
    from pyspark.sql.connect.client.retries import DefaultPolicy
    from pyspark.sql.connect.session import SparkSession as ConnectSession

    # `token=` would insist on the name localhost, which may lead to another's socket on ::1, or to $http_proxy.
    channel = DefaultChannelBuilder(f"sc://127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)])
    channel.set("authorization", f"Bearer {token}")
    connected = ConnectSession.Builder().channelBuilder(channel).create()
    connected.client.set_retry_policies([DefaultPolicy(max_retries=3)])
    session = cast(SparkSession, connected)

    os.environ[MODE_VARIABLE] = "1"
    undo.callback(os.environ.pop, MODE_VARIABLE, None)
    undo.callback(lambda: session.stop() if server_is_up() else _drop(session))
    return Client(session, undo, server_is_up)


def share_import_path(session: Any) -> Path:
    """Tell the session's `worker_daemon` where the UDFs of a local Spark would import from. It ends with this file."""
    session.conf.get("spark.app.id")  # Any answer brings the server's name for the session.
    entries = [".", *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    note = folders.client_paths() / str(session.client._server_session_id)
    note.write_text(json.dumps([str(Path(entry).absolute()) for entry in entries]))
    return note


def _drop(session: Any) -> None:
    """Stop a session without telling a server that is not there."""
    session.release_session_on_close = False
    session.stop()


@functools.cache
def _adopt_early_udfs() -> None:
    """Let a UDF that was declared before the session, as one at the top of a module is, run over Connect.

    PySpark settles whether a UDF is for a JVM or for Connect when it is declared. Which session a build will get is
    not known then.
    """
    for module, name in (("udf", "UserDefinedFunction"), ("udtf", "UserDefinedTableFunction")):
        classic, connect = import_module(f"pyspark.sql.{module}"), import_module(f"pyspark.sql.connect.{module}")
        _forward_calls(getattr(classic, name), getattr(connect, name))


def _forward_calls(classic: Any, connect: Any) -> None:
    call_on_jvm = classic.__call__

    def call(self: Any, *args: Any, **kwargs: Any) -> Any:
        if not is_remote():
            return call_on_jvm(self, *args, **kwargs)
        return connect(self.func, self._returnType, self._name, self.evalType, self.deterministic)(*args, **kwargs)

    classic.__call__ = call
