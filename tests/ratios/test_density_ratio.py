import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from divcore import TABLE_METHODS, InputError, density_ratio
from tests.slow import quantiles as q
from tests.tables import COLON, needs_colon, survey

# Outputs of the R package densityratio 0.2.3.
REFERENCE = json.loads((Path(__file__).parents[1] / "reference" / "densityratio.json").read_text())
X, Y, CENTRES, POINTS = (
    np.array(REFERENCE[name]) for name in ("numerator", "denominator", "centers", "points")
)


def as_in_r(ratio, baseline="zero", **options):
    return density_ratio(X, Y, ratio=ratio, sigma=1.2, scale=False, baseline=baseline, **options)


@pytest.mark.parametrize(
    ("case", "ratio", "options"),
    [
        ("ulsif", "ulsif", {"penalty": 0.1, "centres": CENTRES}),
        ("ulsif_intercept", "ulsif", {"penalty": 0.1, "centres": CENTRES, "baseline": "fitted"}),
        ("kmm", "kmm", {"penalty": 0.001 / len(Y) ** 2, "centres": CENTRES}),
        ("spectral", "spectral", {"components": 6}),
    ],
)
def test_matches_r_before_clipping(case, ratio, options):
    fit, expected = as_in_r(ratio, **options), REFERENCE["cases"][case]
    for name, points in (("points", POINTS), ("numerator", X), ("denominator", Y)):
        np.testing.assert_allclose(fit.unclipped(points), expected[f"ratio_{name}"], 0, 1e-8)
        np.testing.assert_allclose(fit(points), np.maximum(expected[f"ratio_{name}"], 0), 0, 1e-8)
    assert fit.pearson == pytest.approx(expected["statistic"], abs=1e-8)


def test_kliep_reaches_the_optimum_that_r_stops_short_of():
    fit = as_in_r("kliep", penalty=0, centres=CENTRES)
    assert fit(Y).mean() == pytest.approx(1)
    assert fit.used["coefficients"].min() >= 0
    assert fit.kl == pytest.approx(0.144544, abs=1e-6)
    assert fit.kl > REFERENCE["cases"]["kliep"]["statistic"]


@pytest.mark.parametrize("size", [1, 2])
def test_lhss_reaches_rs_objective(size):
    fit = as_in_r("lhss", "fitted", penalty=0.1, centres=CENTRES, components=size)
    expected = REFERENCE["cases"][f"lhss_m{size}"]
    assert fit.unclipped(X).mean() >= np.mean(expected["ratio_numerator"]) - 1e-10
    ours, theirs = fit.used["directions"].to_numpy(), np.array(expected["U"])
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=0.01)


@needs_colon
def test_the_vignettes_divergence():
    genes = pd.read_csv(COLON).drop(columns="class").to_numpy()
    genes = (genes - genes[:22].mean(axis=0)) / genes[:22].std(axis=0, ddof=1)
    options = {"sigma": 110.8282, "components": 35, "baseline": "zero", "scale": False}
    assert (
        round(density_ratio(genes[:22], genes[22:], ratio="spectral", **options).pearson, 3)
        == 1.972
    )


@pytest.mark.parametrize("ratio", TABLE_METHODS)
def test_every_method_tunes_itself_towards_the_true_ratio(ratio):
    x, y, points = np.random.default_rng(0).normal(size=(3, 150, 2))
    x[:, 0] += 1
    found = density_ratio(x, y, ratio=ratio, rng=0)(points)
    true = np.exp(points[:, 0] - 0.5)
    plain = found / (2 - np.minimum(found, 1.99)) if ratio == "rulsif" else found
    assert found.min() >= 0
    error, of_constant = (np.mean((r / (1 + r) - true / (1 + true)) ** 2) for r in (plain, 1))
    assert error < of_constant / 2


