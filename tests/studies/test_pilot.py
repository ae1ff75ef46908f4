import numpy as np
import pytest

from divcore import InputError
from divcore.studies.pilot import model_pilot


def populations(x, y):
    setting, rng = model_pilot(x, y).setting, np.random.default_rng(0)
    return setting.p.draw(50_000, rng), setting.q.draw(50_000, rng)


def test_a_large_pilot_is_reproduced():
    rng = np.random.default_rng(1)
    x, y = populations(rng.lognormal(0, 1, 20_000), rng.lognormal(0.3, 1.3, 5000))
    moments = [moment(np.log(values)) for values in (x, y) for moment in (np.mean, np.std)]
    assert moments == pytest.approx([0, 1, 0.3, 1.3], abs=0.06)


def test_noise_is_not_taken_for_a_difference():
    """The squared strength estimates n d^2 / 2, which plain resampling overstates by 1 or more."""
    rng, squares = np.random.default_rng(2), []
    for _ in range(300):
        try:
            squares.append(
                model_pilot(rng.normal(0, 1, 100), rng.normal(0.3, 1, 100)).strength ** 2
            )
        except InputError:
            squares.append(0)
    assert np.median(squares) == pytest.approx(100 * 0.3**2 / 2, abs=1.2)


def test_counts_stay_counts_and_measurements_gain_no_ties():
    rng = np.random.default_rng(3)
    counts, _ = populations(rng.poisson(3, 60), rng.poisson(5, 60))
    assert (counts == counts.round()).all()
    measured, _ = populations(rng.normal(0, 1, 60), rng.normal(1, 1, 60))
    assert len(np.unique(measured)) == len(measured)


def test_units_do_not_matter():
    x, y = np.arange(30.0), np.arange(10.5, 50)
    plain, scaled = populations(x, y), populations(1000 * x + 5, 1000 * y + 5)
    assert np.allclose(scaled, 1000 * np.array(plain) + 5)


@pytest.mark.parametrize("values", [range(20), [1, 1, 1]])
def test_equal_samples_show_nothing_to_plan_for(values):
    with pytest.raises(InputError, match="no more than chance"):
        model_pilot(values, values)


def test_a_pilot_and_its_logarithms_have_different_keys():
    x, y = np.random.default_rng(3).lognormal([[0], [1]], 1, (2, 40))
    assert model_pilot(x, y).key == model_pilot(x[::-1], y).key
    assert model_pilot(x, y).key != model_pilot(np.log(x), np.log(y)).key
