"""Pairs, clusters and strata: against SciPy and R, under the null, and on awkward input."""

import itertools
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.design_scenarios import LAYOUTS
from divcore import DIVERGENCES, RATIOS, InputError, compare, divergence_test, estimate_divergence
from divcore.data.roles import with_roles
from divcore.data.samples import Pair
from divcore.pairs import logarithms
from divcore.report.compare import ComparisonReport, methods

DATA = Path(__file__).parents[3] / "shared" / "data"
public = pytest.mark.skipif(not DATA.exists(), reason="the public data are not here")
GENERAL = ["combined", "divergence", "ad", "ks"]


def drawn(name, seed=0, **how):
    return LAYOUTS[name].draw(np.random.default_rng(seed), **how)


@pytest.mark.parametrize("digits", [0, 6])
def test_small_pairs_are_enumerated_and_agree_with_scipy(digits):
    x, y = np.random.default_rng(3).normal([[1], [0]], 2, (2, 9)).round(digits)
    result = compare(x, y, paired=True)
    assert (result.exhaustive, result.n_resamples) == (True, 511)
    exact, t = stats.wilcoxon(x, y, method=stats.PermutationMethod()), stats.ttest_rel(x, y)
    tests = result.tests
    assert tests["pvalue"]["signed_rank"] == pytest.approx(exact.pvalue)
    assert tests["statistic"]["signed_rank"] == stats.wilcoxon(x, y, alternative="less").statistic
    assert tests.loc["paired_t", ["statistic", "pvalue"]].tolist() == pytest.approx(list(t))
    ks = stats.permutation_test(
        (x, y),
        lambda a, b: stats.ks_2samp(a, b, method="asymp").statistic,
        permutation_type="samples",
        alternative="greater",
    )
    assert tests.loc["ks", ["statistic", "pvalue"]].tolist() == pytest.approx(
        [ks.statistic, ks.pvalue]
    )


def test_the_mean_of_symmetric_differences_has_the_paired_t_interval():
    y = np.random.default_rng(0).normal(0, 10, 12)
    x = y + 1 + np.linspace(-2, 2, 12)
    row = compare(x, y, paired=True).differences.loc["mean"]
    assert [row["low"], row["high"]] == pytest.approx(stats.ttest_rel(x, y).confidence_interval())


def test_small_clusters_are_enumerated_and_each_counts_once():
    subjects = np.arange(9).repeat([1, 5, 2, 9, 3, 3, 20, 1, 4])
    values, in_x = np.random.default_rng(0).normal(size=48) + subjects % 3, subjects < 4
    result = compare(values[in_x], values[~in_x], subjects=(subjects[in_x], subjects[~in_x]))
    means = pd.Series(values).groupby(subjects).mean().to_numpy()
    welch = stats.ttest_ind(means[:4], means[4:], equal_var=False)
    assert (result.exhaustive, result.n_resamples) == (True, 125)
    assert result.tests["pvalue"]["subject_t"] == pytest.approx(welch.pvalue)
    own = result.differences.loc["mean", ["x", "y"]].tolist()
    assert own == pytest.approx([means[:4].mean(), means[4:].mean()])
    chances = np.sign(values[in_x, None] - values[~in_x])
    weights = 1 / np.bincount(subjects)[subjects]
    superiority = weights[in_x] @ chances @ weights[~in_x] / 20
    assert result.differences["difference"]["superiority"] == pytest.approx(superiority)


def test_van_elteren_agrees_with_a_listing_of_all_splits():
    values = np.random.default_rng(1).normal(size=12).round(1) + np.repeat([0, 5], [5, 7])
    in_x, strata = np.isin(np.arange(12), [0, 1, 5, 6, 7, 8]), np.repeat([0, 1], [5, 7])
    places = np.r_[stats.rankdata(values[:5]) / 6, stats.rankdata(values[5:]) / 8] - 0.5
    ways = itertools.product(*map(itertools.combinations, (range(5), range(5, 12)), (2, 4)))
    sums = np.array([places[[*first, *second]].sum() for first, second in ways])
    result = compare(values[in_x], values[~in_x], strata=(strata[in_x], strata[~in_x]))
    expected = [sums[0] / sums.std(), np.mean(np.abs(sums) >= abs(sums[0]) - 1e-12)]
    assert result.tests.loc["van_elteren", ["statistic", "pvalue"]].tolist() == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("name", "kind", "classical"),
    [
        ("Pairs", "paired", ["signed_rank", "paired_t"]),
        ("Pairs with halves missing", "mixed", ["signed_rank", "paired_t"]),
        ("Clusters", "clustered", ["subject_t"]),
        ("Confounded strata", "stratified", ["van_elteren"]),
        ("Clusters in strata", "clustered", []),
    ],
)
def test_only_valid_tests_are_shown_and_every_output_states_the_design(name, kind, classical):
    x, y, options = drawn(name)
    result = compare(x, y, **options, rng=0)
    assert (result.design.kind, list(result.tests.index)) == (kind, GENERAL + classical)
    assert result.design.brief() in result.verdict()
    assert ("(n = " in methods(result)) == (kind == "stratified")
    report = ComparisonReport(pickle.loads(pickle.dumps(result)))
    for text in (repr(result), methods(result), report.html(), report.json()):
        assert result.design.sentence() in text


