"""Results go to other processes, and into caches, by pickle."""

import pickle

import numpy as np
import pytest

import divcore
from divcore import RATIOS, TABLE_METHODS, Divergence, ims
from divcore.lessons.shuffling import TRUTHS, shuffling
from divcore.studies.accuracy import accuracy_study
from divcore.studies.power import power_study
from divcore.studies.sample_size import sample_size
from tests.ims.data import screened, small
from tests.tables import survey

X, Y = np.random.default_rng(0).normal([[0], [0.5]], 1, (2, 40))
OWN = Divergence(lambda r: (r - 1) ** 2 / (r + 1), name="triangular")
QUICK = {"n_resamples": 19, "rng": 0}
RESULTS = {
    "compare": lambda: divcore.compare(X, Y, **QUICK),
    "own f": lambda: divcore.compare(X, Y, divergence=OWN, **QUICK),
    "test": lambda: divcore.divergence_test(X, Y, ratio="kliep", **QUICK),
    "estimate": lambda: divcore.estimate_divergence(X, Y, estimator="natural"),
    "kanamori": lambda: divcore.kanamori_test(X, Y),
    "power": lambda: power_study([TRUTHS["Shift"]], repetitions=2),
    "accuracy": lambda: accuracy_study([TRUTHS["Shift"]], repetitions=2),
    "size": lambda: sample_size(TRUTHS["Shift"], test="t", repetitions=10, workers=1),
    "lesson": lambda: shuffling(TRUTHS["Shift"], 0),
    "screening": screened,
    "supplied": lambda: ims.screen(small().spectrogram, model=small().peaks, every=8, **QUICK),
    "inspection": lambda: screened().inspect(0),
}


def copied(thing):
    return pickle.loads(pickle.dumps(thing))


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_reads_the_same(name):
    result = RESULTS[name]()
    assert str(result) == str(copied(result))


@pytest.mark.parametrize("ratio", TABLE_METHODS)
def test_a_comparison_of_tables_still_predicts(ratio):
    x, y = survey(0, 30), survey(1, 30, changed=True)
    result = divcore.compare_multivariate(x, y, ratio=ratio, **QUICK)
    assert str(copied(result)) == str(result)
    assert (copied(result).fit(y) == result.fit(y)).all()


@pytest.mark.parametrize("ratio", RATIOS)
def test_a_fit_to_one_variable_still_predicts(ratio):
    fit = divcore.density_ratio(X, Y, ratio=ratio, rng=0)
    assert (copied(fit)(Y) == fit(Y)).all()


def test_an_estimate_can_still_shuffle_with_its_own_f():
    estimate = divcore.estimate_divergence(X, Y, divergence=OWN)
    assert copied(estimate).chance == estimate.chance
