"""Sessions over Spark Connect: to a server that the user named, or to the warm server."""

from __future__ import annotations

import json
import logging
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from pyspark.sql import SparkSession
from pyspark.sql.utils import is_remote

from lowlevel.contract.errors import SetupError
from lowlevel.engines.spark.patching import patched
from lowlevel.engines.spark.startup import defaults, folders, private_api, warm

logger = logging.getLogger(__name__)

# While this is set, `pyspark.sql.functions` builds expressions for Connect.
MODE_VARIABLE = "SPARK_CONNECT_MODE_ENABLED"
_CONNECT_SECONDS = 20


class Client:
    """A Spark Connect session that lowlevel opened. It takes over the callbacks in `undo`, and runs them on closing."""

    def __init__(self, session: SparkSession, undo: ExitStack, server_is_up: Callable[[], bool]) -> None:
        self.session = session
        self._server_is_up = server_is_up
        with undo:
            undo.enter_context(_calls_over_connect("udf", "UserDefinedFunction"))
            undo.enter_context(_calls_over_connect("udtf", "UserDefinedTableFunction"))
            self._undo = undo.pop_all()

    def is_alive(self) -> bool:
        """Whether the session is open and its server is running."""
        return not cast(Any, self.session).is_stopped and self._server_is_up()

    def refresh(self) -> None:
        """Close the session. A new one is cheap, and the server may go idle meanwhile."""
        self.close()

    def close(self) -> None:
        """Stop the session, and undo what was changed in this process for it."""
        self._undo.close()


def require_client() -> None:
    """Raise SetupError unless the packages of the Spark Connect client are installed."""
    try:
        import pyspark.sql.connect.session  # noqa: F401
    except ImportError as error:
        needs = "pip install grpcio grpcio-status googleapis-common-protos pandas zstandard"
        raise SetupError(f"Spark Connect needs its client, the `connect` extra: {needs}. {error}") from error


def to_remote(settings: Mapping[str, str]) -> Client:
    """Connect to the server that `spark.remote` or SPARK_REMOTE names."""
    require_client()
    url = settings.get("spark.remote") or os.environ["SPARK_REMOTE"]
    with ExitStack() as undo:
        undo.callback(os.environ.pop, MODE_VARIABLE, None)
        session = SparkSession.builder.remote(url).getOrCreate()
        with private_api.optional("Not checking that the Spark Connect server answers"):
            _wait_for_server(session)
        undo.callback(session.stop)
        SparkSession.builder.config(map={**defaults.EVERYWHERE, **settings, "spark.remote": url}).getOrCreate()
        logger.info("Using Spark Connect at %s", _without_credentials(url))
        return Client(session, undo.pop_all(), server_is_up=lambda: True)


def to_warm_server(settings: Mapping[str, str]) -> Client | None:
    """Open a new session on the warm server, if one is running that was started with these settings."""
    with ExitStack() as undo:
        server = undo.enter_context(warm.lease())
        if server is None:
            return None
        if not server.serves(settings):
            logger.info("Not using the warm server. %s", warm.MISMATCH)
            return None
        client = to_loopback(server.port, server.token, undo, lambda: warm.running() == server)
    logger.info("Using the warm server, process %s, on 127.0.0.1:%s", server.pid, server.port)
    return client


def to_loopback(port: int, token: str, undo: ExitStack, server_is_up: Callable[[], bool]) -> Client:
    """Open a new session on the Spark Connect server at this port of 127.0.0.1."""
    from pyspark.sql.connect.client import DefaultChannelBuilder
    from pyspark.sql.connect.client.retries import DefaultPolicy
    from pyspark.sql.connect.session import SparkSession as ConnectSession

    # `token=` would insist on the name localhost, which may lead to another user's socket on ::1, or to $http_proxy.
    channel = DefaultChannelBuilder(f"sc://127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)])
    channel.set("authorization", f"Bearer {token}")
    connected = ConnectSession.Builder().channelBuilder(channel).create()
    session = cast(SparkSession, connected)

    os.environ[MODE_VARIABLE] = "1"
    undo.callback(os.environ.pop, MODE_VARIABLE, None)
    undo.callback(lambda: session.stop() if server_is_up() else _stop_locally(session))
    connected.client.set_retry_policies([DefaultPolicy(max_retries=3)])
    undo.enter_context(import_path_shared(session))
    return Client(session, undo, server_is_up)


@contextmanager
def import_path_shared(session: Any) -> Iterator[None]:
    """Keep this process's import path in a file for the session's `worker_daemon`, which exits once it is deleted."""
    session.conf.get("spark.app.id")  # Any response carries the server's id for the session.
    entries = [".", *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    file = folders.client_paths() / str(session.client._server_session_id)
    file.write_text(json.dumps([str(Path(entry).absolute()) for entry in entries]))
    try:
        yield
    finally:
        file.unlink(missing_ok=True)


def _wait_for_server(session: Any) -> None:
    """PySpark by itself would retry silently for ten minutes."""
    import grpc  # type: ignore[import-untyped]

    channel, endpoint = session.client._channel, session.client._builder.endpoint
    try:
        grpc.channel_ready_future(channel).result(timeout=_CONNECT_SECONDS)
    except grpc.FutureTimeoutError:
        _stop_locally(session)
        raise SetupError(f"No Spark Connect server answers at {endpoint}.") from None


def _without_credentials(url: str) -> str:
    """Only the scheme, host and port."""
    return re.sub(r"(?<=://).*@", "", re.split(r"/?[;?]", url)[0])


def _stop_locally(session: Any) -> None:
    """Stop a session without telling a server that is not there."""
    session.release_session_on_close = False
    session.stop()


def _calls_over_connect(module: str, name: str) -> AbstractContextManager[None]:
    """Let a UDF that was declared before the session, as one at the top of a module is, run over Connect.

    PySpark decides whether a UDF is for a JVM or for Connect when it is declared. Which session a build will get is
    not known then.
    """
    classic = getattr(import_module(f"pyspark.sql.{module}"), name)
    connect = getattr(import_module(f"pyspark.sql.connect.{module}"), name)
    call_on_jvm = classic.__call__

    def call(self: Any, *args: Any, **kwargs: Any) -> Any:
        if not is_remote():
            return call_on_jvm(self, *args, **kwargs)
        return connect(self.func, self._returnType, self._name, self.evalType, self.deterministic)(*args, **kwargs)

    return patched(classic, "__call__", call)
