"""Transforms that replace rows, with one mistake each, and right ones that look much like them."""

import functools

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel import IncrementalOptions, ReadRange, TransformContext, WriteMode, compute, use_incremental_options
from tests.verifying.planted import NEW_VIEW, NOTES, SALES, SHOPS, Notes, Out, Sales, Shops, only_adds, totals

TRACK, KEEP_ON = IncrementalOptions.TRACK_REMOVED_ROWS, IncrementalOptions.USE_SCHEMA_MODIFICATION_TYPE
# Every id is unique, and so is every version of an id.
VERSIONS = pa.table({"id": [n % 6 for n in range(16)], "version": range(16), "shop": list("abcabcbcacabbcab")})
FAULTS, SOUND = {}, {}
"""By name: the transform, its sample, and for a fault some words of its explanation."""


def planted(group, *words, options=(TRACK,), **samples):
    def register(function):
        transform = use_incremental_options(*options)(compute(function))
        inputs = {f"/{name}": sample for name, sample in (samples or {"sales": SALES}).items()}
        group[function.__name__] = (transform, inputs, *words)
        return transform

    return register


fault, sound = functools.partial(planted, FAULTS), functools.partial(planted, SOUND)


def new(source):
    return source.as_arrow().read_for_range(ReadRange.UNPROCESSED)


def removed(source):
    return source.as_arrow().read_removed()


def changed(source):
    return pa.concat_tables([new(source), removed(source)])


def deleted(source):
    """The removed rows whose id has not come again."""
    return removed(source).filter(~pc.field("id").isin(new(source)["id"].combine_chunks()))


def redo(source, out, work, keys, replacing=None):
    """Compute again the rows that match `keys`, and write them in place of those that match `replacing`."""
    rows = source.as_arrow()
    if source.modification_type() is NEW_VIEW:
        out.get_dataframe_writer(work(rows.read())).write(WriteMode.SNAPSHOT)
    else:
        writer = out.get_dataframe_writer(work(rows.read(matching=keys)))
        writer.replacing(keys if replacing is None else replacing).write(WriteMode.UPDATE)


def large(rows):
    return rows.filter(pc.field("amount") > 20)


def latest(rows):
    by_id = {row["id"]: row for row in rows.sort_by("version").to_pylist()}
    return pa.Table.from_pylist(list(by_id.values()), rows.schema)


def located(rows, shops):
    return rows.join(shops.as_arrow().read(), "shop")


def mirror(notes, out, gone):
    files = notes.as_files()
    target = out.get_file_system(WriteMode.SNAPSHOT if files.modification_type() is NEW_VIEW else WriteMode.UPDATE)
    source = files.get_file_system(ReadRange.UNPROCESSED)
    for path in gone:
        target.delete(path)
    for path in source.list_all_files():
        with source.open(path) as reader, target.open(path) as writer:
            writer.write(reader.read())


@sound()
def totals_by_shop(sales: Sales, out: Out):
    redo(sales, out, totals, changed(sales).select(["shop"]))


@sound()
def large_by_id(sales: Sales, out: Out):
    redo(sales, out, large, changed(sales).select(["id"]))


@sound(options=[TRACK, KEEP_ON])
def large_with_any_columns(sales: Sales, out: Out):
    redo(sales, out, large, changed(sales).select(["id"]))


@sound(sales=VERSIONS)
def latest_by_id(sales: Sales, out: Out):
    redo(sales, out, latest, changed(sales).select(["id"]))


@sound(sales=SALES, shops=SHOPS)
def join_that_follows_both_sides(sales: Sales, shops: Shops, out: Out, context: TransformContext):
    if context.is_incremental:
        keys = pa.concat_tables([changed(sales).select(["shop"]), changed(shops).select(["shop"])])
        redo(sales, out, lambda rows: located(rows, shops), keys)
    else:
        out.get_dataframe_writer(located(sales.as_arrow().read(), shops)).write(WriteMode.SNAPSHOT)


@sound(options=[], notes=NOTES)
def mirrored_notes(notes: Notes, out: Out):
    mirror(notes, out, notes.as_files().removed_paths())


@fault("did not call its read_removed()")
def totals_ignore_removed_rows(sales: Sales, out: Out):
    redo(sales, out, totals, new(sales).select(["shop"]))


@fault("did not call its read_removed()")
def filter_ignores_removed_rows(sales: Sales, out: Out):
    redo(sales, out, large, new(sales).select(["id"]))


@fault("shops lost", sales=SALES, shops=SHOPS)
def join_ignores_removed_shops(sales: Sales, shops: Shops, out: Out, context: TransformContext):
    if context.is_incremental:
        keys = pa.concat_tables([changed(sales).select(["shop"]), new(shops).select(["shop"])])
        redo(sales, out, lambda rows: located(rows, shops), keys)
    else:
        out.get_dataframe_writer(located(sales.as_arrow().read(), shops)).write(WriteMode.SNAPSHOT)


@fault("has no rows left")
def keeps_an_empty_group(sales: Sales, out: Out):
    redo(sales, out, totals, changed(sales).select(["shop"]), ["shop"])


@fault("moved a key to another partition")
def totals_forget_where_a_key_was(sales: Sales, out: Out):
    redo(sales, out, totals, pa.concat_tables([new(sales), deleted(sales)]).select(["shop"]))


@fault("replacing(['id'])")
def copy_replaces_within_a_partition(sales: Sales, out: Out):
    redo(sales, out, lambda rows: rows, pa.concat_tables([new(sales), deleted(sales)]).select(["id", "shop"]))


@fault("replacing(['id'])", options=[], sales=VERSIONS)
def latest_replaces_within_a_partition(sales: Sales, out: Out):
    if only_adds(sales):
        redo(sales, out, latest, new(sales).select(["id"]), ["shop", "id"])
    else:
        out.get_dataframe_writer(latest(sales.as_arrow().read())).write(WriteMode.SNAPSHOT)


@fault("read(matching=keys)")
def totals_of_the_new_rows_alone(sales: Sales, out: Out):
    mode = WriteMode.SNAPSHOT if sales.modification_type() is NEW_VIEW else WriteMode.UPDATE
    out.get_dataframe_writer(totals(new(sales))).replacing(changed(sales).select(["shop"])).write(mode)


@fault("removed_paths()", options=[], notes=NOTES)
def mirror_keeps_deleted_files(notes: Notes, out: Out):
    mirror(notes, out, [])


@fault("leave 'schema' out", options=[])
def asks_the_files_and_reads_the_table(sales: Sales, out: Out):
    mode = WriteMode.UPDATE if only_adds(sales.as_files()) else WriteMode.SNAPSHOT
    rows = new(sales) if mode is WriteMode.UPDATE else sales.as_arrow().read()
    out.get_dataframe_writer(rows).write(mode)
