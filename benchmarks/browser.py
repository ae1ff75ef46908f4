"""A dashboard on loopback and a Chromium to drive it, for the benchmarks and the browser tests."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parents[1]
DASHBOARD = (sys.executable, "-m", "divcore")
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
_QUIET = ("background-networking", "component-update", "sync", "quic")
_IDLE = """() => document.querySelector('[data-test-script-state="notRunning"]')
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')"""
_REDRAW = """async (control) => {
    const plots = () => [...document.querySelectorAll('.js-plotly-plot')];
    const before = plots().map((plot) => plot.data), start = performance.now();
    document.querySelector(`.st-key-${control} [data-testid="stNumberInputStepUp"]`).click();
    const frame = () => new Promise(requestAnimationFrame);
    // Streamlit takes a chart off the page before it draws the new one, so count those drawn.
    const isNew = (plot) => !before.includes(plot.data) && plot.querySelector('.trace');
    while (plots().filter(isNew).length < before.length) {
        if (performance.now() > start + 60000) throw new Error('The charts were not redrawn.');
        await frame();
    }
    await frame();
    return performance.now() - start;
}"""


@contextmanager
def serve(command: Sequence[str] = DASHBOARD, folder: Path = ROOT) -> Iterator[tuple[str, int]]:
    """Start a Streamlit server on a free port. Gives its address and its process ID."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = ["--server.port", str(port), "--server.headless", "true"]
    with subprocess.Popen([*command, *flags], cwd=folder, stdout=subprocess.DEVNULL) as server:
        try:
            _wait_for(port, server)
            yield f"http://127.0.0.1:{port}", server.pid
        finally:
            server.terminate()
            try:
                server.wait(10)
            finally:
                server.kill()


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on the PATH, headless."""
    flags = [f"--disable-{feature}" for feature in _QUIET] + ["--no-first-run"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=flags) as browser,
    ):
        yield browser


def settle(page: Page, charts: int = 0) -> None:
    """Wait until the script has finished and at least this many charts are drawn."""
    page.wait_for_timeout(300)
    page.wait_for_function(_IDLE)
    page.wait_for_function(f"document.querySelectorAll('.plot-container').length >= {charts}")


def redraw_seconds(page: Page, control: str = "data_seed") -> float:
    """Step a number input up, and time until every chart shows new data."""
    settle(page)
    return float(page.evaluate(_REDRAW, control)) / 1000


def _wait_for(port: int, server: "subprocess.Popen[bytes]") -> None:
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError("The server did not start.")
