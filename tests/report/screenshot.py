"""Takes docs/report.png anew: `python -m tests.report.screenshot`."""

import tempfile
from pathlib import Path

from tests.report.browser import chromium
from tests.report.projects import make_project, make_report, shop

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        page = browser.new_page(viewport={"width": 1060, "height": 900})
        page.goto(make_report(make_project(shop, Path(folder, "shop"))).as_uri())
        height = page.locator(".timeline").nth(3).bounding_box()["y"]
        page.screenshot(
            path=Path(__file__).parents[2] / "docs/report.png", clip={"x": 0, "y": 0, "width": 1060, "height": height}
        )
