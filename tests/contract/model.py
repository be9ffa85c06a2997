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
    """The rows that it has left."""

    @property
    def name(self):
        return self.transaction, self.path


@dataclass(frozen=True)
class Config:
    options: frozenset = frozenset()
    limit: int | None = None
    semantic_version: int = 1
    is_snapshot_input: bool = False
    require_incremental: bool = False
    strict_append: bool = False

    @property
    def tracks(self):
        return "TRACK_REMOVED_ROWS" in self.options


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
    replaced: frozenset = frozenset()
    """The rows that it took out by key."""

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
    removed: list | None
    removed_paths: list
    entire: frozenset = field(compare=False, default=frozenset())


def ids_of(files):
    return sorted(number for file in files for number in file.ids)


def paths_of(node):
    return {file.path for file in node.files}


def rows_of(files):
    """Unlike an id, which an output may hold twice, these are unique in a store."""
    return {(*file.name, number) for file in files for number in file.ids}


def without(files, numbers):
    trimmed = (File(*file.name, tuple(n for n in file.ids if n not in numbers)) for file in files)
    return {file for file in trimmed if file.ids}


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
    gone = {file.path for file in last.took} - paths_of(head)
    options = config.options | last.config.options
    return any(TOLERATED_BY[node.delete_cause] & options for node in first_deletes(head, last.saw, gone))


def first_deletes(head, since, paths):
    """For each path, the DELETE that first took it out, unless a SNAPSHOT did."""
    nodes = head.since(since)
    leavers = (next(n for n in nodes if n.kind == "SNAPSHOT" or path not in paths_of(n)) for path in paths)
    return [node for node in leavers if node.delete_cause]


def continues(head, last):
    return last is not None and last.saw in head.history() and all(n.kind != "SNAPSHOT" for n in head.since(last.saw))


def harmed(head, last, options):
    """The files of the baseline that are no longer as they were, unless a tolerated delete took them."""

    def is_tolerated(lost):
        if lost.path in paths_of(head):
            return False
        deleter = next(node for node in head.since(last.saw) if lost.path not in paths_of(node))
        return TOLERATED_BY.get(deleter.delete_cause, set()) & options

    return {lost for lost in last.took - head.files if not is_tolerated(lost)}


def removed_rows(head, last, options):
    """What `read_removed()` gives."""
    replaced = {row for node in head.since(last.saw) for row in node.replaced}
    return (rows_of(harmed(head, last, options)) - rows_of(head.files)) | (replaced & rows_of(last.took))


def files_type(head, last, config, swept):
    if not continues(head, last) or (config.tracks and removed_rows(head, last, config.options) & swept):
        return "NEW_VIEW"
    if harmed(head, last, config.options):
        return "UPDATED"
    return "APPENDED" if head.files - last.took else "UNCHANGED"


def told(head, last, config, swept):
    by_files = files_type(head, last, config, swept)
    removed = set() if by_files == "NEW_VIEW" else removed_rows(head, last, config.options)
    same_schema = last is not None and last.saw in head.history() and last.saw.columns == head.columns
    by_table = "UPDATED" if removed else by_files
    if not same_schema and "USE_SCHEMA_MODIFICATION_TYPE" not in config.options:
        by_table = "NEW_VIEW"
    took = frozenset() if by_files == "NEW_VIEW" else last.took
    old = {file for file in head.files if file.name in {each.name for each in took}}
    share = sorted({file.transaction for file in head.files - old})[: config.limit]
    entire = frozenset(old | {file for file in head.files - old if file.transaction in share})
    if config.is_snapshot_input:
        took, old = frozenset(), set()
    old_rows = set() if by_table == "NEW_VIEW" else old
    if config.is_snapshot_input or by_table == "NEW_VIEW":
        removed = set()
    lost = {file.path for file in harmed(head, last, config.options)} if took else set()
    goes_on = ("UNCHANGED", "APPENDED", "UPDATED") if config.tracks else ("UNCHANGED", "APPENDED")
    return Told(
        by_files,
        by_table,
        "UNCHANGED" if same_schema else "NEW_SCHEMA",
        is_incremental=last is not None and (config.is_snapshot_input or by_table in goes_on),
        unprocessed=ids_of(entire - old_rows),
        processed=ids_of(old_rows),
        unprocessed_paths=sorted(file.path for file in entire - took),
        removed=sorted(number for *_, number in removed) if config.tracks else None,
        removed_paths=sorted(lost - {file.path for file in entire}),
        entire=entire,
    )


def is_fresh(head, last, config):
    return continues(head, last) and (head.files, head.columns, config) == (last.took, last.saw.columns, last.config)


def may_rebuild(outputs, config, snapshot):
    """Whether require_incremental lets a job that is not incremental run."""
    built = [output.last_built() for output in outputs if output and output.last_built()]
    bumped = any(node.build.config.semantic_version != config.semantic_version for node in built)
    return snapshot or bumped or not any(outputs)


def only_in(node, *others):
    """The transactions of a history that none of the others has. None stands for no history."""
    theirs = {each for other in others if other for each in other.history()}
    return [each for each in node.history() if each not in theirs] if node else []


def last_build(node):
    return node and node.last_built() and node.last_built().build


def before_undone(output, head):
    """Where an output stood before the builds that read something that the input's `head` does not have."""
    while last_build(output) and last_build(output).saw not in head.history():
        output = output.last_built().parent
    return output


def is_repeatable(node):
    return bool(node.build) or node.delete_cause == "retention"


def promotion_loses(master, node, head):
    """Whether master, by moving to `node`, would surely lose something or be left without a baseline in `head`."""
    left = only_in(master, node)
    if not all(map(is_repeatable, left)) or before_undone(node, head) is not node:
        return True
    if not any(each.build for each in left):
        return False
    still_there = rows_of(last_build(master).took) & rows_of(head.files)
    return not last_build(node) or not still_there <= rows_of(last_build(node).took)