def test_independence_is_stated_too_and_single_subjects_are_independent():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    plain = compare(x, y, rng=1)
    assert "treated as independent" in repr(plain)
    assert "treated as independent" in methods(plain)
    same = compare(x, y, subjects=(range(30), range(30, 60)), strata=(["a"] * 30,) * 2, rng=1)
    assert repr(same) == repr(plain)


@pytest.mark.parametrize("name", LAYOUTS)
def test_false_alarms_are_nominal_and_a_shift_is_found(name):
    """At the level 0.2, where 80 studies can tell a valid test from a free shuffle's."""
    rng, alarms = np.random.default_rng(0), []
    for _ in range(80):
        x, y, options = LAYOUTS[name].draw(rng, margin=lambda v: np.exp(v).round(2))
        result = compare(x, y, **options, n_resamples=19, alpha=0.2, rng=rng)
        alarms.append([result.significant, result.band["side"].any()])
    low, high = stats.binom.interval(0.999, 80, 0.2)
    assert low <= np.sum(alarms, axis=0)[0] <= high
    assert np.sum(alarms, axis=0)[1] <= high
    x, y, options = drawn(name, change=lambda v, _: v + 1.5 * LAYOUTS[name].effect)
    assert compare(x, y, **options, rng=0).pvalue <= 0.01


def test_very_alike_pairs_show_a_shift_that_moves_no_pooled_rank():
    y = 10.0 * np.arange(12)
    result = compare(y + np.linspace(0.5, 1.5, 12), y, paired=True, rng=0)
    assert result.pvalue <= 0.003
    assert "on average 1 higher" in result.sentences()[1]


def test_a_change_of_spread_is_found_within_strata_that_lie_far_apart():
    rng, strata = np.random.default_rng(0), np.arange(150) % 15
    x, y = rng.normal(100 * strata, [[2], [1]])
    assert compare(x, y, strata=(strata, strata), rng=0).pvalue <= 0.002


def test_confounding_leaves_no_trace_in_the_effects_or_the_charts():
    within = stats.norm.ppf((np.arange(200) + 0.5) / 200)
    x, y = np.r_[within, np.tile(within, 4) + 4], np.r_[np.tile(within, 4), within + 4]
    strata = np.repeat([0, 1], [200, 800]), np.repeat([0, 1], [800, 200])
    result = compare(x, y, strata=strata, rng=0)
    assert compare(x, y, rng=0).divergence.statistic > 0.1
    assert result.pvalue == 1
    assert result.divergence.statistic < 1e-9
    np.testing.assert_allclose(result.differences["difference"], 0, atol=0.03)
    np.testing.assert_allclose(result.curves.ecdf["x"], result.curves.ecdf["y"], atol=1e-12)
    np.testing.assert_allclose(result.curves.density["x"], result.curves.density["y"], atol=0.005)
    np.testing.assert_allclose(result.band["ratio"], 1)


def test_the_adjusted_divergence_is_that_of_the_weighted_populations():
    rng, strata = np.random.default_rng(0), (np.arange(20_000) % 5 < 1, np.arange(20_000) % 5 < 4)
    x, y = rng.normal(1 + 20 * strata[0]), rng.normal(20 * strata[1])
    result, truth = compare(x, y, strata=strata, n_resamples=19, rng=0), 1 - np.exp(-1 / 8)
    assert result.divergence.statistic == pytest.approx(truth, rel=0.1)
    assert result.confidence_interval[0] < truth < result.confidence_interval[1] < 1.3 * truth


def test_intervals_narrow_with_pairs_and_widen_with_clusters():
    def widths(name, use):
        x, y, options = drawn(name, change=lambda v, _: v + 0.5, n=300 if name == "Pairs" else 15)
        result = compare(x, y, **(options if use else {}), n_resamples=19)
        table = result.differences.loc[["mean", "median", "superiority"]]
        return np.append(table["high"] - table["low"], np.ptp(result.confidence_interval))

    assert (widths("Pairs", True) < 0.85 * widths("Pairs", False)).all()
    assert (widths("Clusters", True) > 1.5 * widths("Clusters", False)).all()


