"""Shuffles drawn as counts, against the bits and against the hypergeometric distribution."""

import math

import numpy as np
import pytest
from scipy import stats

from divcore.resampling.counted import CountedShuffling, Tally, quickest
from divcore.resampling.designs import FreeShuffling
from divcore.resampling.splits import Splits

SIZE, N_X, ROWS = 9, 4, 20_000
OBSERVED = Splits.from_labels(np.array([[1, 0, 0, 1, 1, 0, 0, 0, 1]], dtype=bool))


def ranks(*wanted):
    return lambda splits: np.array(wanted)[:, None].repeat(len(splits), axis=1)


QUESTIONS = {
    "all": lambda splits: splits.below(np.array([6, 2, 6])),
    "more": lambda splits: splits.between(np.array([1, 5]), np.array([3, 7])),
    "most": lambda splits: splits[ROWS // 4 :].below(np.array([4])),
    "few": lambda splits: splits[np.arange(0, ROWS, 3)].below(np.array([3, 8])),
    "x": lambda splits: splits.position(ranks(3, 1, 1, 2)(splits), in_x=True),
    "y": lambda splits: splits[::2].position(ranks(0, 3)(splits[::2]), in_x=False),
}


@pytest.mark.parametrize("order", ["all more most", "few all x", "x more few", "all y most x", "y"])
def test_every_split_is_equally_likely_whatever_is_asked_first(order):
    splits = CountedShuffling(OBSERVED).draw(ROWS, np.random.default_rng(0)).led_by(OBSERVED)
    answers = {name: QUESTIONS[name](splits) for name in order.split()}
    bits = Splits(splits.words, SIZE)
    assert (bits.labels[0] == OBSERVED.labels[0]).all()
    assert (bits.n_x == N_X).all()
    for name, answer in answers.items():
        np.testing.assert_array_equal(answer, QUESTIONS[name](bits))
    _, codes, counts = np.unique(bits.words[1:, 0], return_inverse=True, return_counts=True)
    assert len(counts) == math.comb(SIZE, N_X)
    assert stats.chisquare(counts).pvalue > 1e-4
    assert abs(np.corrcoef(codes[1:], codes[:-1])[0, 1]) < 4 / np.sqrt(ROWS)


@pytest.mark.parametrize("n_x", [2, 10**6, 5 * 10**8, 10**9 - 10**6])
def test_counts_among_a_billion_have_the_hypergeometric_means_and_covariances(n_x):
    size, rows = 10**9, 20_000
    observed = Tally(np.array([n_x, size - n_x]), np.array([True, False]))
    splits = CountedShuffling(observed).draw(rows, np.random.default_rng(1))
    edges = np.array([0, 1, 3, 4, 9, 10]) * 10**8
    splits.below(edges[[2]])
    splits.position(ranks(n_x // 2)(splits), in_x=True)
    counts = np.diff(splits.below(edges), axis=0)
    shares = np.diff(edges) / size
    covariance = (np.diag(shares) - np.outer(shares, shares)) * n_x * (size - n_x) / (size - 1)
    sds = np.sqrt(covariance.diagonal())
    assert (counts.sum(axis=0) == n_x).all()
    assert (np.abs(counts.mean(axis=1) - n_x * shares) < 4.5 * sds / np.sqrt(rows)).all()
    assert (np.abs(np.cov(counts) - covariance) < 0.06 * np.outer(sds, sds)).all()


def test_a_tally_reads_like_its_bits():
    rng = np.random.default_rng(2)
    lengths, in_x = rng.integers(1, 90, 40), rng.random(40) < 0.4
    tally, bits = Tally(lengths, in_x), Splits.from_labels(in_x.repeat(lengths)[None])
    edges = np.arange(bits.size + 1)
    np.testing.assert_array_equal(tally.below(edges), bits.below(edges))
    np.testing.assert_array_equal(tally.words, bits.words)
    for side, n in ((True, bits.n_x[0]), (False, bits.n_y[0])):
        every = np.arange(n)[:, None]
        assert (tally.position(every, in_x=side) == bits.position(every, in_x=side)).all()


@pytest.mark.parametrize(
    ("size", "cells", "kind"),
    [(10**4, 2, FreeShuffling), (10**6, 200, CountedShuffling), (10**6, 10**5, FreeShuffling)],
)
def test_counts_are_drawn_only_if_they_are_far_fewer_than_the_values(size, cells, kind):
    design = FreeShuffling(Tally(np.array([size // 2] * 2), np.array([True, False])))
    edges = np.linspace(0, size, cells).astype(int)
    assert type(quickest(design, lambda splits: splits.below(edges))) is kind
