from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from divcore import DIVERGENCES, divergence_test, estimate_divergence, sheather_jones
from divcore.lessons.bandwidth import POINTS, TRUTH, smoothing
from divcore.lessons.contest import DIFFERENCES, SIZES, Contest, plan_contest
from divcore.lessons.designs import EXAMPLES, Designs, plan_designs
from divcore.lessons.divergence import anatomy
from divcore.lessons.fishing import TRIED, Fishing, plan_fishing
from divcore.lessons.shuffling import MOST_SHUFFLES, TRUTHS, TYPICAL_SEED, shuffling
from divcore.studies.engine import Outcomes


def text(result):
    return " ".join(result.sentences())


@pytest.mark.parametrize(
    ("divergence", "exact"),
    [
        ("hellinger", 1 - np.exp(-1 / 8)),
        ("kl", 1),
        ("kl_asymmetric", 0.5),
        ("pearson", np.e - 1),
        ("total_variation", 2 * stats.norm.cdf(0.5) - 1),
    ],
)
def test_the_drawn_area_is_the_closed_form(divergence, exact):
    result = anatomy(1, 1, divergence)
    assert result.area == pytest.approx(exact, rel=2e-3)
    assert f"is {exact:.3g}: the area" in text(result)
    assert result.tilted == (divergence == "kl_asymmetric")


def test_the_shares_of_the_area_are_the_closed_form():
    # The log ratio is x - 1/2, so it passes log 3 this far to either side of 1/2.
    far, near = stats.norm.sf(np.log(3) + 0.5), stats.norm.sf(np.log(3) - 0.5)
    area = (near - far) / (2 * stats.norm.cdf(0.5) - 1)
    said = text(anatomy(1, 1, "total_variation"))
    assert "50% of it" in said
    assert f"hold {far + near:.0%} of the values, and give {area:.0%}" in said


@pytest.mark.parametrize("divergence", DIVERGENCES)
def test_equal_densities_cost_nothing(divergence):
    assert anatomy(0, 1, divergence).sentences()[0].endswith(" is 0.")


def test_an_area_outside_the_chart_is_owned_up_to():
    assert "infinite. It comes from far out" in text(anatomy(0, 1.5, "pearson"))
    assert "is only" in text(anatomy(1, 1.3, "pearson"))


@pytest.mark.parametrize("factor", [0.1, 1.0, 10.0])
def test_the_smoothed_curves_are_sums_of_bumps(factor):
    result = replace(smoothing(100, seed=3), factor=factor)
    widths = [factor * sheather_jones(sample) for sample in result.samples]
    slow = [
        stats.norm.pdf(POINTS[:, None], sample, width).mean(axis=1)
        for sample, width in zip(result.samples, widths, strict=True)
    ]
    assert result.chosen.bandwidths == pytest.approx(widths, rel=0.01)
    assert np.abs(result.chosen.densities - slow).max() < 0.02 * np.max(slow)
    misplaced = np.trapezoid(np.maximum(TRUTH - slow, 0), POINTS).mean()
    assert result.chosen.error == pytest.approx(misplaced, abs=0.005)
    assert result.chosen.estimate == pytest.approx(
        estimate_divergence(*result.samples, estimator="numerical", bandwidth_factor=factor).value
    )


@pytest.mark.parametrize("seed", range(3))
def test_bandwidths_are_judged_by_their_error(seed):
    result = smoothing(300, seed)
    headings = [text(replace(result, factor=factor)).split(":")[0] for factor in (0.1, 1, 10)]
    assert headings == ["Too narrow", "About right", "Too wide"]


@pytest.fixture(scope="module")
def shuffles():
    return shuffling(TRUTHS["Spread"], TYPICAL_SEED)


@pytest.mark.parametrize("row", [0, 1, 700, MOST_SHUFFLES])
def test_the_dots_on_show_give_the_value_on_show(shuffles, row):
    values, in_a = shuffles.samples.pooled.values, shuffles.in_a(row)
    assert (values[in_a].tolist() == sorted(shuffles.samples.x.values)) == (row == 0)
    expected = estimate_divergence(values[in_a], values[~in_a], estimator="numerical").value
    assert shuffles.values[row] == pytest.approx(expected, rel=0.01)


def test_the_pvalue_counts_the_shuffles_so_far(shuffles):
    reached = (shuffles.values[1:1000] >= shuffles.values[0]).sum()
    said = text(replace(shuffles, count=999))
    assert said.startswith(f"{reached} of 999 shuffles")
    assert f"p = {reached + 1}/1,000" in said
    assert "cannot go below 1/11" in text(replace(shuffles, count=10))
    assert "p =" not in text(shuffles)


def test_a_large_pvalue_is_not_called_sameness():
    runs = (replace(shuffling(TRUTHS["None"], seed), count=500) for seed in range(5))
    assert "does not show" in text(next(run for run in runs if run.test.pvalue > 0.05))


