import numpy as np
import pandas as pd
import pytest

from divcore import TABLE_METHODS, InputError, compare_multivariate
from divcore.data.rows import pool_rows
from divcore.examples.tables import dependent_tables, equal_tables, wide_tables
from divcore.multivariate.joint_test import JointTest
from divcore.multivariate.row_design import RowDesign
from divcore.resampling.pvalues import pvalue
from divcore.table_pairs import TablePair
from tests.tables import COLON, needs_colon, survey


def quick(x, y, **options):
    return compare_multivariate(x, y, **({"n_resamples": 99, "rng": 0} | options))


def joint_pvalue(ratio, rows, n_resamples, rng):
    test = JointTest(TABLE_METHODS[ratio], RowDesign(rows), rng)
    return pvalue(test.score(test.permute(n_resamples, rng=rng))[0])


def test_each_kind_of_difference_is_found_and_named():
    rng = np.random.default_rng(0)
    x, y = (pd.DataFrame(rng.normal(size=(400, 6)), columns=list("abcdef")) for _ in "xy")
    y["a"] += 0.6
    y["b"] *= 1.8
    y["c"] = 0.95 * rng.choice([-1, 1], 400) + 0.31 * y["c"]
    y.loc[:100, "d"] = np.nan
    x["g"], y["g"] = rng.choice(list("uvw"), 400), rng.choice(list("uuuvw"), 400)
    kinds = quick(x, y, alpha=0.01).differing["differs_in"].to_dict()
    assert kinds == {
        "a": "location",
        "b": "spread",
        "c": "shape",
        "d": "missing values",
        "g": "levels",
    }


def test_a_few_columns_among_thousands():
    result = wide_tables(0).compare(n_resamples=199, rng=0)
    truly = {"g0200", *(f"g{number:04}" for number in range(100, 2000, 200))}
    assert result.pvalue == 0.005
    assert len(truly & set(result.differing.index)) >= 9
    assert len(set(result.differing.index) - truly) <= 1
    assert "columns that stood out" in result.effect()


def test_a_difference_in_dependence_is_explained_by_its_pair():
    pair = dependent_tables(0)
    result = pair.compare(n_resamples=199, rng=0)
    top = result.pairs.iloc[0]
    assert result.differing.empty
    assert (top["first"], top["second"], top["pvalue_adjusted"]) == ("b", "e", 0.005)
    assert top["correlation_y"] == pytest.approx(pair.y["b"].corr(pair.y["e"]), abs=0.03)
    assert "how columns depend on each other, or be spread thinly" in repr(result)
    assert "Pairs that contribute most" in result.tables()


def test_no_difference_is_not_called_the_same():
    result = equal_tables(0).compare(n_resamples=99, rng=0)
    assert "not ruled out" in repr(result)
    assert result.divergence < 0.02
    assert min(result.effective_sizes) > 270


@pytest.mark.parametrize("ratio", ["multiscale", "ulsif", "spectral", "lhss", "kde"])
def test_order_units_origin_and_workers_do_not_matter(ratio):
    x, y = survey(0, 30), survey(1, 40)

    def disguised(frame):
        frame = frame.sample(frac=1, random_state=0).iloc[:, ::-1]
        region = pd.Categorical(frame["region"], ["south", "east", "north"])
        return frame.assign(
            income=frame["income"] * 1e-9, height=frame["height"] + 1e6, region=region
        )

    plain = quick(x, y, ratio=ratio, n_resamples=39)
    other = quick(disguised(x), disguised(y), ratio=ratio, n_resamples=39, workers=1)
    np.testing.assert_allclose(other.null_distribution, plain.null_distribution, rtol=1e-4)
    assert other.pvalue == plain.pvalue
    pd.testing.assert_series_equal(
        other.features["pvalue_adjusted"], plain.features["pvalue_adjusted"]
    )
    ratios = [r.rows.set_index(["sample", "row"])["ratio"].sort_index() for r in (plain, other)]
    np.testing.assert_allclose(*ratios, rtol=1e-4)


def test_the_order_of_an_arrays_columns_does_not_matter():
    x, y = np.random.default_rng(0).normal(size=(2, 30, 4))
    assert quick(x, y).statistic == quick(x[:, ::-1], y[:, ::-1]).statistic


@pytest.mark.parametrize("ratio", TABLE_METHODS)
def test_the_pvalue_is_exact_over_all_splits(ratio):
    """Take each split of 2 against 5 rows in turn as the observed one."""
    points = np.random.default_rng(0).lognormal(size=(7, 2))
    pvalues = []
    for labels in (np.isin(range(7), [i, j]) for i in range(7) for j in range(i)):
        rows, rng = pool_rows(points[labels], points[~labels]), np.random.default_rng(0)
        pvalues.append(joint_pvalue(ratio, rows, 99, rng))
    np.testing.assert_allclose(np.sort(pvalues), np.arange(1, 22) / 21)


