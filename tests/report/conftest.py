import os

import pytest

from tests.report.projects import make_project, make_report, odd, shop


@pytest.fixture(scope="session")
def shop_folder(tmp_path_factory):
    return make_project(shop, tmp_path_factory.mktemp("projects") / "shop")


@pytest.fixture(scope="session")
def shop_report(shop_folder):
    return make_report(shop_folder)


@pytest.fixture(scope="session")
def odd_report(tmp_path_factory):
    return make_report(make_project(odd, tmp_path_factory.mktemp("projects") / "<b>odd"))


# For one module only, as Playwright keeps an event loop running in this thread.
@pytest.fixture(scope="module")
def browser():
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    try:
        from tests.report.browser import chromium, find_chromium
    except ImportError as error:
        give_up(f"The report's browser tests need playwright: {error}")
    if find_chromium() is None:
        give_up("The report's browser tests need chromium on PATH, or a browser's path in LOWLEVEL_TEST_BROWSER.")
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(120_000)
    return page


@pytest.fixture
def visit(tab):
    """Opens a report, and fails the test on a script error, a blocked resource, a dialog or a request."""
    trouble = []
    listeners = {
        "pageerror": lambda error: trouble.append(error),
        "console": lambda message: trouble.append(message.text),
        "dialog": lambda dialog: (trouble.append(dialog.message), dialog.dismiss()),
        "request": lambda request: request.is_navigation_request() or trouble.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_report(path, fragment=""):
        tab.goto("about:blank")
        tab.goto(path.as_uri() + fragment)
        return tab

    yield open_report
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert trouble == []
