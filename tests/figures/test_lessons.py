from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest

from divcore import DIVERGENCES
from divcore.figures.lesson_bandwidth import smoothing_charts
from divcore.figures.lesson_contest import contest_charts
from divcore.figures.lesson_designs import design_charts
from divcore.figures.lesson_divergence import anatomy_charts
from divcore.figures.lesson_fishing import fishing_charts
from divcore.figures.lesson_shuffling import shuffling_charts
from divcore.figures.theme import X_COLOUR
from divcore.lessons.bandwidth import smoothing
from divcore.lessons.contest import DIFFERENCES, Contest, plan_contest
from divcore.lessons.designs import EXAMPLES, Designs, plan_designs
from divcore.lessons.divergence import anatomy
from divcore.lessons.fishing import TRIED, Fishing, plan_fishing
from divcore.lessons.shuffling import TRUTHS, shuffling
from divcore.studies.engine import Outcomes


def validated(charts):
    for figure in charts.values():
        go.Figure(figure.to_dict())
    return charts


@pytest.mark.parametrize("divergence", DIVERGENCES)
def test_the_shaded_area_is_the_divergence(divergence):
    result = anatomy(0.5, 0.8, divergence)
    shaded = validated(anatomy_charts(result))["area"].data
    area = sum(np.trapezoid(trace.y, trace.x) for trace in shaded)
    assert area == pytest.approx(result.value, rel=5e-3)


def test_only_the_curves_move_with_the_bandwidth():
    result = smoothing(100, seed=0)
    narrow, wide = (validated(smoothing_charts(replace(result, factor=f))) for f in (0.1, 10))
    assert narrow["densities"].layout == wide["densities"].layout
    rough, smooth = (np.log(charts["ratio"].data[0].y) for charts in (narrow, wide))
    assert np.nanstd(rough) > 5 * np.std(smooth)
    assert np.isnan(rough).any()
    assert wide["error"].data[1].x == [10]


@pytest.mark.parametrize("count", [0, 1, 10, 1000])
def test_the_histogram_holds_the_shuffles_so_far(count):
    charts = validated(shuffling_charts(replace(shuffling(TRUTHS["Shift"], 0), count=count)))
    assert sum(sum(bars.y) for bars in charts["null"].data[:2]) == count
    before, after = charts["observed"].data[-1], charts["latest"].data[-1]
    assert list(before.x) == list(after.x)
    assert list(before.marker.color) == list(after.marker.color)
    from_a = np.array(before.marker.color) == X_COLOUR
    assert before.y[from_a].min() > before.y[~from_a].max()
    assert after.y[from_a].min() < after.y[~from_a].max()


def test_a_bar_for_each_test():
    study = plan_contest(DIFFERENCES["Tails"].setting("Large", 50))
    result = Contest(next(part for part in study.stream() if part.done))
    bars = validated(contest_charts(result, "Heavier tails"))["power"].data[0]
    assert list(bars.x) == (result.outcomes.values[0] <= 0.05).mean(axis=0).tolist()
    assert bars.y[0] == "Divergence"


@pytest.mark.parametrize("alpha", [0.01, 0.05, 0.1])
def test_every_possible_pvalue_once_gives_level_bars(alpha):
    pvalues = np.tile(np.arange(1, 101)[:, None] / 100, len(TRIED) + 1)
    result = Fishing(Outcomes(plan_fishing(100), (pvalues,)), 1, alpha)
    alarms, rest = validated(fishing_charts(result))["planned"].data
    assert set(alarms.y + rest.y) == {5}
    assert sum(alarms.y) == round(100 * alpha)


@pytest.mark.parametrize(("name", "values"), [("Pairs", 6), ("Clusters", 120)])
def test_the_bars_of_a_design_followed_and_ignored(name, values):
    pvalues = np.where(np.arange(10)[:, None] < np.array([1, 8, 4, 9])[:, None, None], 0.01, 1)
    result = Designs(Outcomes(plan_designs(EXAMPLES[name].setting(0.5, 6)), tuple(pvalues)))
    charts = validated(design_charts(result))
    assert [list(charts[key].data[0].y) for key in ("alarms", "power")] == [[0.1, 0.4], [0.8, 0.9]]
    assert len(charts["subjects"].data[-1].y) == values
