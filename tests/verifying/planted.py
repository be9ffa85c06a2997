"""Transforms with one classic mistake each, and right ones that look much like them."""

import functools
from typing import Annotated

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel import FoundryInput, FoundryOutput, Input, ModificationType, Output, ReadRange, WriteMode, compute

SALES = pa.table(
    {
        "id": range(16),
        "shop": list("abcabcaabbccabca"),
        "amount": [5.5, 31.0, 12.1, 44.2, 8.3, 27.4, 19.5, 50.6, 3.7, 36.8, 22.9, 15.0, 41.1, 9.2, 33.3, 25.4],
    }
)
SHOPS = pa.table({"shop": list("abc"), "city": ["Oslo", "Lima", "Pune"]})
NOTES = {f"{name}.txt": f"about {name}".encode() for name in ("ash", "birch", "cedar", "elm", "fir", "oak")}
SAMPLES = {"/sales": SALES, "/shops": SHOPS, "/trigger": pa.table({"run": [1]}), "/notes": NOTES}

Sales = Annotated[FoundryInput, Input("/sales")]
Shops = Annotated[FoundryInput, Input("/shops")]
Trigger = Annotated[FoundryInput, Input("/trigger")]
Notes = Annotated[FoundryInput, Input("/notes")]
Out = Annotated[FoundryOutput, Output("/out")]

UNCHANGED, APPENDED, UPDATED, NEW_VIEW = ModificationType
INCREMENT = (ReadRange.UNPROCESSED, WriteMode.UPDATE)
REBUILD = (ReadRange.ENTIRE_VIEW, WriteMode.SNAPSHOT)
FAULTS, SOUND = {}, {}


def planted(group, *paths):
    def register(function):
        transform = compute(function)
        group[function.__name__] = (transform, {path: SAMPLES[path] for path in paths or ["/sales"]})
        return transform

    return register


fault, sound = functools.partial(planted, FAULTS), functools.partial(planted, SOUND)


def only_adds(source):
    return source.modification_type() in (UNCHANGED, APPENDED)


def run(source, out, plan=None, work=lambda rows: rows.filter(pc.field("amount") > 10)):
    part, mode = plan or (INCREMENT if only_adds(source) else REBUILD)
    out.get_dataframe_writer(work(source.as_arrow().read_for_range(part))).write(mode)


def totals(rows):
    return (
        rows.group_by("shop")
        .aggregate([("amount", "sum")])
        .select(["shop", "amount_sum"])
        .rename_columns(["shop", "amount"])
    )


def copy_notes(notes, out, plan):
    source, target = notes.as_files().get_file_system(plan[0]), out.get_file_system(plan[1])
    for path in source.list_all_files():
        with source.open(path) as reader, target.open(path) as writer:
            writer.write(reader.read())


@sound()
def large_sales(sales: Sales, out: Out):
    run(sales, out)


@sound()
def merged_totals(sales: Sales, out: Out):
    if only_adds(sales):
        before = out.previous().as_arrow().read()
        run(
            sales,
            out,
            (ReadRange.UNPROCESSED, WriteMode.SNAPSHOT),
            lambda new: totals(pa.concat_tables([before, totals(new)])),
        )
    else:
        run(sales, out, REBUILD, totals)


@sound("/sales", "/shops")
def join_that_rebuilds_for_new_shops(sales: Sales, shops: Shops, out: Out):
    plan = INCREMENT if only_adds(sales) and shops.modification_type() is UNCHANGED else REBUILD
    run(sales, out, plan, lambda rows: rows.join(shops.as_arrow().read(), "shop", join_type="inner"))


@sound("/sales", "/trigger")
def trigger_switches_range_and_mode(sales: Sales, trigger: Trigger, out: Out):
    run(sales, out, None if trigger.modification_type() is UNCHANGED else REBUILD)


@sound("/notes")
def copied_notes(notes: Notes, out: Out):
    copy_notes(notes, out, INCREMENT if only_adds(notes) else REBUILD)


