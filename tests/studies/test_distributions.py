import numpy as np
import pytest
from scipy import stats

from divcore import InputError
from divcore.studies.distributions import Distribution, true_divergence
from divcore.studies.families import FAMILIES

GAUSSIAN = Distribution()


@pytest.mark.parametrize("name", FAMILIES)
def test_draws_follow_the_density(name):
    family, source = FAMILIES[name], Distribution(name)
    values = source.draw(20_000, np.random.default_rng(0))
    step = 1 if family.discrete else 0.001
    points = np.arange(0 if family.discrete else -60, 60, step)
    masses = np.exp(source.log_density(points)) * step
    ecdf = np.searchsorted(np.sort(values), points, side="right") / len(values)
    assert masses.sum() == pytest.approx(1, abs=1e-3)
    assert np.abs(ecdf - masses.cumsum()).max() < stats.kstwo.isf(1e-3, len(values))
    if family.standardised:
        assert [masses @ points, masses @ points**2] == pytest.approx([0, 1], abs=1e-3)


@pytest.mark.parametrize(
    ("p", "q", "name", "expected"),
    [
        (GAUSSIAN, Distribution(location=3), "kl", 9),
        (GAUSSIAN, Distribution(location=3, scale=2), "kl", 6.75),
        (GAUSSIAN, Distribution(location=3), "hellinger", 1 - np.exp(-9 / 8)),
        (GAUSSIAN, Distribution(location=1), "pearson", np.e - 1),
        (GAUSSIAN, Distribution(location=1), "total_variation", 2 * stats.norm.cdf(0.5) - 1),
        (Distribution(scale=2), GAUSSIAN, "pearson", np.inf),
        (
            Distribution("t", shape=3),
            GAUSSIAN,
            "kl_asymmetric",
            stats.norm.entropy() - stats.t(3, scale=3**-0.5).entropy(),
        ),
        (Distribution("exponential"), Distribution("exponential", scale=3), "kl", 4 / 3),
        (Distribution("exponential"), Distribution("exponential", 1), "kl", np.inf),
        (
            Distribution("exponential"),
            Distribution("exponential", 1),
            "hellinger",
            1 - np.exp(-0.5),
        ),
        (
            Distribution("poisson", shape=3),
            Distribution("poisson", shape=5),
            "kl",
            2 * np.log(5 / 3),
        ),
        (Distribution("poisson"), GAUSSIAN, "hellinger", 1),
    ],
)
def test_true_divergences_match_closed_forms(p, q, name, expected):
    assert true_divergence(p, q, name) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    "arguments", [("normal",), ("t", 0, 1, 2), ("gaussian", 0, 0), ("poisson", 1)]
)
def test_impossible_distributions_are_refused(arguments):
    with pytest.raises(InputError):
        Distribution(*arguments)
