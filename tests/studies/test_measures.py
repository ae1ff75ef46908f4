"""A study's shared fits must give what the public functions give one at a time."""

import numpy as np
import pytest

from divcore import RATIOS, compare, divergence_test, estimate_divergence, kanamori_test
from divcore.data.study import INDEPENDENT
from divcore.studies.measures import Estimates, PValues, RatioCurves
from divcore.studies.methods import METHODS, method_name
from divcore.studies.procedures import PROCEDURES, procedures_for
from divcore.univariate.statistics import ratio_curve

_rng = np.random.default_rng(0)
X, Y = _rng.lognormal(0, 1, 40), _rng.lognormal(0.2, 1.3, 55)


def options(name):
    method = METHODS[name]
    return {
        "divergence": method.divergence,
        "estimator": method.estimator.name,
        "ratio": method.ratio_option,
    }


@pytest.mark.parametrize("samples", [(X, Y), (X, Y + 5), (X.round(), Y.round())])
def test_estimates(samples):
    names = tuple(name for name in METHODS if METHODS[name].divergence.name in ("kl", "hellinger"))
    alone = [estimate_divergence(*samples, rng=7, **options(name)).value for name in names]
    assert Estimates(names)(*samples, 7) == pytest.approx(alone, rel=1e-6)


@pytest.mark.parametrize("name", ["adaptive_hellinger", "numerical_hellinger"])
def test_intervals(name):
    estimate = estimate_divergence(X, Y, rng=7, **options(name))
    measured = Estimates((name,), 0.9)(X, Y, 7)
    assert measured == [estimate.value, *estimate.confidence_interval(0.9)]


def test_the_comparisons_tests():
    names = ("combined", "ad", "ks", "wilcoxon", "t", "f")
    expected = compare(X, Y, n_resamples=199, rng=7).tests["pvalue"][list(names)]
    assert PValues(names, 199)(X, Y, 7) == expected.tolist()


def test_divergence_tests():
    names = (
        "natural_kl",
        "decomposed_hellinger",
        "adaptive_kl",
        "numerical_kl",
        "decomposed_kl_moment",
    )
    alone = [divergence_test(X, Y, n_resamples=199, rng=7, **options(n)).pvalue for n in names]
    assert PValues(names, 199)(X, Y, 7) == alone


def test_kanamori_tests():
    linear = kanamori_test(X, Y, divergence="kl", model="linear")
    measured = PValues(("kanamori_hellinger", "kanamori_kl_reduced"), 19)(X, Y, 7)
    assert measured == [kanamori_test(X, Y).pvalue, linear.pvalue]


def test_ratio_curves():
    points = np.array([0.5, 1, 2])
    names = tuple(method_name("kl", "natural", ratio) for ratio in RATIOS)
    alone = [ratio_curve(X, Y, points, ratio=ratio, estimator="natural", rng=7) for ratio in RATIOS]
    assert RatioCurves(names, tuple(points))(X, Y, 7) == pytest.approx(np.concatenate(alone))


def test_every_test_runs_and_has_its_own_label():
    pvalues = np.array(PValues(tuple(procedures_for(INDEPENDENT)), 19)(X, Y, 7))
    assert ((pvalues > 0) & (pvalues <= 1)).all()
    assert len({test.label for test in PROCEDURES.values()}) == len(PROCEDURES)
