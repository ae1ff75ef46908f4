"""Training against live data, from files of every format: no drift is missed, and none invented."""

import itertools

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from divcore import InputError, compare_multivariate, density_ratio, io
from divcore.table_pairs import whole_tables
from tests.tables import FORMATS, saved, survey

QUICK = {"n_resamples": 99, "rng": 0}


@pytest.fixture(params=FORMATS)
def through_files(request, tmp_path):
    def compare(x, y, **choice):
        paths = (tmp_path / f"{name}.{request.param}" for name in ("train", "live"))
        tables = [io.load_table(saved(*both)) for both in zip((x, y), paths, strict=True)]
        return whole_tables(*tables, **choice).compare(**QUICK)

    return compare


def alike(n=120):
    """Two tables with the same rows, so that whatever a test changes is the only difference."""
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(n, 2)).round(3), columns=["u", "v"])
    return x, x.sample(frac=1, random_state=0, ignore_index=True)


def days(start, n=120):
    return pd.date_range(start, periods=n).date


def test_other_periods_are_said_first_and_do_not_drown_the_rest(through_files):
    x, y = alike()
    x["day"], y["day"] = days("2023-01-01"), days("2024-01-01")
    same = through_files(x, y)
    assert (same.pvalue, same.rest_pvalue, same.divergence) == (0.01, 1, 0)
    assert same.features.loc["day", "effect"] == 1
    assert "cover different periods: “day” runs from 2023-01-01 to 2023-04-30" in same.verdict()
    assert same.sentences()[1].startswith("Apart from that, no significant difference")
    changed = through_files(x, y.assign(u=y["u"] + 0.8))
    assert changed.rest_pvalue == 0.01
    assert "1 of 2 other columns differs: “u”." in changed.sentences()
    assert changed.balance["after"].abs().max() < 0.1


def test_dates_that_overlap_are_a_column_like_any_other(through_files):
    x, y = alike()
    result = through_files(x.assign(day=days("2023-01-01")), y.assign(day=days("2023-02-10")))
    assert result.differing["effect"].to_dict() == {"day": pytest.approx(1 / 3)}
    assert not result.aside


def test_dates_as_text_in_a_frame_are_dates_in_fits_too():
    x, y = (pd.DataFrame({"day": list(map(str, days(d)))}) for d in ("2023-01-01", "2023-03-01"))
    assert compare_multivariate(x, y, **QUICK).dates == {"day"}
    fit = density_ratio(x, y, rng=0)
    np.testing.assert_array_equal(fit(x), fit(x.assign(day=pd.to_datetime(x["day"]))))
    with pytest.raises(InputError, match="can be read in two ways"):
        compare_multivariate({"d": ["01/02/2024", "03/04/2024"]}, {"d": ["01/02/2024"] * 2})


