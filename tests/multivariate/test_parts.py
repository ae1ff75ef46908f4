"""The fast statistics against independent ones."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from divcore import compare_multivariate
from divcore.data.encoding import Encoder
from divcore.data.rows import pool_rows
from divcore.multivariate.row_design import RowDesign
from divcore.ratios.multiscale import Scales
from divcore.ratios.registry import TABLE_METHODS
from divcore.resampling.pvalues import combined_score, pvalue, step_down
from divcore.resampling.scores import standardised, z_scores
from divcore.resampling.splits import Splits
from tests.samples import free
from tests.tables import survey


def test_z_scores_have_mean_zero_and_variance_one_over_all_splits():
    splits = free(3, 9).enumerate()
    z = z_scores(standardised(np.random.default_rng(0).lognormal(size=(2, 9))), splits)
    np.testing.assert_allclose([z.mean(axis=0), z.var(axis=0)], [[0, 0], [1, 1]], atol=1e-12)


def test_z_scores_add_up_across_chunks():
    features = standardised(np.random.default_rng(0).normal(size=(2, 10_000)))
    splits = Splits.from_labels(np.arange(10_000)[None] % 2 == 0)
    gaps = features[:, ::2].mean(axis=1) - features[:, 1::2].mean(axis=1)
    np.testing.assert_allclose(z_scores(features, splits)[0], gaps * np.sqrt(9999) / 2)


def test_step_down_equals_the_textbook_loop():
    scores = np.random.default_rng(0).exponential(size=(200, 12))
    scores[0, :3] += 4
    remaining, worst, expected = list(np.argsort(-scores[0])), 0, np.empty(12)
    while remaining:
        worst = max(worst, np.mean(scores[:, remaining].max(axis=1) >= scores[0, remaining[0]]))
        expected[remaining.pop(0)] = worst
    np.testing.assert_allclose(step_down(scores)[1], expected)


def test_the_combination_treats_splits_alike_and_lets_one_part_reach_the_floor():
    values = np.random.default_rng(0).chisquare(3, (100, 20))
    values[0, 0] = 200
    score = combined_score(values, np.ones(20))
    np.testing.assert_allclose(combined_score(values[::-1], np.ones(20)), score[::-1])
    assert pvalue(score) == 0.01


def test_the_multiscale_statistic_is_ulsif_against_the_pooled_sample():
    rng = np.random.default_rng(0)
    rows = pool_rows(rng.normal(size=(15, 2)), rng.normal(size=(25, 2)))
    differences = RowDesign(rows).differences(rng, may_bundle=False)
    scales = Scales(rows, Encoder.of(rows).pooled(rows), differences, rng)
    features = scales._totals[:, 80:120].T
    gram, mean = np.cov(features, bias=True), features[:, rows.in_x].mean(axis=1)
    ridge = 5e-4 * np.linalg.eigvalsh(gram)[-1] * np.eye(40)
    expected = mean @ np.linalg.solve(gram + ridge, mean) * 39 * 15 / 25
    assert scales(Splits.from_labels(rows.in_x[None]))[0, 4] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("ratio", ["ulsif", "kliep", "kmm", "lhss"])
def test_both_directions_count_on_every_split(ratio):
    rng = np.random.default_rng(0)
    rows = pool_rows(rng.normal(size=(10, 2)), rng.normal(size=(30, 2)))
    differences = RowDesign(rows).differences(rng, may_bundle=False)
    refits = TABLE_METHODS[ratio].statistic(rows, Encoder.of(rows).pooled(rows), differences, rng)
    splits = free(10, 40).draw(5, rng)
    np.testing.assert_allclose(refits(splits), refits(Splits.from_labels(~splits.labels)))


def test_the_table_of_columns_agrees_with_scipy_and_pandas():
    x, y = survey(0), survey(1, 60, changed=True)
    features = compare_multivariate(x, y, n_resamples=19, rng=0).features
    for name in ("income", "children", "height"):
        row, gap = features.loc[name], stats.ks_2samp(x[name].dropna(), y[name].dropna()).statistic
        assert row["effect"] == pytest.approx(gap)
        assert [row["typical_x"], row["typical_y"]] == [x[name].median(), y[name].median()]
        assert row["missing_y"] == pytest.approx(y[name].isna().mean())
    counts = pd.DataFrame([x["region"].value_counts(), y["region"].value_counts()]).to_numpy()
    chi2, region = stats.chi2_contingency(counts).statistic, features.loc["region"]
    assert (region["score"] + np.sqrt(2) - 1) ** 2 == pytest.approx(chi2 * 139 / 140)
    assert region["effect"] == pytest.approx(np.abs(counts[0] / 80 - counts[1] / 60).sum() / 2)
    assert (region["level"], region["typical_y"]) == ("north", (y["region"] == "north").mean())
