"""A naive model of the contract, which shares no code with lowlevel. It replays whole histories."""

from dataclasses import dataclass, field

TOLERATED_BY = {
    "user": {"IGNORE_INCREMENTAL_DELETES", "ALLOW_USER_DELETES"},
    "retention": {"IGNORE_INCREMENTAL_DELETES", "ALLOW_RETENTION"},
}


@dataclass(frozen=True)
class File:
    transaction: int
    path: str
    ids: tuple


@dataclass(frozen=True)
class Config:
    options: frozenset = frozenset()
    limit: int | None = None
    semantic_version: int = 1
    is_snapshot_input: bool = False
    require_incremental: bool = False
    strict_append: bool = False


@dataclass(eq=False)
class Node:
    """A transaction, with the whole view after it."""

    id: int
    parent: "Node | None"
    kind: str
    files: frozenset
    columns: frozenset
    delete_cause: str | None = None
    build: "Build | None" = None

    def history(self):
        return [*(self.parent.history() if self.parent else []), self]

    def since(self, earlier):
        history = self.history()
        return history[history.index(earlier) + 1 :]

    def last_built(self):
        return next((node for node in reversed(self.history()) if node.build), None)


@dataclass(eq=False)
class Build:
    config: Config
    saw: Node
    took: frozenset
    keeps_deleted: frozenset = frozenset()


@dataclass
class Told:
    files_type: str
    table_type: str
    schema_type: str
    is_incremental: bool
    unprocessed: list
    processed: list
    unprocessed_paths: list
    entire: frozenset = field(compare=False, default=frozenset())


def ids_of(files):
    return sorted(number for file in files for number in file.ids)


def baseline(outputs, config, snapshot):
    built = [output and output.last_built() for output in outputs]
    if snapshot or not all(built) or len({node.build for node in built}) > 1:
        return None
    for output, node in zip(outputs, built, strict=True):
        if not all(TOLERATED_BY.get(write.delete_cause, set()) & config.options for write in output.since(node)):
            return None
    return built[0].build if built[0].build.config.semantic_version == config.semantic_version else None


def keeps_deleted(path, output, head, config):
    """Whether an output holds rows of input files whose deletion was, or now is, tolerated."""
    built = output and output.last_built()
    if not built:
        return False
    last = built.build
    if path in last.keeps_deleted:
        return True
    if config.is_snapshot_input or last.saw not in head.history():
        return False
    gone = {file.path for file in last.took} - {file.path for file in head.files}
    return any(TOLERATED_BY[node.delete_cause] & config.options for node in first_deletes(head, last.saw, gone))


def first_deletes(head, since, paths):
    """For each path, the DELETE that first took it out, unless a SNAPSHOT did."""
    nodes = head.since(since)
    leavers = (next(node for node in nodes if path not in {file.path for file in node.files}) for path in paths)
    return [node for node in leavers if node.delete_cause]


def files_type(head, last, options):
    if last is None or last.saw not in head.history() or any(n.kind == "SNAPSHOT" for n in head.since(last.saw)):
        return "NEW_VIEW"
    for lost in last.took - head.files:
        if lost.path in {file.path for file in head.files}:
            return "UPDATED"
        deleter = next(node for node in head.since(last.saw) if lost.path not in {file.path for file in node.files})
        if not TOLERATED_BY[deleter.delete_cause] & options:
            return "UPDATED"
    return "APPENDED" if head.files - last.took else "UNCHANGED"


def told(head, last, config):
    by_files = files_type(head, last, config.options)
    same_schema = last is not None and last.saw in head.history() and last.saw.columns == head.columns
    by_table = by_files if same_schema or "USE_SCHEMA_MODIFICATION_TYPE" in config.options else "NEW_VIEW"
    old = frozenset() if by_files == "NEW_VIEW" else head.files & last.took
    share = sorted({file.transaction for file in head.files - old})[: config.limit]
    entire = old | {file for file in head.files - old if file.transaction in share}
    old_files = frozenset() if config.is_snapshot_input else old
    old_rows = frozenset() if by_table == "NEW_VIEW" else old_files
    return Told(
        by_files,
        by_table,
        "UNCHANGED" if same_schema else "NEW_SCHEMA",
        is_incremental=last is not None and (config.is_snapshot_input or by_table in ("UNCHANGED", "APPENDED")),
        unprocessed=ids_of(entire - old_rows),
        processed=ids_of(old_rows),
        unprocessed_paths=sorted(file.path for file in entire - old_files),
        entire=entire,
    )


def is_fresh(head, last, config):
    return files_type(head, last, config.options) != "NEW_VIEW" and (head.files, head.columns, config) == (
        last.took,
        last.saw.columns,
        last.config,
    )


def may_rebuild(outputs, config, snapshot):
    """Whether require_incremental lets a job that is not incremental run."""
    built = [output.last_built() for output in outputs if output and output.last_built()]
    bumped = any(node.build.config.semantic_version != config.semantic_version for node in built)
    return snapshot or bumped or not any(outputs)
