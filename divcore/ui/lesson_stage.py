"""How a lesson is shown: large type, the sentence above a row of charts, a simulation growing."""

from collections.abc import Callable, Mapping

import plotly.graph_objects as go
import streamlit as st

from divcore.results import Result
from divcore.studies.engine import Outcomes, Study
from divcore.ui.display import show_side_by_side, show_verdict
from divcore.ui.study_runs import study_job

STYLE = """<style>
.st-key-stage :is(p, li, input) { font-size: 1.2rem; }
.st-key-stage [data-testid="stCaptionContainer"] { opacity: 0.85; }
.st-key-stage [data-testid="stCaptionContainer"] p { font-size: 1.1rem; line-height: 1.35; }
.st-key-stage [data-testid="stSliderThumbValue"] p { font-size: 1.1rem; line-height: 1; }
.st-key-stage [data-testid="stSliderTickBar"] p { font-size: 0.9rem; }
.st-key-stage [data-testid="stSelectbox"] div { font-size: 1.2rem; }
.st-key-stage [data-testid="stButtonGroup"] button { min-height: 2.5rem; }
.st-key-stage .main-svg :is(.xtick, .ytick, .g-xtitle, .g-ytitle, .annotation) text {
  fill: currentColor !important; fill-opacity: 1 !important;
}
.st-key-idea p { font-size: 1.35rem; line-height: 1.4; }
/* Room for two lines, so that the charts hold still as the sentence changes. */
.st-key-verdict p { font-size: 1.4rem; line-height: 1.35; min-height: 2.7em; }
.st-key-verdict h3 { font-size: clamp(1.4rem, 2.1vw, 2rem); padding: 0.2rem 0 1rem; }
</style>"""

_REFRESH_SECONDS = 0.6


def show_result(result: Result, charts: Mapping[str, go.Figure]) -> None:
    """The sentence, and the charts side by side."""
    show_verdict(result.sentences())
    show_side_by_side({f"lesson_{name}": chart for name, chart in charts.items()})


def show_simulation(study: Study, draw: Callable[[Outcomes], None]) -> None:
    """Draw a short study as it grows. It ends before worker processes would have started."""
    job = study_job(study, workers=1)

    def show(outcomes: Outcomes | None) -> None:
        done = min(map(len, outcomes.values)) if outcomes else 0
        if outcomes and done:
            draw(outcomes)
        if job.state == "running":
            total = study.cases[0].repetitions
            st.progress(done / total, f"Simulating: {done:,} of {total:,} experiments")

    job.follow(show, _REFRESH_SECONDS)