@pytest.mark.parametrize("sizes", [(15, 60), (60, 15)])
def test_false_alarms_at_unequal_sizes(sizes):
    rng, pvalues = np.random.default_rng(0), []
    for _ in range(100):
        rows = pool_rows(*(rng.poisson(1, (n, 2)) for n in sizes))
        pvalues.append(joint_pvalue("multiscale", rows, 19, rng))
    # Uniform on 0.05, ..., 1: the mean is 0.525, with a standard error of 0.029.
    assert np.mean(pvalues) == pytest.approx(0.525, abs=0.1)


@pytest.mark.parametrize("ratio", TABLE_METHODS)
def test_collinear_columns_and_one_constant_in_a_single_sample(ratio):
    t, u, noise = np.random.default_rng(0).normal(size=(3, 25))
    x = pd.DataFrame({"t": t, "twice": 2 * t, "dose": 0.0})
    y = pd.DataFrame({"t": u, "twice": 2 * u, "dose": 5 + noise})
    result = quick(x, y, ratio=ratio, n_resamples=39)
    assert (result.pvalue, list(result.differing.index)) == (1 / 40, ["dose"])
    assert result.features["pvalue"]["t"] == result.features["pvalue"]["twice"]


@pytest.mark.parametrize("ratio", TABLE_METHODS)
def test_degenerate_tables(ratio):
    def p(x, y):
        return quick(x, y, ratio=ratio, n_resamples=19).pvalue

    assert p(np.ones((10, 2)), np.ones((10, 2))) == 1
    assert p([0] * 9 + [1], [0] * 10) == 1
    assert p(np.full((10, 2), 3), np.full((10, 2), 4)) == 1 / 20
    assert p([[1, 2], [3, 1]], [[2, 5], [7, 7]]) >= 1 / 3


def test_weights_carry_one_sample_onto_the_other():
    x, y = np.random.default_rng(0).normal(size=(2, 1500, 2))
    x[:, 0] += 0.8
    result = quick(x, y, n_resamples=19)
    weights = result.rows.query("sample == 'y'")["weight"].to_numpy()
    assert np.average(y[:, 0], weights=weights) == pytest.approx(0.8, abs=0.15)
    assert result.effective_sizes[1] == pytest.approx(weights.sum() ** 2 / (weights**2).sum())
    grid = np.linspace(-8, 8, 1601)
    p, q = (np.exp(-((grid - mean) ** 2) / 2) / np.sqrt(2 * np.pi) for mean in (0.8, 0))
    assert result.divergence == pytest.approx(((p - q) ** 2 / (p + q)).sum() / 200, abs=0.04)


def test_planted_rows_are_the_most_unusual():
    x, y = np.random.default_rng(0).normal(size=(2, 200, 4))
    y[:25, 2] += 6
    unusual = quick(x, y).cross_fit.unusual.query("sample == 'y'")
    assert (unusual["row"] < 25).all()
    assert unusual["stands_out_in"].str.startswith("2 = ").all()


def test_limits_are_refused_with_advice():
    x = np.random.default_rng(0).normal(size=(5001, 1))
    with pytest.raises(InputError, match="Use the multiscale method"):
        quick(x, x, ratio="kmm")
    with pytest.raises(InputError, match="n_resamples can be at most"):
        quick(x[:5000].reshape(2, -1), -x[:5000].reshape(2, -1), n_resamples=100_000)


@needs_colon
@pytest.mark.parametrize("ratio", ["multiscale", "spectral"])
def test_colon_tumours_differ_and_genes_are_named(ratio):
    colon = pd.read_csv(COLON)
    tumour, genes = colon["class"] == "tumor", colon.drop(columns="class")
    result = compare_multivariate(genes[tumour], genes[~tumour], ratio=ratio, rng=0)
    assert result.pvalue <= 0.01
    assert {"V493", "V1772", "V1671"} <= set(result.differing.index)


def test_dates_read_as_dates():
    x, y = (pd.DataFrame({"day": pd.date_range(year, periods=21)}) for year in ("2020", "2021"))
    x.loc[21] = pd.NaT
    pair = TablePair(x, y, ("x", "y"))
    result = pair.compare(n_resamples=99, rng=0)
    assert result.tables()["Columns"].iloc[0, 4:].tolist() == ["2020-01-11", "2021-01-11"]
    assert result.cross_fit.unusual["stands_out_in"].str.startswith("day = 2020-01-").any()
    column = pair.column("day")
    assert (column.variable, column.x.units.kind, len(column.x)) == ("day", "date", 21)
    assert column.y.values.min() == pd.Timestamp("2021-01-01").timestamp()


def test_a_fit_without_a_duplicate_is_not_called_a_selection():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    result = quick(np.c_[x, 2 * x], np.c_[y + 3, 2 * y + 6])
    assert len(result.differing) == 2
    assert "stood out" not in result.effect()
