import math

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy

from divcore import DIVERGENCES, ESTIMATORS, Divergence, InputError, estimate_divergence
from tests.samples import PAPERS_ESTIMATORS, REFERENCE

P, Q = np.array([0.2, 0.5, 0.3]), np.array([0.5, 0.4, 0.1])
TEXTBOOK = {
    "hellinger": 1 - np.sqrt(P * Q).sum(),
    "kl": entropy(P, Q) + entropy(Q, P),
    "kl_asymmetric": entropy(P, Q),
    "pearson": ((P - Q) ** 2 / Q).sum(),
    "jensen_shannon": jensenshannon(P, Q) ** 2,
    "total_variation": np.abs(P - Q).sum() / 2,
}


@pytest.mark.parametrize("estimator", PAPERS_ESTIMATORS)
@pytest.mark.parametrize("name", TEXTBOOK)
def test_discrete_data_give_the_textbook_sum(name, estimator):
    x, y = np.repeat([1, 2, 5], [20, 50, 30]), np.repeat([1, 2, 5], [25, 20, 5])
    value = estimate_divergence(x, y, divergence=name, estimator=estimator).value
    assert value == pytest.approx(TEXTBOOK[name])


@pytest.mark.parametrize("name", TEXTBOOK)
def test_the_adaptive_estimate_tends_to_the_textbook_sum(name):
    x, y = np.repeat([1, 2, 5], [2000, 5000, 3000]), np.repeat([1, 2, 5], [2500, 2000, 500])
    assert estimate_divergence(x, y, divergence=name).value == pytest.approx(TEXTBOOK[name], 0.01)


def test_facts_are_derived_from_f():
    facts = {name: (DIVERGENCES[name].maximum, DIVERGENCES[name].curvature) for name in TEXTBOOK}
    assert facts == {
        "hellinger": (1, 0.25),
        "kl": (np.inf, 2),
        "kl_asymmetric": (np.inf, 1),
        "pearson": (np.inf, 2),
        "jensen_shannon": (pytest.approx(np.log(2)), 0.25),
        "total_variation": (1, None),
    }
    assert [name for name in TEXTBOOK if DIVERGENCES[name].grows_fast] == ["pearson"]


@pytest.mark.parametrize(
    ("f", "name"), [(lambda r: 1 - np.sqrt(r), "hellinger"), (lambda r: r * r - 1, "pearson")]
)
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_users_f_may_differ_by_a_straight_line(f, name, estimator):
    x, y = REFERENCE["scale_300"]["x"], REFERENCE["scale_300"]["y"]
    own, known = (
        estimate_divergence(x, y, divergence=d, estimator=estimator) for d in (Divergence(f), name)
    )
    assert own.value == pytest.approx(known.value, rel=1e-4)


@pytest.mark.parametrize(
    ("f", "cause"),
    [
        (lambda r: r**2, r"f\(1\) must be 0"),
        (np.log, "convex"),
        (lambda r: r - 1, "straight line"),
        (lambda r: r * math.log(r), "NumPy"),
        (lambda r: np.log(r - 1), "finite"),
    ],
)
def test_a_bad_f_is_refused(f, cause):
    with pytest.raises(InputError, match=cause):
        Divergence(f)
