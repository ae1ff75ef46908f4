"""What users take with them is current and legible, and what they leave behind is freed."""

import io
import re
import sys
import time
from itertools import chain
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.browser import DASHBOARD, ROOT, serve, settle
from tests.browser.actions import download, upload, verdict
from tests.browser.test_compare import FILES

LOST = "The file that was here is gone"
# The titles that a legend or a toolbar covers, and the legends that cover the plot.
COVERED = """() => [...document.querySelectorAll('.js-plotly-plot')].flatMap((plot) => {
    const box = (part) => plot.querySelector(part)?.getBoundingClientRect();
    const meet = (a, b) => a && b && Math.min(a.right, b.right) > Math.max(a.left, b.left)
        && Math.min(a.bottom, b.bottom) > Math.max(a.top, b.top) + 2;
    return [['.gtitle', '.legend .bg'], ['.gtitle', '.modebar'], ['.nsewdrag', '.legend .bg']]
        .filter(([a, b]) => meet(box(a), box(b)))
        .map((parts) => `${plot.querySelector('.gtitle').textContent}: ${parts}`);
})"""


def test_a_download_has_the_setting_that_was_still_being_typed(page):
    page.goto("/")
    settle(page, 5)
    page.get_by_text("Shuffles, alpha and bandwidth").click()
    page.get_by_role("spinbutton", name="Shuffles", exact=True).fill("9999")
    assert "n_resamples=9999" in download(page, "Python").decode()


def test_a_chart_saved_in_dark_mode_has_its_background(page):
    page.emulate_media(color_scheme="dark")
    page.goto("/?image_format=PNG")
    settle(page, 5)
    page.locator(".st-key-chart_density").hover()
    with page.expect_download() as saved:
        page.locator(".st-key-chart_density [data-title^='Download']").click()
    image = Image.open(io.BytesIO(saved.value.path().read_bytes())).convert("RGBA")
    assert image.getchannel("A").getextrema() == (255, 255)
    assert max(image.getpixel((1, 1))[:3]) < 50 < 200 < image.convert("L").getextrema()[1]


@pytest.mark.parametrize("address", ["/", "/learn"])
def test_nothing_covers_a_title_on_a_small_screen(page, address):
    for width in (1024, 400):
        page.set_viewport_size({"width": width, "height": 768})
        page.goto(address)
        settle(page, 4)
        expect(page.locator(".legend .bg").nth(2)).to_be_attached()
        assert page.evaluate(COVERED) == []


def test_a_reload_says_that_the_upload_is_gone(page):
    page.goto("/?data=Upload")
    upload(page, FILES / "clean.csv")
    expect(verdict(page)).to_be_visible()
    assert "clean" not in page.url
    page.reload()
    expect(page.get_by_text(LOST)).to_be_visible()
    upload(page, FILES / "clean.csv")
    expect(verdict(page)).to_be_visible()
    expect(page.get_by_text(LOST)).to_have_count(0)
    page.get_by_role("button", name="Remove clean.csv").click()
    expect(page).not_to_have_url(re.compile("uploaded"))


def test_the_manuals_hosts_for_a_class_still_let_the_teacher_in(page):
    hosts = re.findall(
        r"(--server.allowedHosts) (\S+)", (ROOT / "docs/serving.md").read_text("utf-8")
    )
    assert hosts
    with serve([*DASHBOARD, *chain(*hosts)]) as (address, _):
        page.goto(f"{address}/?data=Upload")
        expect(page.get_by_text("Upload a file in the sidebar")).to_be_visible()
        page.goto("about:blank")


def megabytes(process):
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[0]) / 1000


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the server's memory from /proc.")
def test_a_long_disconnection_frees_the_upload_and_says_so(page, tmp_path):
    (tmp_path / "large.bin").write_bytes(bytes(80_000_000))
    page.add_init_script(
        """window.WebSocket = class extends WebSocket {
            constructor(address, protocols) {
                super(address, protocols);
                window.connection = this;
            }
        }"""
    )
    with serve([*DASHBOARD, "--server.disconnectedSessionTTL", "2"]) as (address, process):
        page.goto(f"{address}/?data=Upload")
        upload(page, tmp_path / "large.bin")
        expect(page.get_by_text("How to read")).to_be_visible()
        settle(page)
        loaded, deadline = megabytes(process), time.monotonic() + 30
        page.context.set_offline(True)
        page.evaluate("connection.close()")
        while megabytes(process) > loaded - 60:
            assert time.monotonic() < deadline, "The upload is still in memory."
            page.wait_for_timeout(200)
        page.context.set_offline(False)
        expect(page.get_by_text(LOST)).to_be_visible()
        expect(page.get_by_text("large.bin")).to_have_count(0)
        page.goto("about:blank")