def cities(prefix, rng, n=600):
    own = [f"{prefix} {number}" for number in rng.integers(60, size=n // 2)]
    return rng.permutation([*own, *(f"Shared {k}" for k in rng.integers(30, size=n // 2))])


def test_every_level_counts_and_new_ones_are_named(through_files):
    (x, y), rng = alike(600), np.random.default_rng(1)
    result = through_files(x.assign(city=cities("Old", rng)), y.assign(city=cities("New", rng)))
    assert (result.pvalue, list(result.differing.index)) == (0.01, ["city"])
    assert result.features.loc["city", "effect"] == pytest.approx(0.5, abs=0.1)
    assert result.divergence == pytest.approx(0.5, abs=0.1)
    assert "only “live” has “New " in repr(result)
    assert "(50% of its values)" in repr(result)
    assert not result.unshared_levels["level"].str.startswith("Shared").any()


def test_a_table_of_labels_alone_is_read_from_every_format(through_files):
    x = pd.DataFrame({"plan": ["gold", "basic"] * 30, "city": ["Oslo", "Rome", "Bern"] * 20})
    assert list(through_files(x, x.replace("Bern", "Rome")).differing.index) == ["city"]


def test_many_levels_alone_make_no_effect():
    x, y = np.random.default_rng(0).integers(2000, size=(2, 3000)).astype(str)
    tables = [pd.DataFrame({"city": np.char.add("c", codes)}) for codes in (x, y)]
    result = compare_multivariate(*tables, **QUICK)
    plain = (result.levels["share_x"] - result.levels["share_y"]).abs().sum() / 2
    assert plain > 0.4 > 0.07 > result.features.loc["city", "effect"]
    assert result.features.loc["city", "effect_low"] == 0


@pytest.mark.parametrize("name", ["NO", "store_id", "run", "case"])
def test_a_column_whose_values_repeat_is_compared_whatever_its_name(through_files, name):
    x, y = alike()
    x[name], y[name] = np.resize([1, 2, 3, 4, 5], 120), np.resize([1, 1, 1, 1, 2, 3, 4, 5], 120)
    assert list(through_files(x, y).differing.index) == [name]


def test_rising_invoice_numbers_are_ids_until_the_user_keeps_them(through_files):
    x, y = alike()
    x["ref"], y["ref"] = np.split(np.random.default_rng(0).integers(1, 40, 240).cumsum(), 2)
    result = through_files(x, y)
    assert (result.pvalue, result.left_out) == (1, ["ref"])
    for choice in ({"keep": ["ref"]}, {"only": ["ref"]}):
        assert list(through_files(x, y, **choice).differing.index) == ["ref"]


def test_sorted_measurements_are_no_ids():
    x, y = np.sort(np.random.default_rng(0).lognormal(14, 0.5, (2, 60)).round(), axis=1)
    assert compare_multivariate({"price": x}, {"price": 2 * y}, **QUICK).significant


def test_a_column_that_is_gone_or_empty_is_in_the_verdict(through_files):
    x, y = alike()
    gone = through_files(x.assign(age=x["u"] ** 2), y)
    assert gone.verdict() == "“train” and “live” differ in their columns: only “train” has “age”."
    empty = through_files(x.assign(age=x["u"] ** 2), y.assign(age=np.nan))
    assert empty.verdict().endswith("differ in their columns: “live” has no values in “age”.")
    assert [(r.differ, r.rest_pvalue) for r in (gone, empty)] == [(True, 1)] * 2


def test_being_missing_more_often_counts_in_a_table_of_one_column(through_files):
    x, y = (frame[["u"]] for frame in alike())
    y.loc[1::3] = np.nan
    result = through_files(x, y)
    assert result.differing["differs_in"].to_dict() == {"u": "missing values"}
    assert result.tables()["Columns"].iloc[0, -1].endswith("(33.3% missing)")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["TRUE", "FALSE"], ["True", "False"]),
        (["TRUE"], [True]),
        ([True, False], [1, 0]),
        (["Male", "Female"], ["male", " FEMALE"]),
        (["a", "b", "NA"], ["a", "b", None]),
        (["a", "b", "N/A"], ["a", "b", "null"]),
    ],
)
def test_spellings_of_a_level_do_not_differ(through_files, first, second):
    x, _ = alike()
    x, y = (x.assign(c=levels * (120 // len(levels))) for levels in (first, second))
    assert through_files(x, y).pvalue == compare_multivariate(x, y, **QUICK).pvalue == 1


def test_levels_that_only_look_alike_or_missing_stay_levels():
    def levels(x, y):
        return set(compare_multivariate({"c": x * 5}, {"c": y * 5}, **QUICK).levels["level"])

    assert levels(["AA", "Aa", "aa"], ["AA", "aa"]) == {"AA", "Aa", "aa"}
    assert levels(["NA", "EU"], ["NA", "EU", None]) == levels(["NA", "EU"], ["EU"]) == {"NA", "EU"}


@pytest.mark.parametrize(("first", "second"), list(itertools.combinations(FORMATS, 2)))
def test_a_table_equals_itself_in_another_format(tmp_path, first, second):
    rng = np.random.default_rng(0)
    table = survey(0).assign(
        patient_id=rng.permutation(80) * 3,
        day=days("2024-01-01", 80),
        stamp=pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(10**7, size=80), "s"),
        single=rng.normal(size=80).round(1).astype(np.float32),
        note=rng.choice(["ok", "NA", None], 80),
        code=pd.Categorical(rng.integers(3, size=80)),
        blank=np.nan,
    )
    table = table.astype({"smoker": object}).reindex([*range(40), -1, *range(40, 80)])
    tables = (io.load_table(saved(table, tmp_path / f"t.{ending}")) for ending in (first, second))
    result = whole_tables(*tables).compare(**QUICK)
    assert (result.pvalue, result.differ, result.features["effect"].max()) == (1, False, 0)
    assert len(result.features) == 10


@pytest.mark.parametrize(
    "convert",
    [pl.from_pandas, lambda f: pl.from_pandas(f).lazy(), pa.table, pa.RecordBatch.from_pandas],
)
def test_polars_and_arrow_are_matched_by_name(convert):
    x, y = survey(0), survey(1, changed=True)
    turned = convert(y.iloc[:, ::-1])
    found, expected = (compare_multivariate(*t, **QUICK) for t in ((convert(x), turned), (x, y)))
    pd.testing.assert_frame_equal(found.features, expected.features)
    fit = density_ratio(convert(x), turned, centres=convert(x[:9]), rng=0)
    np.testing.assert_array_equal(fit(turned), density_ratio(x, y, centres=x[:9], rng=0)(y))


def test_a_sparse_matrix_gets_an_answer_or_an_input_error():
    x, y = np.random.default_rng(0).poisson(0.3, (2, 40, 5))
    found = compare_multivariate(sparse.csr_matrix(x), sparse.coo_array(y), **QUICK)
    assert found.statistic == compare_multivariate(x, y, **QUICK).statistic
    with pytest.raises(InputError, match="the limits are"):
        compare_multivariate(sparse.eye_array(10**5), sparse.eye_array(10**5))


def test_equal_medians_come_with_the_means_that_differ():
    x, y = np.repeat([4, 5, 6], [80, 100, 20]), np.repeat([4, 5, 6], [20, 100, 80])
    cells = compare_multivariate(x, y, **QUICK).tables()["Columns"].iloc[0, 3:]
    assert cells.tolist() == ["location", "5 (mean 4.7)", "5 (mean 5.3)"]


def test_a_pair_of_nominal_columns_names_its_levels():
    plan = np.resize(["gold", "basic"], 200)
    x = pd.DataFrame({"plan": plan, "city": np.where(plan == "gold", "Oslo", "Rome")})
    row = compare_multivariate(x, x.assign(plan=plan[::-1]), **QUICK).pair_table().iloc[0]
    assert row.tolist()[:4] == ["plan = basic with city = Oslo", "levels", "-1.00", "1.00"]


def test_the_divergence_of_few_rows_comes_with_a_chance_level_that_holds():
    tables = np.random.default_rng(0).normal(size=(30, 105, 3))
    results = [compare_multivariate(t[:5], t[5:], n_resamples=19, rng=0) for t in tables]
    assert "where chance alone can give 0.63." in results[0].effect()
    assert sum(result.divergence > result.cross_fit.chance for result in results) <= 3
