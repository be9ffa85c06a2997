import json
import re

from lowlevel import Store
from tests.report.projects import lowlevel, make_project, odd, shop
from tests.support import ids


def facts_in(html):
    return json.loads(re.search(r'<script id="facts" type="application/json">(.*?)</script>', html)[1])


def test_it_tells_what_plan_tells(shop_folder, shop_report):
    planned = json.loads(lowlevel(shop_folder, "plan", "--format", "json").stdout)
    shown = facts_in(shop_report.read_text(encoding="utf-8"))["transforms"]
    assert [(each["name"], each["reason"]) for each in shown] == [(job["transform"], job["reason"]) for job in planned]
    for transform, job in zip(shown, planned, strict=True):
        for reading, told in zip(transform["inputs"], job["inputs"], strict=True):
            plan = reading["plan"]
            assert (plan["type"], plan["reason"]) == (told["type"], told["reason"])
            assert plan["processed"] == told["ranges"]["PROCESSED"]
            assert plan["unprocessed"] == told["ranges"]["UNPROCESSED"]


def test_a_target_narrows_it_to_what_that_depends_on(shop_folder):
    facts = facts_in(lowlevel(shop_folder, "report", "clean_customers", "-o", "-").stdout)
    assert [dataset["path"] for dataset in facts["datasets"]] == ["/Shop/Raw/customers", "/Shop/Clean/customers"]
    assert {build["transform"] for build in facts["builds"]} == {"clean_customers"}


def test_a_branch_shows_its_own_datasets_and_its_fallbacks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_project(shop, tmp_path)
    with Store.open(tmp_path / ".lowlevel") as store:
        store.dataset("/Shop/Raw/customers", "dev").snapshot(ids(1))
    assert lowlevel(tmp_path, "report", "--branch", "dev").stdout == "Wrote lowlevel-report.html.\n"
    facts = facts_in((tmp_path / "lowlevel-report.html").read_text(encoding="utf-8"))
    assert [dataset["path"] for dataset in facts["datasets"] if dataset["branch"] == "dev"] == ["/Shop/Raw/customers"]
    [transform] = [each for each in facts["transforms"] if each["name"] == "clean_customers"]
    assert (transform["state"], transform["inputs"][0]["plan"]["type"]) == ("stale", "NEW_VIEW")


def test_it_holds_no_row_and_no_path_of_the_machine(odd_report):
    html = odd_report.read_text(encoding="utf-8")
    assert odd.SECRET not in html
    assert str(odd_report.parent.parent) not in html


def test_a_failure_leaves_the_earlier_report(shop_folder, shop_report):
    before = shop_report.read_bytes()
    result = lowlevel(shop_folder, "report", "clean_order", "-o", str(shop_report), check=False)
    assert result.exit_code == 1
    assert "clean_orders" in result.stderr
    assert shop_report.read_bytes() == before
