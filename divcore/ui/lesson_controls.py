"""Each lesson's controls, and what they show. Every control is in the URL."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from divcore import DIVERGENCES
from divcore.figures.lesson_bandwidth import smoothing_charts
from divcore.figures.lesson_contest import contest_charts
from divcore.figures.lesson_designs import design_charts
from divcore.figures.lesson_divergence import anatomy_charts
from divcore.figures.lesson_fishing import fishing_charts
from divcore.figures.lesson_shuffling import shuffling_charts
from divcore.lessons.bandwidth import FACTORS, smoothing
from divcore.lessons.contest import DIFFERENCES, SIZES, Contest, plan_contest
from divcore.lessons.designs import CORRELATIONS, EXAMPLES, Designs, plan_designs
from divcore.lessons.divergence import anatomy
from divcore.lessons.fishing import TRIED, Fishing, plan_fishing
from divcore.lessons.shuffling import MOST_SHUFFLES, TRUTHS, TYPICAL_SEED, shuffling
from divcore.lessons.syllabus import LESSONS
from divcore.studies.engine import Outcomes
from divcore.ui.controls import IN_URL, choice, pick
from divcore.ui.lesson_stage import show_result, show_simulation
from divcore.ui.memory import remember

_SHUFFLED = "shuffled"


def divergence_lesson() -> None:
    columns = _row(2, 2, 3, 4)
    mean = columns[0].slider("Mean of P", -2.0, 2.0, 1.0, 0.1, "%.1f", "mean", **IN_URL)
    sd = columns[1].slider("SD of P", 0.5, 2.0, 1.0, 0.1, "%.1f", "sd", **IN_URL)
    with columns[2]:
        divergence = DIVERGENCES[pick("Divergence", DIVERGENCES, "f")]
    columns[3].markdown(rf"$D = \int q\,f(r)\,dx, \quad$ ${{f(r) = {divergence.formula}}}$")
    result = anatomy(round(mean, 6), round(sd, 6), divergence)
    show_result(result, anatomy_charts(result))


def bandwidth_lesson() -> None:
    columns = _row(3, 2, 1)
    factor = columns[0].select_slider(
        "Bandwidth, times the Sheather-Jones choice", FACTORS, 1.0, "{:g}".format, "width", **IN_URL
    )
    with columns[1]:
        n = _size((30, 100, 300, 1000), 300, "values")
    with columns[2]:
        seed = _draw("draw", 0)
    result = replace(remember("smoothing", (n, seed), lambda: smoothing(n, seed)), factor=factor)
    show_result(result, smoothing_charts(result))


def shuffling_lesson() -> None:
    columns = _row(13, 4, 5, 4)
    buttons = columns[0].container(horizontal=True, gap="xsmall")
    full = st.session_state.get(_SHUFFLED) == MOST_SHUFFLES
    for more in (1, 10, 100, 1000):
        buttons.button(
            f"Shuffle {more}", on_click=_shuffle, args=(more,), type="primary", disabled=full
        )
    buttons.button("Start again", on_click=_restart)
    count = columns[1].number_input("Shuffles so far", 0, MOST_SHUFFLES, key=_SHUFFLED, **IN_URL)
    with columns[2]:
        kind = choice("True difference", TRUTHS, "truth", "Spread", wrap=True)
    with columns[3]:
        seed = _draw("deal", TYPICAL_SEED)
    everything = remember("shuffling", (kind, seed), lambda: shuffling(TRUTHS[kind], seed))
    result = replace(everything, count=count)
    show_result(result, shuffling_charts(result))


def contest_lesson() -> None:
    columns = _row(5, 3, 3)
    with columns[0]:
        difference = DIFFERENCES[choice("Kind of difference", DIFFERENCES, "kind", wrap=True)]
    with columns[1]:
        size = choice("Its size", SIZES, "size", "Medium", wrap=True)
    with columns[2]:
        n = _size((20, 50, 100, 200, 500), 100, "each")

    def draw(outcomes: Outcomes) -> None:
        result = Contest(outcomes)
        show_result(result, contest_charts(result, difference.description))

    show_simulation(plan_contest(difference.setting(size, n)), draw)


def fishing_lesson() -> None:
    columns = _row(1, 1)
    label = "Tests that you try, keeping the smallest p-value"
    tried = columns[0].slider(label, 1, len(TRIED), len(TRIED), key="tried", **IN_URL)
    with columns[1]:
        levels = ["0.01", "0.05", "0.1"]
        alpha = float(choice("Call it a difference when p is at most", levels, "threshold", "0.05"))

    def draw(outcomes: Outcomes) -> None:
        result = Fishing(outcomes, tried, alpha)
        show_result(result, fishing_charts(result))

    show_simulation(plan_fishing(), draw)


def design_lesson() -> None:
    columns = _row(2, 3, 3)
    with columns[0]:
        name = choice("Design", EXAMPLES, "design")
    example, key = EXAMPLES[name], name.lower()
    correlation = columns[1].select_slider(
        "Correlation within a subject",
        CORRELATIONS,
        example.subjects.correlation,
        "{:g}".format,
        f"{key}_alike",
        **IN_URL,
    )
    label, sizes = "Subjects in each sample", (6, 8, 12, 20, 40)
    number = columns[2].select_slider(label, sizes, example.number, key=key, **IN_URL)

    def draw(outcomes: Outcomes) -> None:
        result = Designs(outcomes)
        show_result(result, design_charts(result))

    show_simulation(plan_designs(example.setting(correlation, number)), draw)


# In the order of the syllabus.
_CONTROLS = (
    divergence_lesson,
    bandwidth_lesson,
    shuffling_lesson,
    contest_lesson,
    fishing_lesson,
    design_lesson,
)
LESSON_CONTROLS = dict(zip(LESSONS, _CONTROLS, strict=True))


def _row(*widths: int) -> Sequence[Any]:
    return st.columns(widths, gap="medium", vertical_alignment="bottom")


def _size(sizes: Sequence[int], default: int, key: str) -> int:
    return int(st.select_slider("Values in each sample", sizes, default, key=key, **IN_URL))


def _draw(key: str, default: int) -> int:
    return int(st.number_input("Fresh samples (seed)", 0, 2**32, default, key=key, **IN_URL))


def _shuffle(more: int) -> None:
    st.session_state[_SHUFFLED] = min(st.session_state[_SHUFFLED] + more, MOST_SHUFFLES)


def _restart() -> None:
    st.session_state[_SHUFFLED] = 0
