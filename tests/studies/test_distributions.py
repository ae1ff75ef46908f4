import numpy as np
import pytest
from scipy import integrate, stats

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


def gaussian_pearson(mean, sd):
    return np.exp(mean**2 / (2 - sd**2)) / (sd * np.sqrt(2 - sd**2)) - 1


def lognormal(sd):
    return Distribution("lognormal", shape=sd)


@pytest.mark.parametrize(
    ("p", "q", "expected"),
    [
        (Distribution(location=0.5, scale=1.4), GAUSSIAN, gaussian_pearson(0.5, 1.4)),
        (Distribution(location=2, scale=1.4), GAUSSIAN, gaussian_pearson(2, 1.4)),
        (Distribution(scale=1.414), GAUSSIAN, gaussian_pearson(0, 1.414)),
        (Distribution(scale=1.415), GAUSSIAN, np.inf),
        (Distribution("laplace"), Distribution("laplace", scale=0.51), 0.51**2 / 0.02 - 1),
        (Distribution("laplace"), Distribution("laplace", scale=0.5), np.inf),
        (lognormal(1.5), lognormal(1.07), gaussian_pearson(0, 1.5 / 1.07)),
        (lognormal(1.5), lognormal(1.05), np.inf),
        # These two diverge only as a logarithm: in the tails, and at the edge.
        (Distribution("t", shape=3), Distribution("t", shape=6), np.inf),
        (Distribution("exponential", 2), Distribution("gamma", 2, shape=2), np.inf),
        (Distribution("gamma", shape=2), Distribution("exponential"), 1),
        (Distribution("poisson", shape=9), Distribution("poisson", shape=1), np.exp(64) - 1),
    ],
)
def test_pearson_near_and_past_its_limit(p, q, expected):
    assert true_divergence(p, q, "pearson") == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("name", FAMILIES)
def test_bounded_divergences_against_scipys_quadrature(name):
    p = Distribution(name)
    q = Distribution(name, shape=5) if p.discrete else Distribution(name, 0.3, 1.5)
    assert true_divergence(p, p, "pearson") == 0

    def overlap(x):
        return np.exp((p.log_density(x) + q.log_density(x)) / 2)

    if p.discrete:
        shared = overlap(np.arange(100)).sum()
    else:
        shared = integrate.quad(overlap, -200, 200, points=[-5, 0, 0.3, 5], limit=200)[0]
    assert true_divergence(p, q, "hellinger") == pytest.approx(1 - shared, rel=1e-3)
