"""The Compare page in Chromium, beside a bare Streamlit page with the same charts ready-made.

Usage: python -m benchmarks.dashboard
"""

import json
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.browser import DASHBOARD, ROOT, chromium, redraw_seconds, serve, settle
from benchmarks.timing import duration, print_table
from divcore import compare
from divcore.examples.simulated import PRESETS, simulate
from divcore.figures import comparison_charts
from divcore.studies.distributions import Distribution

CHANGES, STARTS = 12, 3
BARE_PAGE = """
import json

import plotly.graph_objects as go
import streamlit as st


@st.cache_resource
def charts(seed):
    texts = json.load(open(f"{seed}.json"))
    return [go.Figure(json.loads(text), _validate=False) for text in texts]


st.set_page_config(layout="wide")
seed = st.sidebar.number_input("Seed of the data", 0, key="data_seed")
cells = st.columns(2) + st.columns(2) + st.columns(2)
for index, figure in enumerate(charts(seed)):
    cells[index].plotly_chart(figure, key=f"chart{index}")
"""


def write_bare_page(folder: Path) -> list[str]:
    """The page, and the Compare page's charts for each seed. Gives the command that serves it."""
    preset = next(iter(PRESETS.values()))
    for seed in range(CHANGES + 1):
        pair = simulate(Distribution(), preset.y, preset.n, preset.n, seed)
        charts = comparison_charts(compare(pair.x, pair.y), truth=(Distribution(), preset.y))
        (folder / f"{seed}.json").write_text(json.dumps([c.to_json() for c in charts.values()]))
    (folder / "bare.py").write_text(BARE_PAGE)
    shutil.copytree(ROOT / ".streamlit", folder / ".streamlit")
    return [sys.executable, "-m", "streamlit", "run", "bare.py"]


def visit(browser: Browser, command: Sequence[str], folder: Path) -> tuple[float, float]:
    """Seconds from the command to the first chart, and from a changed seed to its redraw."""
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page, start = context.new_page(), time.perf_counter()
        with serve(command, folder) as (address, _):
            page.goto(address)
            page.wait_for_function("document.querySelector('.cartesianlayer')")
            first = time.perf_counter() - start
            settle(page, charts=5)
            return first, statistics.median(redraw_seconds(page) for _ in range(CHANGES))


def main() -> None:
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        bare = write_bare_page(Path(name))
        runs = [
            (*visit(browser, DASHBOARD, ROOT), *visit(browser, bare, Path(name)))
            for _ in range(STARTS)
        ]
    medians = [statistics.median(times) for times in zip(*runs, strict=True)]
    steps = ("From the command to the first chart", "From a changed control to five redrawn charts")
    print_table(
        ["", "Compare page", "Bare page", "Ratio"],
        (
            [step, duration(ours), duration(theirs), f"{ours / theirs:.2f}"]
            for step, ours, theirs in zip(steps, medians[:2], medians[2:], strict=True)
        ),
    )


if __name__ == "__main__":
    main()