@fault()
def always_appends(sales: Sales, out: Out):
    run(sales, out, INCREMENT)


@fault()
def updated_taken_for_an_append(sales: Sales, out: Out):
    run(sales, out, REBUILD if sales.modification_type() is NEW_VIEW else INCREMENT)


@fault()
def new_view_taken_for_an_append(sales: Sales, out: Out):
    run(sales, out, REBUILD if sales.modification_type() is UPDATED else INCREMENT)


@fault()
def unchanged_adds_everything_again(sales: Sales, out: Out):
    run(sales, out, (ReadRange.ENTIRE_VIEW, WriteMode.UPDATE) if sales.modification_type() is UNCHANGED else None)


@fault()
def appends_the_entire_view(sales: Sales, out: Out):
    run(sales, out, (ReadRange.ENTIRE_VIEW, WriteMode.UPDATE) if only_adds(sales) else REBUILD)


@fault()
def rebuilds_from_the_unprocessed_part(sales: Sales, out: Out):
    run(sales, out, INCREMENT if only_adds(sales) else (ReadRange.UNPROCESSED, WriteMode.SNAPSHOT))


@fault()
def sits_out_an_update(sales: Sales, out: Out):
    if sales.modification_type() is not UPDATED:
        run(sales, out)


@fault()
def leaves_the_mode_out(sales: Sales, out: Out):
    out.get_dataframe_writer(sales.as_arrow().read_for_range(ReadRange.UNPROCESSED)).write()


@fault()
def distinct_per_batch(sales: Sales, out: Out):
    run(sales, out, work=lambda rows: rows.group_by(rows.column_names).aggregate([]))


@fault()
def top_three_per_batch(sales: Sales, out: Out):
    run(sales, out, work=lambda rows: rows.sort_by([("amount", "descending")]).slice(0, 3))


@fault()
def average_per_batch(sales: Sales, out: Out):
    run(sales, out, work=lambda rows: rows.group_by("shop").aggregate([("amount", "mean")]))


@fault()
def totals_that_survive_a_rebuild(sales: Sales, out: Out):
    before = out.previous().as_arrow().read(totals(SALES).schema)
    run(
        sales,
        out,
        (ReadRange.UNPROCESSED, WriteMode.SNAPSHOT),
        lambda new: totals(pa.concat_tables([before, totals(new)])),
    )


@fault()
def watermark_drops_late_rows(sales: Sales, out: Out):
    seen = out.previous().as_arrow().read()["id"].to_pylist() if only_adds(sales) else []
    run(sales, out, work=lambda rows: rows.filter(pc.field("id") > max(seen, default=-1)))


@fault("/sales", "/shops")
def joins_only_the_new_rows(sales: Sales, shops: Shops, out: Out):
    plan = INCREMENT if only_adds(sales) and only_adds(shops) else REBUILD
    run(sales, out, plan, lambda rows: rows.join(shops.as_arrow().read_for_range(plan[0]), "shop", join_type="inner"))


@fault("/sales", "/shops")
def overlooks_its_second_input(sales: Sales, shops: Shops, out: Out):
    run(sales, out, work=lambda rows: rows.join(shops.as_arrow().read(), "shop", join_type="inner"))


@fault("/sales", "/trigger")
def trigger_switches_only_the_mode(sales: Sales, trigger: Trigger, out: Out):
    part, mode = INCREMENT if only_adds(sales) else REBUILD
    run(sales, out, (part, mode if trigger.modification_type() is UNCHANGED else WriteMode.SNAPSHOT))


@fault("/notes")
def keeps_copies_of_deleted_files(notes: Notes, out: Out):
    copy_notes(notes, out, REBUILD if notes.modification_type() is NEW_VIEW else INCREMENT)


@fault()
def forgets_appends(sales: Sales, out: Out):
    if not only_adds(sales):
        run(sales, out, REBUILD)