@pytest.mark.parametrize("name", ["Pairs", "Very uneven clusters", "Confounded strata"])
def test_intervals_cover(name):
    rng, covered = np.random.default_rng(0), []
    for _ in range(60):
        x, y, options = LAYOUTS[name].draw(rng, lambda v, _: v + 0.5, n=20)
        table = compare(x, y, **options, n_resamples=1).differences.drop(index="superiority")
        covered.append(((table["low"] <= 0.5) & (table["high"] >= 0.5)).to_numpy()[[0, -3]])
    assert (np.mean(covered, axis=0) >= 0.88).all()


def test_pairs_can_be_equivalent_where_independent_samples_cannot_tell():
    x, y, options = drawn("Very alike pairs", n=300)
    assert compare(x, y, **options, margin=0.25).equivalent
    assert not compare(x, y, margin=0.25).equivalent


@pytest.mark.parametrize("name", LAYOUTS)
def test_results_ignore_row_order_names_units_and_workers(name):
    x, y, options = drawn(name, change=lambda v, _: v + 0.2 * LAYOUTS[name].effect)
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(x)), rng.permutation(len(y))
    moved = {
        role: tuple(
            [f"no. {-7 * n}" for n in own[order]] for own, order in zip(both, rows, strict=True)
        )
        for role, both in options.items()
    }
    first = compare(x, y, **options, rng=5, workers=1)
    second = compare(3 * x[rows[0]] + 50, 3 * y[rows[1]] + 50, **moved, rng=5, workers=2)
    np.testing.assert_allclose(first.tests["pvalue"], second.tests["pvalue"], rtol=1e-7)
    np.testing.assert_allclose(
        *(3 ** (r is first) * r.differences["low"][:-1] for r in (first, second)), rtol=1e-7
    )


def test_a_missing_half_does_not_shift_the_later_pairs():
    y = 10.0 * np.arange(20)
    x = y + np.linspace(0.5, 1.5, 20)
    x[3] = np.nan
    result = compare(x, y, paired=True, rng=0)
    assert result.differences["difference"]["mean"] == pytest.approx(np.nanmean(x - y))
    assert result.design.subjects == 19
    assert "Dropped 1 value from “y”: 1 with no counterpart" in " ".join(result.notes)


def test_values_without_a_label_are_dropped_and_counted():
    x, y, options = drawn("Confounded strata")
    first = options["strata"][0].astype(float)
    first[:3] = np.nan
    result = compare(x, y, strata=(first, options["strata"][1]), n_resamples=9)
    assert "Dropped 3 values from “x”: 3 with no subject or stratum." in result.notes


def test_subjects_may_span_the_same_strata():
    """Visits as strata take out a trend over time, and the subjects still move whole."""
    subject, visit = np.divmod(np.arange(80), 5)
    values = np.random.default_rng(0).normal(50 * visit + 2 * (subject < 8))
    roles = {"subjects": np.split(subject, 2), "strata": np.split(visit, 2)}
    result = compare(*np.split(values, 2), **roles, rng=0)
    assert result.design.brief() == "16 subjects within 5 strata"
    assert result.pvalue <= 0.003


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"paired": True, "subjects": (range(4), range(4))}, "not both"),
        ({"subjects": range(8)}, "a pair of arrays"),
        ({"subjects": (range(4), range(5))}, "subjects for y must have one entry"),
        ({"subjects": ([1, 2, 3, 4], list("1234"))}, "numbers and others the same numbers as text"),
        ({"strata": (list("aaaa"), list("bbbb"))}, "cannot be told from one between the strata"),
        ({"strata": ([None] * 4, [None] * 4)}, "all missing"),
        ({"paired": True, "strata": (list("aabb"), list("abab"))}, "different strata"),
        ({"strata": (list("aaab"), list("abbb")), "estimator": "numerical"}, "only the adaptive"),
    ],
)
def test_bad_designs_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        compare([1, 2, 3, 4], [2, 3, 5, 7], **options)


def test_pairs_need_equal_lengths():
    with pytest.raises(InputError, match="have 3 and 2"):
        compare([1, 2, 3], [1, 2], paired=True)


