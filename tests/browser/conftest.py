"""One server and one Chromium for all browser tests; a fresh session for each test."""

import os
import shlex

import pytest
from playwright.sync_api import expect

from benchmarks.browser import CHROMIUM, DASHBOARD, ROOT, chromium, serve

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None and not os.environ.get("CI"):
        pytest.skip("Chromium is not on the PATH")
    assert CHROMIUM, "CI must have Chromium"
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def start_server(browser, tmp_path_factory):
    """Serves the checkout or, from another folder, the command in DIVCORE_COMMAND."""
    installed = shlex.split(os.environ.get("DIVCORE_COMMAND", ""))
    folder = tmp_path_factory.mktemp("elsewhere") if installed else ROOT
    return lambda: serve(installed or DASHBOARD, folder)


@pytest.fixture(scope="session")
def server(start_server):
    with start_server() as (address, _):
        yield address


@pytest.fixture
def page(browser, server):
    """A page that takes paths such as "/ims". It fails on a traceback or an outside request."""
    context = browser.new_context(base_url=server, viewport={"width": 1440, "height": 900})
    opened, requests = context.new_page(), []
    opened.on("request", lambda request: requests.append(request.url))
    yield opened
    tracebacks = opened.get_by_test_id("stException").all_inner_texts()
    context.close()
    assert not tracebacks
    local = ("http://127.0.0.1:", "data:", "blob:", "file:")
    assert [url for url in requests if not url.startswith(local)] == []
