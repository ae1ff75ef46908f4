import numpy as np
import pytest
from threadpoolctl import threadpool_info

from divcore import InputError
from divcore.resampling.designs import Design
from divcore.resampling.pvalues import pvalue
from divcore.resampling.runner import permute
from divcore.resampling.splits import Splits
from tests.samples import free

DESIGN = free(40, 100)


def in_first_half(splits):
    return {"half": splits.below(np.array([splits.size // 2]))[0].astype(float)}


def test_the_observed_split_is_row_0_and_workers_change_nothing():
    runs = [permute(in_first_half, DESIGN, n_resamples=2000, rng=3, workers=w) for w in (1, 3)]
    assert runs[0]["half"][0] == 40
    assert len(runs[0]["half"]) == 2001
    assert (runs[0]["half"] == runs[1]["half"]).all()
    assert (
        permute(in_first_half, DESIGN, n_resamples=2000, rng=4)["half"] != runs[0]["half"]
    ).any()


def test_batches_shrink_to_bound_memory():
    sizes = []
    permute(
        lambda s: sizes.append(len(s)) or in_first_half(s),
        DESIGN,
        n_resamples=99,
        rng=0,
        row_elements=10**5,
    )
    assert sum(sizes) == 100
    assert max(sizes) * 10**5 <= 2**21


def test_few_splits_are_enumerated_and_give_the_exact_pvalue():
    design = free(5, 10)
    run = permute(in_first_half, design, n_resamples=251, rng=0)
    assert run.exhaustive
    assert pvalue(run["half"]) == 1 / 252
    assert not permute(in_first_half, design, n_resamples=250, rng=0).exhaustive


def test_progress_counts_up_and_can_stop_the_work():
    seen, threads = [], [pool["num_threads"] for pool in threadpool_info()]
    permute(in_first_half, DESIGN, n_resamples=4999, rng=0, progress=lambda *s: seen.append(s))
    assert seen == sorted(seen)
    assert len(seen) > 1
    assert seen[-1] == (5000, 5000)
    with pytest.raises(ZeroDivisionError):
        permute(in_first_half, DESIGN, n_resamples=4999, rng=0, progress=lambda *_: 1 / 0)
    assert [pool["num_threads"] for pool in threadpool_info()] == threads


@pytest.mark.parametrize("n_resamples", [0, -1, 2.5, True, "9", 10**9])
def test_bad_resample_counts_are_refused(n_resamples):
    with pytest.raises(InputError, match="n_resamples"):
        permute(in_first_half, DESIGN, n_resamples=n_resamples, rng=0)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_statistic_that_is_not_finite_is_an_error(value):
    def broken(splits):
        return {"odd": np.where(in_first_half(splits)["half"] == 20, value, 1.0)}

    with pytest.raises(InputError, match="“odd” is not finite"):
        permute(broken, DESIGN, n_resamples=99, rng=0)


class Coins(Design):
    """Every value is in x or in y by a coin, so the sizes vary."""

    mirrored = True

    def count(self, limit):
        return None

    def draw(self, rows, rng):
        return Splits.from_labels(rng.random((rows, self.observed.size)) < 0.5)

    def enumerate(self):
        raise AssertionError("It has too many splits.")


def test_any_design_gives_the_splits_and_each_has_its_own_sizes():
    sizes = permute(lambda s: {"n": s.n_x}, Coins(DESIGN.observed), n_resamples=999, rng=0)["n"]
    assert sizes[0] == 40
    assert (sizes.mean(), sizes.std()) == pytest.approx((50, 5), abs=0.5)


@pytest.mark.parametrize(
    ("n_x", "size", "n_resamples", "smallest"),
    [(3, 6, 999, 0.1), (3, 7, 999, 1 / 35), (3, 6, 9, 0.1), (50, 100, 199, 0.005)],
)
def test_a_design_knows_its_smallest_pvalue(n_x, size, n_resamples, smallest):
    assert free(n_x, size).smallest_pvalue(n_resamples) == smallest