@pytest.mark.parametrize("ratio", TABLE_METHODS)
def test_equal_distributions_give_a_ratio_near_one(ratio):
    for x, y in ((q(50), q(200)), (q(200), q(50))):
        found = density_ratio(
            x, y, ratio=ratio, rng=0, **({} if ratio == "kde" else {"centres": 20})
        )(q(9))
        np.testing.assert_allclose(found, 1, atol=0.15)


def test_the_grid_widens_past_a_best_value_at_its_edge():
    x, y = np.random.default_rng(0).normal(size=(2, 400, 5))
    fit = density_ratio(x + 0.3, y, ratio="rulsif", rng=0)
    assert fit.losses.shape[0] > TABLE_METHODS["rulsif"].widths
    assert fit.losses.loc[fit.used["sigma"], fit.used["penalty"]] == fit.losses.min(axis=None)
    fixed = density_ratio(x + 0.3, y, sigma=[0.1, 0.2], penalty=0.5, centres=30, rng=0)
    assert (fixed.losses.shape, fixed.used["centres"]) == ((2, 1), 30)


def test_new_rows_are_matched_by_name_and_may_hold_anything():
    fit, new = density_ratio(survey(0), survey(1, changed=True), rng=0), survey(2)
    np.testing.assert_array_equal(fit(new), fit(new.iloc[:, ::-1].assign(extra=1)))
    assert np.isfinite(fit(new.assign(region="west", income=np.nan))).all()
    with pytest.raises(InputError, match="no column “region”"):
        fit(new.drop(columns="region"))
    with pytest.raises(InputError, match="have 2 columns, and the fit has 5"):
        fit(np.ones((3, 2)))


def test_moment_matching_serves_one_column():
    fit = density_ratio(q(500) + 1, q(500), ratio="moment")
    np.testing.assert_allclose(fit([0, 1]), np.exp([-0.5, 0.5]), rtol=0.02)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ratio": "moment"}, "models one column"),
        ({"ratio": "nope"}, "Unknown ratio"),
        ({"ratio": "kde", "sigma": 1}, "no use for sigma"),
        ({"ratio": "spectral", "penalty": 1}, "no use for penalty"),
        ({"ratio": "kliep", "baseline": "one"}, "Unknown baseline"),
        ({"sigma": -1}, "sigma must be above"),
        ({"sigma": []}, "at least one"),
        ({"penalty": 0}, "penalty must be above"),
        ({"centres": 0}, "number of centres"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        density_ratio(X, Y, **options)


@pytest.mark.parametrize("names", [range(3), range(2, -1, -1), ["b", "c", "a"]])
def test_points_are_matched_by_name_if_they_have_names(names):
    x, y = np.random.default_rng(0).normal(size=(2, 60, 3))
    x, y = pd.DataFrame(x + np.array([1, 0, 0]), columns=names), pd.DataFrame(y, columns=names)
    fit = density_ratio(x, y, rng=0)
    expected = fit(x.to_numpy())
    assert expected.std() > 0.3
    np.testing.assert_allclose(fit(x.iloc[:, ::-1]), expected)
    for row in (x.iloc[0], x.iloc[0][::-1], x.iloc[0].tolist()):
        np.testing.assert_allclose(fit(row), expected[:1])
    with pytest.raises(InputError, match="The points have"):
        fit(x.iloc[:, 0])


@pytest.mark.parametrize("ratio", ["ulsif", "kde", "moment"])
def test_a_fit_to_one_column_takes_any_one_column_or_a_number(ratio):
    x, y = pd.Series(q(40) + 1, name="treated"), pd.Series(q(40), name="control")
    fit = density_ratio(x, y, ratio=ratio, rng=0)
    np.testing.assert_array_equal(fit(y), fit(y.to_numpy()))
    np.testing.assert_array_equal(fit(0.5), fit([0.5]))
    with pytest.raises(InputError, match="have 2 columns, and the fit has 1"):
        fit(np.ones((3, 2)))


def test_spectral_reports_the_terms_that_it_could_use():
    x, y = np.random.default_rng(0).normal(size=(2, 12, 3))
    assert density_ratio(x, y, ratio="spectral", sigma=1, components=500).used["components"] == 12
