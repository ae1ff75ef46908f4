import numpy as np
import pytest
from scipy import stats

from divcore import InputError, compare, divergence_test
from divcore.density.pooled import pool
from divcore.univariate.classical import exponential_f
from divcore.univariate.ranks import RankCells, Ranks
from tests.samples import AWKWARD, REFERENCE
from tests.slow import quantiles

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def anderson_darling(x, y):
    return stats.anderson_ksamp([x, y]).statistic


@pytest.mark.parametrize("case", REFERENCE)
def test_classical_tests_match_r(case):
    known = REFERENCE[case]
    tests = compare(known["x"], known["y"], rng=0).tests
    for ours, theirs in (("t", "welch_t"), ("f", "f"), ("wilcoxon", "wilcoxon")):
        expected = [known[theirs]["statistic"], known[theirs]["p.value"]]
        assert tests.loc[ours, ["statistic", "pvalue"]].tolist() == pytest.approx(
            expected, rel=1e-6
        )
    ad = known["anderson_darling_midrank"]
    assert tests["statistic"]["ks"] == pytest.approx(known["ks"]["statistic"])
    assert tests["statistic"]["ad"] == pytest.approx(ad["standardized"], rel=1e-3)
    for name, p in (("ad", ad["asymptotic_pvalue"]), ("ks", known["ks"]["p.value"])):
        assert tests["pvalue"][name] == pytest.approx(p, abs=0.002 + 4 * np.sqrt(p / 999))


def test_pvalues_under_ties_match_scipys_enumeration():
    x, y = [1, 2, 2, 3, 3, 3], [2, 3, 4, 4, 5, 5]
    tests = compare(x, y).tests
    oracles = {
        "ks": lambda a, b: stats.ks_2samp(a, b, method="asymp").statistic,
        "ad": anderson_darling,
        "wilcoxon": lambda a, b: abs(stats.mannwhitneyu(a, b, method="asymptotic").statistic - 18),
    }
    for name, statistic in oracles.items():
        exact = stats.permutation_test((x, y), statistic, alternative="greater", vectorized=False)
        assert tests["pvalue"][name] == pytest.approx(exact.pvalue)


@pytest.mark.parametrize("block", [1000, 2**16])
def test_large_samples_report_the_exact_statistics(block, monkeypatch):
    monkeypatch.setattr("divcore.density.runs.BLOCK", block)
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=9000).round(3), rng.normal(0.03, 1, 7000).round(3)
    result, ks = compare(x, y, rng=0), stats.ks_2samp(x, y)
    tests = result.tests
    assert result.curves.ks_value == ks.statistic_location
    assert tests["statistic"]["ad"] == pytest.approx(anderson_darling(x, y))
    assert tests["statistic"]["ks"] == pytest.approx(ks.statistic)
    assert tests["pvalue"]["ks"] == pytest.approx(ks.pvalue, abs=0.04)
    assert tests["pvalue"]["wilcoxon"] == pytest.approx(stats.mannwhitneyu(x, y).pvalue)


def test_zhangs_statistic_differs_from_its_definition_by_a_constant():
    def definition(x, y):
        pooled = np.sort(np.r_[x, y])
        k, total = np.arange(1, len(pooled) + 1), 0
        for sample in (x, y):
            ecdf = stats.percentileofscore(sample, pooled, kind="mean") / 100
            total = total + len(sample) * stats.bernoulli(ecdf).entropy()
        return (total / ((k - 0.5) * (len(pooled) - k + 0.5))).sum()

    sums = []
    for shift in (0, 0.5, 2):
        x, y = quantiles(30) + shift + 0.01, quantiles(20)
        pooled = pool(x, y)
        sums.append(Ranks(RankCells.of(pooled), pooled.observed).zhang()[0] + definition(x, y))
    assert sums == pytest.approx([sums[0]] * 3)


def test_the_exponential_test_uses_the_f_distribution():
    x, y = np.array([1.0, 2, 6]), np.array([0.5, 1.5])
    assert exponential_f(x, y) == pytest.approx((3, 2 * stats.f.sf(3, 6, 4)))
    assert np.isnan(exponential_f(x, -y)).all()


NULLS = {
    "15 against 120": lambda rng: (rng.normal(size=15), rng.normal(size=120)),
    "ties": lambda rng: (rng.poisson(6, 70), rng.poisson(6, 30)),
    "heavy tails": lambda rng: (rng.standard_cauchy(25), rng.standard_cauchy(60)),
}


@pytest.mark.parametrize("case", NULLS)
def test_false_alarms_come_at_the_nominal_rate(case):
    rng, repetitions, alpha = np.random.default_rng(1), 200, 0.2
    results = [
        compare(*NULLS[case](rng), n_resamples=39, alpha=alpha, rng=rng) for _ in range(repetitions)
    ]
    margin = 3 * np.sqrt(alpha * (1 - alpha) / repetitions)
    for test in ("combined", "divergence", "ad"):
        rate = np.mean([result.tests["pvalue"][test] <= alpha for result in results])
        assert rate == pytest.approx(alpha, abs=margin)
    left_the_band = np.mean([result.band["side"].any() for result in results])
    assert left_the_band == pytest.approx(alpha, abs=margin)
    assert all(result.significant or result.regions.empty for result in results)


def test_a_region_is_where_the_extra_mass_is():
    x, y = np.r_[100 + 10 * quantiles(900), 112 + 0.5 * quantiles(100)], 100 + 10 * quantiles(1000)
    regions = compare(x, y, rng=0).regions.query("excess == 'x'")
    assert len(regions) == 1
    low, high, _, share_x, share_y = regions.iloc[0]
    assert 107 < low < 111.5
    assert 112.5 < high < 117
    assert [share_x, share_y] == [np.mean((low <= s) & (s <= high)) for s in (x, y)]


def test_the_ratio_curve_follows_the_true_ratio():
    band = compare(quantiles(20_000) + 0.5, quantiles(30_000), rng=0).band.query("-2 < value < 2")
    np.testing.assert_allclose(band["ratio"], np.exp(0.5 * band["value"] - 0.125), rtol=0.03)


def test_swapping_the_samples_keeps_the_verdict():
    x, y = AWKWARD["tied tips"]
    forward, backward = compare(x, y, rng=0), compare(y, x, rng=0)
    np.testing.assert_allclose(forward.tests["pvalue"], backward.tests["pvalue"], rtol=1e-6)


def test_a_drawn_seed_repeats_the_result_and_the_divergence_test():
    x, y = AWKWARD["tied tips"]
    result = compare(x, y)
    assert compare(x, y, rng=result.seed).tests.equals(result.tests)
    assert divergence_test(x, y, rng=result.seed).pvalue == result.tests["pvalue"]["divergence"]


def test_a_result_reads_as_sentences_and_never_says_the_same():
    result = compare(quantiles(30), quantiles(40), rng=0)
    assert repr(result).startswith("No significant difference was found between “x” and “y”")
    assert "same" not in repr(result)
    assert "<td>Anderson-Darling</td>" in result._repr_html_()


@pytest.mark.parametrize("alpha", [0, 1, 5, np.nan, "0.05"])
def test_a_bad_alpha_is_refused(alpha):
    with pytest.raises(InputError, match="alpha"):
        compare([1, 2, 3], [2, 3, 4], alpha=alpha)
