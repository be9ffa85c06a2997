"""Makes a process's Spark session stand for a job's own one, within that job's threads.

Much PySpark code takes its session from `getOrCreate()` or from a global, and must find the job's views and settings
there. Importing this module loads no PySpark.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

_PARENT, _HAS_ENDED = "_lowlevel_parent", "_lowlevel_has_ended"
_CLASSIC, _CONNECT = "pyspark.sql.session", "pyspark.sql.connect.session"

_ROUTE = "_lowlevel_route"

# Holds the function that gives a job's session, until that job ends.
_Route = list[Callable[[], Any]]
_route: ContextVar[_Route] = ContextVar("route")
_lock = threading.Lock()
_patched: set[type] = set()


@contextmanager
def to(own_session: Callable[[], Any] | None) -> Iterator[None]:
    """Route to the session that this function gives, which is asked only once Spark is used. None turns routing off."""
    _install()
    route = [own_session] if own_session else []
    token = _route.set(route)
    try:
        yield
    finally:
        route.clear()
        _route.reset(token)


@contextmanager
def copied_from(parent: Any, session: Any) -> Iterator[None]:
    """Afterwards, whatever has kept this session or one of its frames gets the parent, or a later job's session."""
    _install()
    _state(session)[_PARENT] = parent
    try:
        yield
    finally:
        _state(session)[_HAS_ENDED] = True


def _state(value: object) -> dict[str, Any]:
    state: dict[str, Any] = object.__getattribute__(value, "__dict__")
    return state


def _current_route() -> _Route:
    route = _route.get(None)
    return vars(threading.current_thread()).get(_ROUTE, []) if route is None else route


def _meant(session: Any, *, is_being_made: bool = False) -> Any:
    shared = _parent_of(session)
    for own_session in _current_route()[:1]:
        if not is_being_made and _is_default(shared) and _parent_of(own := own_session()) is shared:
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


def _install() -> None:
    for name in (_CLASSIC, _CONNECT):
        kind = getattr(sys.modules.get(name), "SparkSession", None)
        with _lock:
            if kind is None or kind in _patched:
                continue
            if not _patched:
                _route_new_threads()
            _patched.add(kind)
            kind.__getattribute__ = _session_attribute
            if name == _CLASSIC:
                kind.getActiveSession = _never_a_jobs(kind)
                _route_frames()
            else:
                kind.__del__ = _unrouted(kind.__del__)


def _route_new_threads() -> None:
    """A thread inherits no context, so one that a job starts is marked as the job's."""
    start = threading.Thread.start

    @wraps(start)
    def start_in_job(thread: threading.Thread) -> None:
        if route := _current_route():
            vars(thread)[_ROUTE] = route
        start(thread)

    threading.Thread.start = start_in_job  # type: ignore[method-assign, assignment]


def _never_a_jobs(kind: Any) -> Any:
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
        session = _meant(session, is_being_made=sys._getframe(1).f_code is type(session).__init__.__code__)
    return object.__getattribute__(session, name)


def _route_frames() -> None:
    """A JVM's frame is tied to its session. A Spark Connect frame is not, and follows without help."""
    frames = sys.modules.get("pyspark.sql.classic.dataframe") or sys.modules["pyspark.sql.dataframe"]
    frames.DataFrame._session = property(_frame_session, _setter("_session"))
    frames.DataFrame._jdf = property(_frame_plan, _setter("_jdf"))


def _setter(name: str) -> Callable[[object, object], None]:
    return lambda frame, value: _state(frame).__setitem__(name, value)


def _frame_session(frame: object) -> Any:
    return _meant(_state(frame)["_session"])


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
