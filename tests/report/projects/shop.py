"""A small pipeline with every state in it: the one in the screenshot."""

import pyarrow as pa

from lowlevel import Pipeline, TransactionType, build
from tests.report.projects import step
from tests.support import put

TRANSFORMS = Pipeline(
    step("clean_orders", ["/Shop/Raw/orders"], ["/Shop/Clean/orders", "/Shop/Clean/order_lines"]),
    step("archive_orders", ["/Shop/Raw/orders"], ["/Shop/Archive/orders"], limit=3),
    step("clean_products", ["/Shop/Raw/products"], ["/Shop/Clean/products"]),
    step("price_lines", ["/Shop/Clean/order_lines", "/Shop/Clean/products"], ["/Shop/Marts/revenue"]),
    step("clean_customers", ["/Shop/Raw/customers"], ["/Shop/Clean/customers"]),
)


def rows(size):
    return pa.table({"id": range(size), "name": pa.repeat("x", size)})


def play(store):
    orders, products, customers = (store.dataset(f"/Shop/Raw/{name}") for name in ("orders", "products", "customers"))
    orders.append(rows(900))
    orders.append(rows(400))
    put(products, {"catalog.parquet": rows(240)}, TransactionType.SNAPSHOT)
    customers.snapshot(rows(1_800))
    build(store, TRANSFORMS)
    orders.snapshot(rows(5_200))
    for size in (1_100, 1_450, 980):
        orders.append(rows(size))
    put(products, {"spring.parquet": rows(35)}, TransactionType.APPEND)
    customers.append(rows(120))
    build(store, TRANSFORMS)
    for size in (1_700, 2_300, 1_250):
        orders.append(rows(size))
    customers.append(rows(64))
    build(store, TRANSFORMS, targets=["price_lines", "clean_customers"])
    for size in (1_900, 640):
        orders.append(rows(size))
    put(products, {"catalog.parquet": rows(238)})
