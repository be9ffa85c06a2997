"""A job's Spark session, which starts with the caller's settings, views and functions, and leaves nothing behind."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cached_property
from typing import Any

import pyspark
from pyspark.errors import PySparkException

from lowlevel.engines.spark import routing
from lowlevel.engines.spark.sharing import Shared

_caches = Shared()
_borrow_lock = threading.Lock()


def own_session(parent: Any) -> AbstractContextManager[Any]:
    """A copy of this session, for one job."""
    return _on_connect(parent) if is_connect(parent) else _on_jvm(parent)


def is_connect(spark: object) -> bool:
    """Whether it is a session of Spark Connect, which has no JVM in this process."""
    return ".connect." in type(spark).__module__


@contextmanager
def activated(spark: Any) -> Iterator[None]:
    """Make it this thread's active session in the JVM, whose settings decide how some expressions are built."""
    if is_connect(spark):
        yield
        return
    sessions = spark._jsparkSession  # Its static methods are found faster than by the name of its class.
    before = sessions.getActiveSession()
    sessions.setActiveSession(sessions)
    try:
        yield
    finally:
        if spark._sc._jsc is not None:
            if before.isDefined():
                sessions.setActiveSession(before.get())
            else:
                sessions.clearActiveSession()


@contextmanager
def _on_jvm(parent: Any) -> Iterator[Any]:
    # The constructor would make it the session of every RDD's toDF(), in every thread.
    kind = type(parent)
    own = object.__new__(kind)
    cached = {
        "_conf",
        "_catalog",
        *(name for name, member in vars(kind).items() if isinstance(member, cached_property)),
    }
    vars(own).update({name: value for name, value in vars(parent).items() if name not in cached})
    own._jsparkSession = parent._jsparkSession.cloneSession()
    _copy_current_catalog(parent, own)
    if not pyspark.__version__.startswith("3."):
        _copy_variables(parent._jsparkSession, own._jsparkSession)
    with _caches.held(parent._sc, lambda: _shared_state_restored(parent)), routing.copied_from(parent, own):
        yield own


def _copy_current_catalog(parent: Any, own: Any) -> None:
    """A clone keeps the current database only in Spark's own catalog."""
    if (name := parent.catalog.currentCatalog()) != "spark_catalog":
        own.catalog.setCurrentCatalog(name)
        if database := parent.catalog.currentDatabase():
            own.catalog.setCurrentDatabase(database)
    elif parent.conf.get("spark.sql.defaultCatalog") != name:
        own.catalog.setCurrentCatalog(name)


def _copy_variables(parent: Any, own: Any) -> None:
    """A clone has none of those that SQL's DECLARE made."""
    variables = parent.sessionState().catalogManager().tempVariableManager()
    if not variables.isEmpty():
        copies = own.sessionState().catalogManager().tempVariableManager()
        _private_field(copies, "variables").addAll(_private_field(variables, "variables"))


def _private_field(holder: Any, name: str) -> Any:
    """Read a Java object's private field, for what Spark has no call to list."""
    field = holder.getClass().getDeclaredField(name)
    field.setAccessible(True)
    return field.get(holder)


@contextmanager
def _shared_state_restored(spark: Any) -> Iterator[None]:
    """Cached frames and global temporary views belong to all of a JVM's sessions."""
    context, jvm, session = spark._sc, spark._jvm, spark._jsparkSession
    shared = session.sharedState()
    cache = shared.cacheManager()
    # Spark 3 would start Hive's metastore just to list them.
    starts_hive = pyspark.__version__.startswith("3.") and spark.conf.get("spark.sql.catalogImplementation") == "hive"
    views = None if starts_hive else shared.globalTempViewManager()

    def entries() -> list[Any]:
        if cache.isEmpty():
            return []
        return list(jvm.scala.collection.JavaConverters.seqAsJavaList(_private_field(cache, "cachedData")))

    def view_names() -> set[str]:
        return set(filter(None, views.listViewNames("*").mkString("\n").split("\n"))) if views else set()

    cached, named = [entry.plan() for entry in entries()], view_names()
    try:
        yield
    finally:
        if context._jsc is not None:
            for plan in (entry.plan() for entry in entries()):
                if not any(map(plan.sameResult, cached)):
                    cache.uncacheQuery(session, plan, False, False)
            for name in view_names() - named:
                shared.globalTempViewManager().remove(name)


@contextmanager
def _on_connect(parent: Any) -> Iterator[Any]:
    with ExitStack() as undo:
        try:
            own = parent.cloneSession()
        except Exception as error:
            if hasattr(parent, "cloneSession") and "UNIMPLEMENTED" not in str(error):
                raise
            own = undo.enter_context(_borrowed(parent))
        else:
            undo.callback(_release, own)
            own.client.set_retry_policies(parent.client.get_retry_policies())
            _copy_current_catalog(parent, own)
            undo.enter_context(routing.copied_from(parent, own))
        undo.enter_context(_uncached_afterwards(own))
        yield own


def _release(session: Any) -> None:
    """Unlike `stop`, this leaves a server that PySpark started for the parent running."""
    client = vars(session)["_client"]
    with suppress(PySparkException):
        client.release_session()
    client.close()


@contextmanager
def _uncached_afterwards(spark: Any) -> Iterator[None]:
    """A server lists no cached frames, so this records those that the session caches."""
    client, plans = spark.client, []
    analyze: Callable[..., Any] = client._analyze

    def analyze_and_record(method: str, **request: Any) -> Any:
        if method == "persist":
            level = analyze("get_storage_level", relation=request["relation"]).storage_level
            if not (level.useMemory or level.useDisk):
                plans.append(request["relation"])
        return analyze(method, **request)

    client._analyze = analyze_and_record
    try:
        yield
    finally:
        del client._analyze
        for plan in plans:
            with suppress(PySparkException):
                analyze("unpersist", relation=plan, blocking=False)


@contextmanager
def _borrowed(spark: Any) -> Iterator[Any]:
    """Before 4.1, Spark Connect cannot copy a session. Jobs then take turns on it, and undo what they did."""
    with _borrow_lock:
        catalog = spark.catalog
        settings, objects = _settings(spark), _temporary_objects(spark)
        location = catalog.currentCatalog(), catalog.currentDatabase()
        try:
            yield spark
        finally:
            if (catalog.currentCatalog(), catalog.currentDatabase()) != location:
                catalog.setCurrentCatalog(location[0])
                catalog.setCurrentDatabase(location[1])
            now = _settings(spark)
            for key in now.keys() - settings.keys():
                spark.conf.unset(key)
            for key in (key for key in settings if now.get(key) != settings[key]):
                spark.conf.set(key, settings[key])
            for kind, name in _temporary_objects(spark) - objects:
                spark.sql(f"DROP {kind} IF EXISTS `{name.replace('`', '``')}`")


def _settings(spark: Any) -> dict[str, str]:
    from pyspark.sql.connect.proto import ConfigRequest

    # `conf.getAll` came with version 4.
    return dict(spark.client.config(ConfigRequest.Operation(get_all=ConfigRequest.GetAll())).pairs)


def _temporary_objects(spark: Any) -> set[tuple[str, str]]:
    views = {("VIEW", row.tableName) for row in spark.sql("SHOW TABLES").collect() if row.isTemporary}
    functions = (row.function for row in spark.sql("SHOW USER FUNCTIONS").collect())
    return views | {("TEMPORARY FUNCTION", name) for name in functions if "." not in name}
