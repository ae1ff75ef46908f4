import numpy as np
import pytest
from threadpoolctl import threadpool_info

from divcore import InputError
from divcore.permutation.engine import permute
from divcore.permutation.pvalues import combine, critical_value, pvalue
from divcore.permutation.splits import Splits

OBSERVED = Splits.from_labels(np.arange(100)[None] < 40)


def in_first_half(splits):
    return splits.below(np.array([splits.size // 2]))[0].astype(float)


def test_the_observed_split_is_row_0_and_workers_change_nothing():
    runs = [permute(in_first_half, OBSERVED, n_resamples=2000, rng=3, workers=w) for w in (1, 3)]
    assert runs[0].values[0] == 40
    assert len(runs[0].values) == 2001
    assert (runs[0].values == runs[1].values).all()
    assert (
        permute(in_first_half, OBSERVED, n_resamples=2000, rng=4).values != runs[0].values
    ).any()


def test_batches_shrink_to_bound_memory():
    sizes = []
    permute(
        lambda s: sizes.append(len(s)) or in_first_half(s),
        OBSERVED,
        n_resamples=99,
        rng=0,
        row_elements=10**5,
    )
    assert sum(sizes) == 100
    assert max(sizes) * 10**5 <= 2**21


def test_few_splits_are_enumerated_and_give_the_exact_pvalue():
    observed = Splits.from_labels(np.arange(10)[None] < 5)
    run = permute(in_first_half, observed, n_resamples=251, rng=0)
    assert run.exhaustive
    assert pvalue(run.values) == 1 / 252
    assert not permute(in_first_half, observed, n_resamples=250, rng=0).exhaustive


def test_progress_counts_up_and_can_stop_the_work():
    seen, threads = [], [pool["num_threads"] for pool in threadpool_info()]
    permute(in_first_half, OBSERVED, n_resamples=4999, rng=0, progress=lambda *s: seen.append(s))
    assert seen == sorted(seen)
    assert len(seen) > 1
    assert seen[-1] == (5000, 5000)
    with pytest.raises(ZeroDivisionError):
        permute(in_first_half, OBSERVED, n_resamples=4999, rng=0, progress=lambda *_: 1 / 0)
    assert [pool["num_threads"] for pool in threadpool_info()] == threads


@pytest.mark.parametrize("n_resamples", [0, -1, 2.5, True, "9", 10**9])
def test_bad_resample_counts_are_refused(n_resamples):
    with pytest.raises(InputError, match="n_resamples"):
        permute(in_first_half, OBSERVED, n_resamples=n_resamples, rng=0)


def test_rounding_noise_counts_as_a_tie():
    assert pvalue(np.array([0.3, 0.3 - 1e-7, 0.29, 0.1])) == 0.5


def test_the_combination_is_the_mean_inverse_pvalue_of_each_row():
    first, second = np.array([4.0, 3, 2, 1]), np.array([1.0, 1, 5, 0])
    assert combine([first, second]) == pytest.approx([8 / 3, 5 / 3, 8 / 3, 1])


def test_exactly_alpha_of_the_values_exceed_the_critical_value():
    values = np.arange(200.0)
    assert (values > critical_value(values, 0.05)).sum() == 10
    assert (values > critical_value(values, 0.001)).sum() == 0
