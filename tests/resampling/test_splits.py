import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from divcore.resampling.designs import FreeShuffling
from divcore.resampling.splits import Splits
from tests.samples import free


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(2, 400) | st.sampled_from([64, 128]), st.floats(0, 1), st.integers(0, 99))
def test_counting_bits_agrees_with_booleans(size, share, seed):
    n_x = min(max(round(share * size), 1), size - 1)
    splits = free(n_x, size).draw(5, np.random.default_rng(seed))
    labels = splits.labels
    assert (labels.sum(axis=1) == n_x).all()
    assert (Splits.from_labels(labels).words == splits.words).all()
    assert (labels.cumsum(axis=1) == splits.below(np.arange(1, size + 1)).T).all()
    for in_x, n in ((True, n_x), (False, size - n_x)):
        ranks = np.tile(np.arange(n)[:, None], 5)
        expected = [np.flatnonzero(row == in_x) for row in labels]
        assert (expected == splits.position(ranks, in_x=in_x).T).all()


@pytest.mark.parametrize(("n_x", "size"), [(4, 8), (3, 9), (7, 9), (2, 12), (1, 70)])
def test_every_subset_is_equally_likely(n_x, size):
    splits = free(n_x, size).draw(40_000, np.random.default_rng(1))
    _, counts = np.unique(splits.words, axis=0, return_counts=True)
    assert len(counts) == free(n_x, size).count(1000)
    assert stats.chisquare(counts).pvalue > 1e-3


@pytest.mark.parametrize("n_x", [40, 300, 1000, 1300])
def test_counts_in_a_block_are_hypergeometric(n_x):
    counts = free(n_x, 2000).draw(20_000, np.random.default_rng(2)).below(np.array([700]))[0]
    law = stats.hypergeom(2000, n_x, 700)
    assert counts.mean() == pytest.approx(law.mean(), abs=4 * law.std() / np.sqrt(20_000))
    assert counts.var() == pytest.approx(law.var(), rel=0.04)


@pytest.mark.parametrize("labels", [[1, 0, 0, 1, 0, 0], [1, 1, 0, 1, 1, 0]])
def test_enumeration_gives_each_split_once_with_the_observed_first(labels):
    rows = FreeShuffling(Splits.from_labels(np.array([labels], dtype=bool))).enumerate().labels
    assert rows[0].tolist() == labels
    assert len(rows) == len(np.unique(rows, axis=0)) == 15
    assert (rows.sum(axis=1) == sum(labels)).all()
