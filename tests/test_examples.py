import numpy as np
import pytest

from divcore import compare
from divcore.examples.real import EXAMPLES, example
from divcore.examples.simulated import PRESETS, design_example, simulate
from divcore.pairs import as_independent, compare_pair, compare_set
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


def test_life_expectancy_is_paired_by_country():
    design = compare_pair(example("life"), n_resamples=19).design
    assert (design.kind, design.subjects) == ("paired", 142)


@pytest.mark.parametrize("name", ["clusters", "strata"])
def test_ignoring_the_design_misleads_in_the_example_and_under_most_other_seeds(name):
    def misleads(seed):
        pair = design_example(name, seed)
        right, wrong = (
            compare_pair(p, n_resamples=99, rng=0) for p in (pair, as_independent(pair))
        )
        gaps = [result.differences["difference"]["mean"] for result in (right, wrong)]
        if name == "strata":
            return right.significant and gaps[0] * gaps[1] < 0
        return wrong.significant and not right.significant

    assert misleads(1)
    assert sum(map(misleads, range(2, 22))) > 10


def test_the_examples_of_counts_and_of_groups_show_what_they_say():
    assert compare_pair(design_example("counts"), rng=0).samples["n"].tolist() == [20_000] * 2
    pairs = compare_set(design_example("groups"), rng=0).pairs.set_index(["x", "y"])
    assert not pairs["significant"]["Water", "Compost"]
    assert pairs["significant"]["Lime", "Mixed"]
