"""Each page's jobs in Chromium, from the click or the upload to the finished answer.

Usage: python -m benchmarks.pages    The IMS and Power pages are timed in ``ims`` and ``studies``.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page

from benchmarks.browser import chromium, serve, settle
from benchmarks.timing import duration, print_table
from divcore.lessons.syllabus import LESSONS

# Columns, and rows in a small and a large file.
UPLOADS = {"Compare": (1, (200, 2_000_000)), "Multivariate": (10, (200, 100_000))}
_ANSWERED = """(before) => {
    const verdict = document.querySelector('.st-key-verdict')?.innerText;
    return verdict && verdict != before && document.querySelector('.plot-container .trace')
        && document.querySelector('[data-test-script-state="notRunning"]')
        && !document.querySelector('[data-testid="stProgress"], [data-stale="true"]');
}"""


def answer_time(page: Page, act: Callable[[], object]) -> str:
    settle(page)
    before = page.evaluate("document.querySelector('.st-key-verdict')?.innerText")
    start = time.perf_counter()
    act()
    page.wait_for_function(_ANSWERED, arg=before)
    return duration(time.perf_counter() - start)


def open_page(page: Page, title: str) -> list[str]:
    link = page.get_by_test_id("stTopNavLink").filter(has_text=title).first
    return [title, "Open it for the first time", answer_time(page, link.click)]


def uploads(page: Page, title: str, folder: Path) -> Iterator[list[str]]:
    columns, sizes = UPLOADS[title]
    page.get_by_role("radio", name="Upload").click()
    for rows in sizes:
        values = np.random.default_rng(rows).lognormal(size=(rows, columns)).round(5)
        frame = pd.DataFrame(values).add_prefix("v").assign(arm=np.resize(["old", "new"], rows))
        frame.to_csv(path := folder / f"{title}{rows}.csv", index=False)
        send = partial(page.locator("input[type=file]").first.set_input_files, path)
        yield [title, f"Upload {rows:,} x {columns} lognormal values", answer_time(page, send)]


def jobs(page: Page, folder: Path) -> Iterator[list[str]]:
    yield from uploads(page, "Compare", folder)
    yield open_page(page, "Multivariate")
    yield from uploads(page, "Multivariate", folder)
    yield open_page(page, "Estimators")
    yield open_page(page, "Learn")
    for lesson in list(LESSONS)[1:]:
        button = page.get_by_role("radio", name=lesson)
        yield ["Learn", f"Open lesson {lesson}", answer_time(page, button.click)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, serve() as (address, _), chromium() as browser:
        tab = browser.new_page(viewport={"width": 1440, "height": 900})
        tab.set_default_timeout(120_000)
        tab.goto(address)
        settle(tab, charts=5)
        print_table(["Page", "Job", "Time"], jobs(tab, Path(name)))
