"""Pairs, clusters, strata and bundles: the statistics, the folds and the false alarms."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.multivariate_designs import DESIGNS, joint_pvalues, row_design
from divcore import TABLE_METHODS, InputError, compare_multivariate
from divcore.data.rows import pool_rows
from divcore.io import load_table
from divcore.multivariate.row_design import RowDesign
from divcore.resampling.mean_differences import bundles
from divcore.table_pairs import split_rows, whole_tables

QUICK = {"n_resamples": 99, "rng": 0}
SMALL = {
    "pairs": {"paired": True},
    "clusters": {"subjects": ([1, 1, 1, 2, 3, 3], [4, 5, 5, 5, 5, 6])},
    "strata": {"strata": (list("aaaabb"), list("abbbbb"))},
    "mixed": {"subjects": ([1, 1, 2, 3, 4, 4], [1, 2, 2, 5, 6, 6])},
}


@pytest.mark.parametrize("name", SMALL)
def test_scores_have_mean_zero_and_variance_one_over_all_of_a_designs_splits(name):
    rng = np.random.default_rng(0)
    design = row_design(*rng.lognormal(size=(2, 6, 2)), **SMALL[name])
    differences, codes = design.differences(rng, may_bundle=True), rng.permutation(12) % 4 - 1
    splits, indicators = differences.design.enumerate(), 1.0 * (codes == np.arange(3)[:, None])
    z = differences.on(differences.scores_of(design.rows.values), splits)
    np.testing.assert_allclose([z.mean(axis=0), z.var(axis=0)], [[0, 0], [1, 1]], atol=1e-9)
    np.testing.assert_allclose(z, design.shuffles.z_scores(design.rows.values, splits), atol=1e-9)
    dense = differences.on(differences.scores_of(indicators), splits)
    np.testing.assert_allclose(differences.of_levels(codes)(splits).T, dense, atol=1e-9)


@pytest.mark.parametrize("name", DESIGNS)
def test_pvalues_are_uniform_where_nothing_differs(name):
    rng = np.random.default_rng(0)
    pvalues = [joint_pvalues(*DESIGNS[name](rng, 0), 19, rng)[0] for _ in range(40)]
    # Uniform on 0.05, ..., 1: the mean is 0.525, with a standard error of 0.046.
    assert np.mean(pvalues) == pytest.approx(0.525, abs=0.15)


def test_pairs_show_a_shift_that_is_lost_among_subjects():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(30, 3)) + 0.1 * rng.normal(size=(2, 30, 3))
    y[:, 1] += 0.2
    result = compare_multivariate(x, y, paired=True, **QUICK)
    assert (result.pvalue, list(result.differing.index)) == (0.01, [1])
    assert "30 pairs" in result.verdict()
    assert "The rows are matched by subject" in repr(result)
    free = compare_multivariate(x, y, **QUICK)
    assert free.pvalue > 0.5
    assert "The rows were treated as independent." in free.sentences()


def test_strata_adjust_the_effects_and_turn_simpsons_paradox_round():
    rng = np.random.default_rng(0)
    sites = [np.repeat([0, 1], counts) for counts in ((320, 80), (80, 320))]
    x, y = (pd.DataFrame({"u": rng.normal(4 * s, 1), "site": s}) for s in sites)
    strata = x["site"], y["site"]
    equal = compare_multivariate(x, y, strata=strata, **QUICK)
    assert list(equal.features.index) == ["u"]
    assert max(equal.features["effect"]["u"], equal.divergence) < 0.12
    result = compare_multivariate(x.assign(u=x["u"] + 0.6), y, strata=strata, **QUICK)
    assert result.pvalue == 0.01
    assert -np.diff(result.features.loc["u", ["mean_x", "mean_y"]]) == pytest.approx(0.6, abs=0.25)


@pytest.mark.parametrize("ratio", TABLE_METHODS)
def test_a_fit_cannot_tell_the_samples_apart_by_recognising_subjects(ratio):
    rng, subjects = np.random.default_rng(0), np.arange(240).reshape(2, -1) // 6
    x, y = rng.normal(size=(40, 2))[subjects] + 0.01 * rng.normal(size=(2, 120, 2))
    result = compare_multivariate(
        x, y, subjects=tuple(subjects), ratio=ratio, n_resamples=19, rng=0
    )
    assert result.divergence < result.cross_fit.chance == pytest.approx(0.3)
    assert compare_multivariate(x, y, n_resamples=19, rng=0).divergence > 0.6


@pytest.mark.parametrize("name", ["pairs", "unequal clusters", "mixed"])
def test_folds_keep_subjects_whole_and_row_order_does_not_matter(name):
    x, y, options = DESIGNS[name](np.random.default_rng(0), 0.5)
    rows = row_design(x, y, **options).rows
    assert (rows.identity.assign(f=rows.folds).groupby("subject")["f"].nunique() == 1).all()
    turned = {key: tuple(one[::-1] for one in both) for key, both in options.items()}
    first = compare_multivariate(x, y, **options, **QUICK)
    second = compare_multivariate(x[::-1], y[::-1], **turned, **QUICK)
    np.testing.assert_allclose(first.null_distribution, second.null_distribution, atol=1e-4)
    assert first.divergence == pytest.approx(second.divergence)


def test_rows_that_the_design_cannot_use_are_counted():
    x, y = np.random.default_rng(0).normal(size=(2, 6, 2))
    result = compare_multivariate(x, y, strata=(list("aabbcc"), [*"aabbb", None]), **QUICK)
    assert result.rows["row"].tolist() == [0, 1, 2, 3, 0, 1, 2, 3, 4]
    assert "Left out 1 row with no subject or stratum." in result.notes
    assert "Left out 2 rows with no counterpart" in " ".join(result.notes)
    with pytest.raises(InputError, match="one length"):
        compare_multivariate(x, y[1:], paired=True)


@pytest.mark.parametrize("sizes", [(3000, 3000), (3000, 3001), (1501, 7000)])
def test_bundles_hold_every_row_and_are_of_one_size_within_a_block(sizes):
    rng = np.random.default_rng(0)
    in_x, strata = rng.permutation(sum(sizes)) < sizes[0], 1 * (np.arange(sum(sizes)) < 30)
    blocks = bundles(in_x, strata, rng)
    assert blocks.comparable.all()
    assert len(blocks.label) < 0.6 * sum(sizes)
    np.testing.assert_array_equal(blocks.label[blocks.unit], in_x != in_x[0])
    table = pd.DataFrame({"size": blocks.unit_sizes[blocks.unit], "stratum": strata})
    assert (table.groupby(blocks.block[blocks.unit]).nunique() == 1).all(axis=None)


def test_bundles_give_the_z_scores_of_single_rows_whichever_sample_is_first():
    x, y = np.random.default_rng(0).normal(size=(2, 5003, 6))
    design, found = RowDesign(pool_rows(x, y[:4000] + 0.05)), []
    for may_bundle in (True, False):
        differences = design.differences(np.random.default_rng(0), may_bundle=may_bundle)
        scores = differences.scores_of(design.rows.values)
        found.append(np.abs(differences.on(scores, differences.design.observed)))
    np.testing.assert_allclose(*found, rtol=0.08, atol=0.1)
    first, second = (compare_multivariate(*both, **QUICK) for both in ((x, y), (y, x)))
    assert first.bundled
    assert first.pvalue == second.pvalue
    assert compare_multivariate(x.round(), x.round()[::-1], **QUICK).pvalue == 1


@pytest.mark.parametrize("clustered", [True, False])
def test_a_gross_shift_is_still_called_one_among_few_large_units(clustered):
    x, y = np.random.default_rng(0).normal(size=(2, 20_000, 3))
    y = y * [1, 1, 4] + [2, 8, 0]
    subjects = tuple(np.arange(40_000).reshape(2, -1) // 500) if clustered else None
    kinds = compare_multivariate(x, y, subjects=subjects, **QUICK).features["differs_in"]
    assert kinds.sort_index().tolist() == ["location", "location", "spread"]


def _file(seed, **labels):
    frame = pd.DataFrame(labels)
    frame[["u", "v"]] = np.random.default_rng(seed).normal(size=(len(frame), 2))
    return load_table(frame.to_csv(index=False).encode(), name=f"{seed}.csv")


@pytest.mark.parametrize("name", ["donor", "litter", "Rat No", "USUBJID"])
def test_tables_know_subjects_by_the_names_that_one_variable_does(name):
    table = _file(0, **{name: np.arange(8).repeat(5), "arm": np.repeat(["a", "b"], 20)})
    assert split_rows(table, "arm").likely_subjects == (name,)


@pytest.mark.parametrize(("first", "asked"), [(1, ()), (1001, ("ID",))])
def test_ids_in_both_files_are_asked_about_unless_they_only_count_rows(first, asked):
    files = (_file(seed, ID=np.arange(20) + first) for seed in (0, 1))
    assert whole_tables(*files).likely_subjects == asked


@pytest.mark.parametrize(("name", "asked"), [("tank", ("tank",)), ("month", ())])
def test_a_few_clusters_with_any_name_are_asked_about(name, asked):
    table = _file(0, **{name: np.arange(1, 11).repeat(4), "arm": np.repeat(["a", "b"], 20)})
    assert split_rows(table, "arm").likely_subjects == asked
