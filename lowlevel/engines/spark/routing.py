"""Forwards calls on the process's Spark session to a job's own session, within that job's threads.

Much PySpark code takes its session from `getOrCreate()` or from a global, and must find the job's views and settings
there. `Thread.start` is patched only while a job runs. The patches of SparkSession and DataFrame stay, because a job's
session and frames may be used after it has ended. Importing this module loads no PySpark.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import wraps
from typing import Any

from lowlevel.engines.spark.patching import patched
from lowlevel.engines.spark.sharing import Shared

_PARENT, _HAS_ENDED = "_lowlevel_parent", "_lowlevel_has_ended"
_CLASSIC, _CONNECT = "pyspark.sql.session", "pyspark.sql.connect.session"

_ROUTE = "_lowlevel_route"

# Holds the function that gives a job's session, until that job ends.
_Route = list[Callable[[], Any]]
_route: ContextVar[_Route] = ContextVar("route")
_lock = threading.Lock()
_patched_classes: set[type] = set()
_thread_patch = Shared()


@contextmanager
def to(own_session: Callable[[], Any] | None) -> Iterator[None]:
    """Route to the session that this function gives, which is called only once Spark is used. None turns it off."""
    _patch_pyspark()
    route = [own_session] if own_session else []
    token = _route.set(route)
    try:
        with _new_threads_routed():
            yield
    finally:
        route.clear()
        _route.reset(token)


@contextmanager
def copied_from(parent: Any, session: Any) -> Iterator[None]:
    """Mark a job's session as a copy. After the block, it and its frames forward to the parent, or to a later job."""
    _patch_pyspark()
    _state(session)[_PARENT] = parent
    try:
        with _new_threads_routed():  # The job may have been the first to import PySpark.
            yield
    finally:
        _state(session)[_HAS_ENDED] = True


def _state(value: object) -> dict[str, Any]:
    state: dict[str, Any] = object.__getattribute__(value, "__dict__")
    return state


def _current_route() -> _Route:
    route = _route.get(None)
    return vars(threading.current_thread()).get(_ROUTE, []) if route is None else route


def _resolve(session: Any, *, in_constructor: bool = False) -> Any:
    """The session that a call on this one should go to, in this thread."""
    shared = _parent_of(session)
    own_session = next(iter(_current_route()), None)  # Another thread may empty the list at any time.
    if own_session and not in_constructor and _is_default(shared):
        own = own_session()
        if _parent_of(own) is shared:
            return own
    return shared if _HAS_ENDED in _state(session) else session


def _parent_of(session: Any) -> Any:
    return session if session is None else _state(session).get(_PARENT, session)


def _is_default(session: Any) -> bool:
    """A session that a caller made with `newSession()` is theirs alone."""
    kind = type(session)
    if kind.__module__ == _CONNECT:
        return session is kind._default_session or session is getattr(kind._active_session, "session", None)
    return session is kind._instantiatedSession or session is _parent_of(kind._activeSession)


def _patch_pyspark() -> None:
    for name in (_CLASSIC, _CONNECT):
        kind = getattr(sys.modules.get(name), "SparkSession", None)
        with _lock:
            if kind is None or kind in _patched_classes:
                continue
            _patched_classes.add(kind)
            kind.__getattribute__ = _session_attribute
            if name == _CLASSIC:
                kind.getActiveSession = _active_session_outside_jobs(kind)
                _route_frames()
            else:
                kind.__del__ = _unrouted(kind.__del__)


def _new_threads_routed() -> AbstractContextManager[None]:
    """Patch `Thread.start` until the last job has ended, unless the process has no PySpark."""
    return _thread_patch.held(threading.Thread, _patch_thread_start) if _patched_classes else nullcontext()


def _patch_thread_start() -> AbstractContextManager[None]:
    """A thread inherits no context, so one that a job starts is marked as the job's."""
    start = threading.Thread.start

    @wraps(start)
    def start_in_job(thread: threading.Thread) -> None:
        if route := _current_route():
            vars(thread)[_ROUTE] = route
        start(thread)

    return patched(threading.Thread, "start", start_in_job)


def _active_session_outside_jobs(kind: Any) -> Any:
    """`createDataFrame` makes its session the active one of every thread."""
    find = kind.getActiveSession

    @wraps(find)
    def active_session() -> Any:
        session = _parent_of(find())
        if type(session) is kind and not hasattr(kind, "_should_update_active_session"):
            # Older versions have just tied every RDD's toDF() to the JVM's active session.
            sys.modules[_CLASSIC]._monkey_patch_RDD(session)
        return session

    return staticmethod(active_session)


def _unrouted(finalize: Callable[[Any], None]) -> Callable[[Any], None]:
    """A session that is collected closes its client, which must not be its parent's."""

    def finalize_itself(session: Any) -> None:
        _state(session).pop(_HAS_ENDED, None)
        token = _route.set([])
        try:
            finalize(session)
        finally:
            _route.reset(token)

    return finalize_itself


def _session_attribute(session: Any, name: str) -> Any:
    if not name.startswith("__"):
        session = _resolve(session, in_constructor=sys._getframe(1).f_code is type(session).__init__.__code__)
    return object.__getattribute__(session, name)


def _route_frames() -> None:
    """A JVM's frame is tied to its session. A Spark Connect frame is not, and follows without help."""
    frames = sys.modules.get("pyspark.sql.classic.dataframe") or sys.modules["pyspark.sql.dataframe"]
    frames.DataFrame._session = property(_frame_session, _setter("_session"))
    frames.DataFrame._jdf = property(_frame_plan, _setter("_jdf"))


def _setter(name: str) -> Callable[[object, object], None]:
    return lambda frame, value: _state(frame).__setitem__(name, value)


def _frame_session(frame: object) -> Any:
    return _resolve(_state(frame)["_session"])


def _frame_plan(frame: object) -> Any:
    state = _state(frame)
    session = _frame_session(frame)
    if session is state["_session"]:
        return state["_jdf"]
    moved_to, moved = state.get("_lowlevel_moved", (None, None))
    if moved_to is not session:
        sql = _state(session)["_jvm"].org.apache.spark.sql
        datasets = sql.classic.Dataset if "pyspark.sql.classic" in sys.modules else sql.Dataset
        moved = datasets.ofRows(_state(session)["_jsparkSession"], state["_jdf"].logicalPlan())
        state["_lowlevel_moved"] = (session, moved)
    return moved