def test_the_opening_samples_are_typical(shuffles):
    samples = (TRUTHS["Spread"].draw(np.random.default_rng(seed)) for seed in range(100, 160))
    low, high = np.quantile(
        [divergence_test(*s, estimator="numerical", rng=0).pvalue for s in samples], [0.25, 0.75]
    )
    assert low < replace(shuffles, count=MOST_SHUFFLES).test.pvalue < high


@pytest.mark.parametrize(
    ("kind", "outcome", "rival"),
    [("Shift", "loses", "Welch's t"), ("Spread", "loses", "F"), ("Skew", "wins", "")],
)
def test_the_contest_is_won_and_lost(kind, outcome, rival):
    study = plan_contest(DIFFERENCES[kind].setting("Medium", 100))
    result = Contest(next(part for part in study.stream(workers=1) if part.done > 120))
    assert result.sentences()[0] == f"The divergence test {outcome} here."
    assert f"rival, {rival}" in text(result)
    assert f"difference {result.table['power'][0]:.0%} of the time" in text(result)


def test_a_lead_within_the_simulations_error_is_no_win():
    study = plan_contest(DIFFERENCES["Shift"].setting("Small", 20))
    pvalues = np.ones((300, study.cases[0].measure.width))
    pvalues[:22, 0] = pvalues[22:40, 1] = 0.01
    assert "neither" in text(Contest(Outcomes(study, (pvalues,))))


@pytest.mark.parametrize("kind", DIFFERENCES)
def test_larger_differences_are_further_apart(kind):
    points = np.linspace(-8, 8, 4001)
    settings = [DIFFERENCES[kind].setting(size, 50) for size in SIZES]
    gaps = [
        np.abs(np.exp(s.p.log_density(points)) - np.exp(s.q.log_density(points))).sum()
        for s in settings
    ]
    assert 0 < gaps[0] < gaps[1] < gaps[2]


def test_one_test_keeps_its_promise_and_picking_breaks_it():
    outcomes = plan_fishing(400).run(workers=1)
    results = [Fishing(outcomes, tried, 0.1) for tried in range(1, len(TRIED) + 1)]
    rates = [result.false_alarms(result.smallest) for result in results]
    assert stats.kstest(results[0].planned, "uniform").pvalue > 0.001
    assert rates == sorted(rates)
    assert rates[0] < stats.binom.isf(0.001, 400, 0.1) / 400 < rates[-1]
    assert f"{100 * rates[-1]:.3g}%." in results[-1].sentences()[0]
    assert "Picking" not in text(results[0])


def test_a_test_with_too_many_false_alarms_is_no_rival():
    study = plan_contest(DIFFERENCES["Tails"].setting("Large", 50))
    pvalues = np.ones((300, study.cases[0].measure.width))
    pvalues[:100, 0] = pvalues[:200, study.cases[0].measure.names.index("f")] = 0.01
    said = text(Contest(Outcomes(study, (pvalues,))))
    assert said.startswith("The divergence test wins")
    assert "F (variances) does not count" in said


def test_a_wide_bandwidth_misses_the_divergence_or_says_why_it_does_not():
    misses, explained = [], 0
    for seed in range(8):
        result = smoothing(300, seed)
        miss = {f: abs(each.estimate - result.true_value) for f, each in result.by_factor.items()}
        said = {f: text(replace(result, factor=f)) for f in miss}
        right = max(miss[f] for f in miss if said[f].startswith("About right"))
        for factor in (f for f in miss if said[f].startswith("Too")):
            assert ("errors cancel" in said[factor]) == (miss[factor] < right)
            explained += miss[factor] < right
        misses.append([miss[1], miss[2.5]])
    assert explained
    assert 2 * np.mean(misses, axis=0)[0] < np.mean(misses, axis=0)[1]


@pytest.mark.parametrize(
    ("name", "correlation", "heading"),
    [("Pairs", 0.8, "cuts the power"), ("Clusters", 0.3, "takes false alarms")],
)
def test_ignoring_a_design_does_harm_and_following_it_keeps_the_level(name, correlation, heading):
    example = EXAMPLES[name]
    result = Designs(plan_designs(example.setting(correlation, example.number), 80).run(workers=1))
    assert heading in result.sentences()[0]
    assert result.rejections[0, 0].sum() <= stats.binom.isf(0.001, 80, 0.05)


def test_a_gap_within_the_simulations_error_is_no_harm():
    pvalues = np.ones((4, 200, 1))
    pvalues[0, :10] = pvalues[2, 3:17] = pvalues[1, :100] = pvalues[3, 10:104] = 0.01
    study = plan_designs(EXAMPLES["Pairs"].setting(0, 20))
    assert "no clear harm" in text(Designs(Outcomes(study, tuple(pvalues))))
