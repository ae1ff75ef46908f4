import numpy as np
import pytest
from scipy import stats

from divcore import InputError
from divcore.studies import sample_size as module
from divcore.studies.pilot import model_pilot
from divcore.studies.sample_size import sample_size
from divcore.studies.scenarios import SCENARIOS
from divcore.studies.size_fit import fit_size


@pytest.mark.parametrize(
    ("scenario", "theory"), [("gaussian_location", 64), ("unequal_location", 39)]
)
def test_the_t_test_needs_what_the_theory_says(scenario, theory):
    result = sample_size(SCENARIOS[scenario].setting(0.5), test="t", workers=1)
    best, low, high = result.needed
    assert best == pytest.approx(theory, rel=0.15)
    assert low < best < high < 1.3 * low
    assert result.sentences()[0].startswith(f"You need about {best} observations")


def test_samples_far_apart_need_the_fewest_that_can_be_significant():
    result = sample_size(SCENARIOS["gaussian_location"].setting(50), test="ad", repetitions=30)
    assert result.needed == (4, 4, 4)


def test_a_blind_test_never_gets_there(monkeypatch):
    monkeypatch.setattr(module, "LARGEST", 64)
    result = sample_size(SCENARIOS["gaussian_scale"].setting(), test="t", workers=1)
    assert result.needed is None
    assert result.sentences()[0] == "No size that was tried gives 80% power."


def test_a_pilot_says_how_uncertain_it_is():
    pilot = model_pilot(np.arange(30), np.arange(7.5, 37))
    result = sample_size(pilot, test="t", repetitions=30, workers=1)
    assert "The pilot is noisy too" in result.notes[0]


@pytest.mark.parametrize(
    ("mean", "options", "message"), [(0, {}, "are equal"), (1, {"target": 1}, "target power")]
)
def test_bad_options(mean, options, message):
    with pytest.raises(InputError, match=message):
        sample_size(SCENARIOS["gaussian_location"].setting(mean), **options)


def test_a_rough_simulation_does_not_deny_the_power_that_it_found():
    far_apart = SCENARIOS["gaussian_location"].setting(50)
    result = sample_size(far_apart, test="t", target=0.95, repetitions=1)
    assert "Use more repetitions" in result.sentences()[0]


def test_an_interval_of_one_size_is_not_spelled_out():
    result = sample_size(SCENARIOS["gaussian_location"].setting(50), test="ad", repetitions=30)
    assert "4 to 4" not in str(result)


def test_a_misspelt_test_gets_the_nearest_names_and_not_all():
    with pytest.raises(InputError, match="nearest names: wilcoxon") as caught:
        sample_size(SCENARIOS["tails"].setting(), test="wilcox")
    assert len(str(caught.value)) < 200


def t_power(n):
    freedom = 2 * n - 2
    return stats.nct.sf(stats.t.isf(0.025, freedom), freedom, 0.5 * np.sqrt(n / 2))


def test_a_target_of_99_percent_is_not_overshot():
    assert t_power(147) < 0.99 < t_power(148)
    shift = SCENARIOS["gaussian_location"].setting(0.5)
    found = [sample_size(shift, test="t", target=0.99, seed=s, workers=1).needed for s in range(5)]
    assert np.median([best for best, _, _ in found]) == pytest.approx(148, rel=0.12)
    assert sum(low <= 148 <= high for _, low, high in found) >= 3


@pytest.mark.parametrize(("target", "theory"), [(0.5, 32), (0.8, 64), (0.99, 148)])
def test_the_interval_of_the_size_covers_the_theory(target, theory):
    sizes, rng = np.round(theory * np.array([0.5, 0.7, 1, 1.3, 1.7])), np.random.default_rng(0)
    counts = rng.binomial(200, t_power(sizes), (100, 5))
    found = [fit_size(sizes, row, np.full(5, 200), target) for row in counts]
    assert np.mean([low <= theory <= high for _, low, high in found]) >= 0.88
    assert np.median([best for best, _, _ in found]) == pytest.approx(theory, rel=0.04)
    assert np.median([high / low for _, low, high in found]) < 1.4


def test_the_search_goes_on_if_its_first_sizes_miss_the_target(monkeypatch):
    monkeypatch.setattr(module, "_AROUND", (0.2, 0.3, 0.4))
    result = sample_size(SCENARIOS["gaussian_location"].setting(0.5), test="t", workers=1)
    assert result.needed[0] == pytest.approx(64, rel=0.15)
    assert result.needed[2] < result.table["n_x"].max()
