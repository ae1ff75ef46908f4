"""A class of browser sessions on one server: privacy, errors, memory and waiting.

Usage: python -m benchmarks.classroom [SESSIONS]    It reads the server's memory from Linux's /proc.
"""

import re
import statistics
import sys
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.browser import chromium, redraw_seconds, serve, settle
from benchmarks.timing import duration, print_table

ROUNDS = 6


def megabytes(process: int) -> str:
    resident = re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[0]
    return f"{int(resident) / 1000:.0f} MB"


def open_page(browser: Browser, address: str) -> Page:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(120_000)
    page.goto(address)
    return page


def hand_in(page: Page, student: int, attempt: int) -> None:
    """Upload 10,000 rows under one file name that everybody uses, with the student's own labels."""
    values = np.random.default_rng([student, attempt]).normal(size=10_000)
    rows = "".join(f"s{student}-{attempt}-{'ab'[i % 2]},{v}\n" for i, v in enumerate(values))
    content = f"group,value\n{rows}".encode()
    page.locator("input[type=file]").first.set_input_files(
        {"name": "data.csv", "mimeType": "text/csv", "buffer": content}
    )


def check(page: Page, student: int, attempt: int) -> None:
    """The page shows this student's latest file, nobody else's, and no error."""
    page.locator(".st-key-verdict", has_text=f"s{student}-{attempt}-a").wait_for()
    settle(page, charts=5)
    seen = set(re.findall(r"s(\d+)-\d+-[ab]", page.locator("body").inner_text()))
    if seen != {str(student)} or page.get_by_test_id("stException").count():
        raise RuntimeError(f"Session {student} saw an error, or the data of {seen}.")


def main(sessions: int) -> None:
    with serve() as (address, process), chromium() as browser:
        teacher = open_page(browser, address)
        settle(teacher, charts=5)
        rows = [["Server memory with one session", megabytes(process)]]
        pages = [open_page(browser, f"{address}/?data=Upload") for _ in range(sessions)]
        for attempt in range(1, ROUNDS + 1):
            for step in (hand_in, check):
                for student, page in enumerate(pages):
                    step(page, student, attempt)
            rows.append([f"After upload {attempt} in each of {sessions}", megabytes(process)])

        def wait() -> str:
            return duration(statistics.median(redraw_seconds(teacher) for _ in range(7)))

        rows.append(["A redraw with the class connected", wait()])
        pages[0].goto(f"{address}/power?power_repetitions=10000")
        running = pages[0].get_by_test_id("stMain").get_by_role("button", name="Stop")
        running.wait_for()
        rows.append(["A redraw while another session runs a long study", wait()])
        if not running.is_visible():
            raise RuntimeError("The study ended before the redraws did.")
        print_table(["", "Measured"], rows)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 30)