@pytest.mark.parametrize("seed", range(40))
def test_tiny_tied_and_lopsided_designs_give_an_answer_or_a_clear_error(seed):
    rng = np.random.default_rng(seed)
    sizes, levels = rng.integers(2, 14, 2), rng.choice([1, 2, 5, 1000])
    roles = {"subjects": rng.integers(1, 12), "strata": rng.integers(1, 4)}
    options = {
        role: [rng.integers(count, size=n) for n in sizes]
        for role, count in roles.items()
        if (role == "subjects") == (seed % 4 > 0)
    }
    if seed % 4 == 1:
        options["subjects"][1] += 100
    values = [rng.integers(levels, size=n) for n in sizes]
    divergence = list(DIVERGENCES)[seed % len(DIVERGENCES)]
    try:
        result = compare(*values, **options, divergence=divergence, margin=1, rng=0)
    except InputError as error:
        message = str(error)
        assert "at least 2" in message or "No subject or stratum" in message
        return
    table = result.differences
    assert ((table["low"] <= table["difference"]) & (table["difference"] <= table["high"])).all()
    assert (
        result.confidence_interval[0]
        <= result.divergence.statistic
        <= result.confidence_interval[1]
    )
    assert "nan" not in repr(result)
    assert ComparisonReport(result).charts()


def test_one_cluster_against_one_says_that_nothing_can_be_shown():
    x, y = np.random.default_rng(0).normal([[5], [0]], 1, (2, 200))
    result = compare(x, y, subjects=(["a"] * 200, ["b"] * 200), margin=1)
    assert result.verdict().startswith("With so few subjects")
    assert np.isinf(result.differences[["low", "high"]][:-1]).all(axis=None)


@pytest.mark.parametrize("ratio", RATIOS)
def test_every_ratio_method_follows_the_clusters(ratio):
    x, y, options = drawn("Very uneven clusters", n=3)
    samples, estimator = with_roles(x, y, **options), "decomposed"
    test = divergence_test(*samples, ratio=ratio, estimator=estimator, rng=0)
    assert (test.exhaustive, test.n_resamples) == (True, 19)
    assert "weighs every value alike" in " ".join(test.notes)


def test_an_estimate_and_its_interval_follow_the_roles():
    x, y, options = drawn("Clusters")
    estimate, result = estimate_divergence(*with_roles(x, y, **options)), compare(x, y, **options)
    assert estimate.value == result.divergence.statistic
    assert estimate.confidence_interval() == pytest.approx(result.confidence_interval)


@public
def test_students_sleep_data():
    x, y = (part for _, part in pd.read_csv(DATA / "sleep.csv").groupby("group"))
    result = compare(x["extra"], y["extra"], subjects=(x["ID"], y["ID"]), n_resamples=1023)
    assert result.pvalue == result.tests["pvalue"]["signed_rank"] == 2 / 512
    assert result.tests["pvalue"]["paired_t"] == pytest.approx(0.002833, abs=1e-6)
    assert result.differences["difference"]["mean"] == pytest.approx(-1.58)


@public
def test_random_halves_of_one_diets_chicks_seldom_differ():
    chicks, rng = pd.read_csv(DATA / "ChickWeight.csv").query("Diet == 1"), np.random.default_rng(0)
    alarms = 0
    for _ in range(100):
        half = chicks["Chick"].isin(rng.choice(chicks["Chick"].unique(), 10, replace=False))
        x, y = chicks[half], chicks[~half]
        subjects = x["Chick"], y["Chick"]
        result = compare(x["weight"], y["weight"], subjects=subjects, n_resamples=39, rng=rng)
        alarms += result.significant
    assert alarms <= stats.binom.ppf(0.999, 100, 0.05)


@public
def test_admissions_differ_by_sex_only_across_departments():
    x, y = (part for _, part in pd.read_csv(DATA / "UCBAdmissions.csv").groupby("Gender"))
    admitted, counts = (x["Admit"] == "Admitted", y["Admit"] == "Admitted"), (x["Freq"], y["Freq"])
    assert compare(*admitted, counts=counts, rng=0).pvalue == 0.001
    within = compare(*admitted, counts=counts, strata=(x["Dept"], y["Dept"]), rng=0)
    assert within.pvalue == pytest.approx(0.23, abs=0.045)


def test_matched_data_are_told_in_words_that_fit_them():
    before = np.geomspace(1, 100, 20)
    x, y = with_roles(before, 1.2 * before, paired=True)
    logged = logarithms(Pair(x, y, "value"))
    assert any("signed ranks" in note for note in compare(logged.x, logged.y, rng=1).notes)
    # Every pair rises by a level, which the share of random draws does not speak of.
    low, high = (pd.Categorical(np.arange(20) % 4 + up, range(5), ordered=True) for up in (0, 1))
    assert "pairs" not in " ".join(compare(low, high, paired=True, rng=1).direction())
