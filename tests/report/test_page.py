"""The report in a real browser."""

import itertools

import pytest

from tests.report.projects import corrected, large, lowlevel, make_project, make_report, odd

BOXES = "all => all.map(each => each.getBoundingClientRect().toJSON())"


@pytest.fixture(scope="module")
def large_report(browser, tmp_path_factory):
    return make_report(make_project(large, tmp_path_factory.mktemp("large")))


def words(locator):
    return [" ".join(text.split()) for text in locator.all_inner_texts()]


def titles(locator):
    return locator.evaluate_all("all => all.map(each => each.title)")


def lane(page, transform):
    return page.locator(".lane", has=page.get_by_role("link", name=transform))


def assert_apart(page):
    for one, other in itertools.combinations(page.locator(".node").evaluate_all(BOXES), 2):
        is_beside = one["right"] <= other["left"] or other["right"] <= one["left"]
        assert is_beside or one["bottom"] <= other["top"] or other["bottom"] <= one["top"]


def test_the_lineage_shows_what_is_stale(visit, shop_report):
    page = visit(shop_report)
    assert words(page.locator("#states .state")) == ["3 stale", "1 stale upstream", "1 up to date"]
    assert sorted(words(page.locator(".node.transform"))) == [
        "archive_orders stale",
        "clean_customers up to date",
        "clean_orders stale",
        "clean_products stale",
        "price_lines stale upstream",
    ]
    assert (page.locator(".sheet path").count(), page.locator(".sheet path.changed").count()) == (12, 3)
    assert_apart(page)


def test_each_consumer_has_its_parts_coloured_under_the_right_transactions(visit, shop_report):
    page = visit(shop_report, "#dataset=/Shop/Raw/orders")
    assert titles(lane(page, "clean_orders").locator(".part")) == [
        "earlier view: transactions 1 to 2",
        "processed: transactions 11 to 26, 13,980 rows in 7 files",
        "unprocessed: transactions 32 to 33, 2,540 rows in 2 files",
    ]
    limited = lane(page, "archive_orders").locator(".part")
    assert titles(limited)[2:] == [
        "unprocessed: transactions 24 to 26, 5,250 rows in 3 files",
        "held back by limit: transactions 32 to 33",
    ]
    bars = dict(zip(words(page.locator(".axis span")), page.locator(".bar").evaluate_all(BOXES), strict=True))
    unprocessed = limited.evaluate_all(BOXES)[2]
    assert (unprocessed["left"], unprocessed["right"]) == pytest.approx(
        (bars["24"]["left"], bars["26"]["right"]), abs=1
    )
    assert len(set(limited.evaluate_all("all => all.map(each => getComputedStyle(each).background)"))) == 4


def test_a_transform_shows_its_next_build_and_what_each_earlier_one_did(visit, shop_report):
    page = visit(shop_report)
    page.locator(".node", has_text="clean_products").click()
    page.locator("nav").wait_for()
    assert words(page.locator("#next td"))[2] == (
        "UPDATED /Shop/Raw/products transaction 34 replaced 'catalog.parquet' "
        "UNPROCESSED 238 rows in 1 file · PROCESSED 35 rows in 1 file · 240 rows removed"
    )
    assert words(page.locator("#builds td:not(:first-child)")) == [
        "APPENDED /Shop/Raw/products 1 new file in transaction 15 UNPROCESSED 35 rows in 1 file",
        "UPDATE /Shop/Clean/products 35 rows in 1 file, transaction 21",
        "NEW_VIEW /Shop/Raw/products first build ENTIRE_VIEW 240 rows in 1 file",
        "SNAPSHOT /Shop/Clean/products 240 rows in 1 file, transaction 8",
    ]
    page.go_back()
    page.locator("nav").wait_for(state="detached")


def test_removed_rows_are_shown_beside_added_ones(visit, tmp_path):
    folder = make_project(corrected, tmp_path)
    assert "3 rows" in lowlevel(folder, "plan").stdout
    assert lowlevel(folder, "log", "/out").stdout.split()[-3:] == ["0", "2", "follow"]
    page = visit(report := make_report(folder))
    assert words(page.locator("#next td"))[2].endswith("PROCESSED 4 rows in 1 file · 3 rows removed")
    assert all(cell.endswith("2 rows removed") for cell in words(page.locator("#builds td"))[1:3])
    assert words(visit(report, "#dataset=/out").locator("#transactions td"))[2] == "2 rows removed"
    assert "removed 3 rows" in lowlevel(folder, "build").stdout


def test_a_search_narrows_every_card(visit, shop_report):
    page = visit(shop_report)
    page.get_by_role("searchbox").fill("CUSTOMERS")
    assert words(page.locator(".timeline .title a")) == ["/Shop/Raw/customers", "/Shop/Clean/customers"]
    assert set(words(page.locator("#builds td:first-child a"))) == {"clean_customers"}
    assert page.locator(".node:not(.dim)").count() == 3
    page.get_by_role("searchbox").fill("no such thing")
    assert words(page.locator("main")) == ["No dataset or transform has that in its name."]


def test_names_stay_text_and_every_link_leads_to_its_own_node(visit, odd_report):
    page = visit(odd_report)
    assert words(page.locator("h1")) == ["<b>odd"]
    assert "1 would fail" in words(page.locator("#states .state"))
    links = page.locator(".node").evaluate_all("all => all.map(each => [each.hash, each.title.split('\\n')[0]])")
    assert {odd.MARKUP, odd.SOURCE, "__proto__", "/left\\u202eright"} <= {name for _, name in links}
    assert len({fragment for fragment, _ in links}) == len(links) == 9
    for fragment, name in links:
        page.evaluate("fragment => location.hash = fragment", fragment)
        assert page.locator("nav h2").text_content() == name
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert words(visit(odd_report, links[0][0]).locator("#columns dt")) == [odd.COLUMN]


def test_two_hundred_datasets_stay_readable(visit, large_report):
    page = visit(large_report)
    assert "203 datasets" in page.locator("#about").inner_text()
    assert_apart(page)
    assert page.locator(".node").first.bounding_box()["height"] >= 30
    assert page.locator(".timeline").count() == 10

    page.get_by_role("searchbox").fill("marts_39")
    assert words(page.locator("#lineage .tools span")) == ["9 of 365 nodes"]
    assert words(page.locator(".node.chosen")) == ["marts_39 stale"]


def test_ten_thousand_transactions_stay_readable(visit, large_report):
    page = visit(large_report, f"#dataset={large.EVENTS}")
    assert page.locator(".bar").count() <= 120
    assert page.locator(".bar .SNAPSHOT").count() == 1
    newest = lane(page, "alerts").locator(".unprocessed")
    assert titles(newest) == ["unprocessed: transaction 10003, 1 file"]
    assert newest.bounding_box()["width"] >= 4

    page.locator(".bar").last.click()
    assert titles(page.locator(".bar"))[-1].startswith("Transaction 10003: APPEND")
    page.get_by_role("button", name="Show all").click()
    assert page.locator(".bar .SNAPSHOT").count() == 1

    page.locator("#transactions").get_by_role("button", name="Last").click()
    assert words(page.locator("#transactions td:first-child"))[-1] == "1"
