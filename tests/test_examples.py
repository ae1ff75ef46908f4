import numpy as np
import pytest

from divcore import compare
from divcore.examples.real import EXAMPLES, example
from divcore.examples.simulated import PRESETS, simulate
from divcore.studies.distributions import Distribution

SHOWN = ["combined", "divergence", "ad", "ks"]


def pvalues(preset, seed, n_resamples=999):
    pair = simulate(Distribution(), preset.y, preset.n, preset.n, seed)
    return compare(pair.x, pair.y, n_resamples=n_resamples, rng=0).tests["pvalue"][SHOWN]


@pytest.mark.parametrize("name", PRESETS)
def test_a_presets_seed_is_typical_of_its_scenario(name):
    preset = PRESETS[name]
    others = np.array([pvalues(preset, seed, 499) for seed in range(1000, 1050)])
    low, high = np.quantile(others, [0.25, 0.75], axis=0)
    assert pvalues(preset, preset.seed, 499).between(low, high).all()


def test_the_presets_show_a_win_a_loss_and_nothing():
    opening, shift, nothing = (
        (pvalues(preset, preset.seed) <= 0.05).tolist()
        for preset in (next(iter(PRESETS.values())), PRESETS["shift"], PRESETS["nothing"])
    )
    assert opening == [True, True, False, False]
    assert shift == [True, False, True, True]
    assert not any(nothing)


@pytest.mark.parametrize("name", EXAMPLES)
def test_real_examples_load_whole(name):
    pair = example(name)
    assert (pair.x.name, pair.y.name) == EXAMPLES[name].groups
    assert min(len(pair.x), len(pair.y)) >= 50
    assert not pair.x.dropped


def test_changing_one_simulated_sample_leaves_the_other():
    first = simulate(Distribution(), Distribution(), 30, 40, seed=3)
    second = simulate(Distribution("laplace"), Distribution(), 99, 40, seed=3)
    assert (first.y.values == second.y.values).all()
