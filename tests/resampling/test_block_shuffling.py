"""Block designs draw what they list, and their fast sums agree with sums over the rows."""

import numpy as np
import pytest
from scipy import stats

from divcore.data.blocks import Blocks
from divcore.resampling.block_shuffling import BlockShuffling
from divcore.resampling.cell_shares import CellShares
from divcore.resampling.group_shuffling import GroupShuffling, TableShuffling
from divcore.resampling.sandwich import Sandwich

# Two matched subjects, three clusters in one stratum, and four in another.
LABELS = np.array([0, 1, 0, 0, 1, 0, 0, 1, 1, 1, 0, 0, 1, 1, 1, 1])
SUBJECTS = np.array([0, 0, 1, 1, 1, 2, 2, 3, 4, 4, 5, 6, 7, 7, 7, 8])
STRATA = np.repeat([0, 1], [10, 6])


def design_of(labels, subjects=None, strata=None):
    return BlockShuffling(Blocks.of(labels, subjects, strata), np.arange(len(labels)))


def assert_uniform(design, count):
    listed = design.enumerate().units.T
    assert design.count(count) == len({row.tobytes() for row in listed}) == len(listed) == count
    assert design.count(count - 1) is None
    assert (listed[0] == design.observed.units[:, 0]).all()
    drawn, times = np.unique(
        design.draw(100 * count, np.random.default_rng(0)).units.T, axis=0, return_counts=True
    )
    assert (drawn == np.unique(listed, axis=0)).all()
    assert stats.chisquare(times).pvalue > 1e-3


def test_every_split_of_a_mixed_design_is_equally_likely():
    assert_uniform(design_of(LABELS, SUBJECTS, STRATA), 2 * 2 * 3 * 6)


def test_every_order_of_the_groups_is_equally_likely():
    blocks = Blocks.of(np.array([0, 1, 2, 2, 0, 0, 1, 2, 1]), None, np.repeat([0, 1, 2], [3, 4, 2]))
    assert_uniform(GroupShuffling(blocks.canonical(np.arange(9))), 6 * 12 * 2)


def test_subjects_move_whole_and_matched_ones_stay_in_both_samples():
    labels = design_of(LABELS, SUBJECTS, STRATA).enumerate().labels
    for subject in range(9):
        own = labels[:, subject == SUBJECTS] == (LABELS[subject == SUBJECTS] == 0)
        assert (own == own[:, :1]).all()
    assert set(labels.sum(axis=1)) == set(range(5, 10))


def test_large_and_small_strata_keep_their_counts_and_favour_no_row():
    strata, rng = np.repeat([0, 1, 2], [30, 501, 1003]), np.random.default_rng(0)
    labels = (rng.random(len(strata)) < 0.2 + 0.3 * strata).astype(int)
    drawn = design_of(labels, None, strata).draw(2001, rng).labels
    for stratum in range(3):
        own, in_x = drawn[:, strata == stratum], labels[strata == stratum] == 0
        assert (own.sum(axis=1) == in_x.sum()).all()
        z = (own.mean(axis=0) - in_x.mean()) / np.sqrt(in_x.var() / len(own))
        assert stats.chi2.sf(z @ z, len(z) - 1) > 1e-3


def test_tables_have_the_margins_and_the_variance_of_free_shuffles():
    table = np.array([[500, 20, 3000], [1500, 80, 1000], [0, 900, 3000]])
    counts = TableShuffling(table).draw(4000, np.random.default_rng(0)).counts
    assert (counts.sum(axis=0) == table.sum(axis=0)[:, None]).all()
    assert (counts.sum(axis=1) == table.sum(axis=1)[:, None]).all()
    exact = stats.hypergeom(table.sum(), table.sum(axis=0), table.sum(axis=1)[:, None])
    np.testing.assert_allclose(counts.mean(axis=2), exact.mean(), rtol=0.003)
    np.testing.assert_allclose(counts.var(axis=2), exact.var(), rtol=0.08)


def test_z_scores_have_mean_0_and_variance_1_over_the_design():
    design = design_of(LABELS, SUBJECTS, STRATA)
    features = np.random.default_rng(0).normal(size=(3, 16)) + 10 * STRATA
    z = design.z_scores(np.vstack([features, STRATA]), design.enumerate())
    np.testing.assert_allclose(z.mean(axis=0), 0, atol=1e-12)
    np.testing.assert_allclose(z.var(axis=0), [1, 1, 1, 0], atol=1e-12)


def test_shares_and_their_variances_match_sums_over_the_rows():
    design, edges = design_of(LABELS, SUBJECTS, STRATA), np.array([0, 3, 4, 9, 12, 16])
    splits, shares = design.enumerate(), CellShares(design, edges)
    chance = np.repeat([1 / 2, 1 / 3, 1 / 2], [5, 5, 6])
    rows = np.array([1, 1, 2, 2, 1, 2, 2, 1, 2, 2, 1, 1, 3, 3, 3, 1])
    slow = np.array([splits.labels * (1 - chance), ~splits.labels * chance]) / rows
    slow = np.add.reduceat(slow / slow.sum(axis=2, keepdims=True), edges[:-1], axis=2).mT
    np.testing.assert_allclose(shares(splits, edges), slow, atol=1e-14)
    np.testing.assert_allclose(shares.expected(edges), slow[0].mean(axis=1))
    scores = np.random.default_rng(0).normal(size=(4, 5))
    spread = (scores @ (slow[0] - slow[1])).var(axis=1)
    np.testing.assert_allclose(shares.variances(scores, edges), spread)


def test_a_cell_of_many_rows_does_not_overflow():
    design = design_of(np.repeat([0, 1], 3000), np.arange(6000) // 1500)
    edges = np.array([0, 1500, 6000])
    p, q = CellShares(design, edges)(design.observed, edges)[:, :, 0]
    assert [*p, *q] == pytest.approx([0.5, 0.5, 0, 1])


def test_the_sandwich_is_the_paired_t_test_and_welchs():
    values = np.random.default_rng(0).normal(size=20)
    paired = Sandwich(design_of(np.repeat([0, 1], 10), np.arange(20) % 10))
    assert paired.moments(values)[0] == pytest.approx(stats.sem(values[:10] - values[10:]) ** 2)
    assert paired.freedom == pytest.approx(9)
    clustered = Sandwich(design_of(np.repeat([0, 1], [6, 14]), np.arange(20) // 2))
    means = values.reshape(10, 2).mean(axis=1)
    errors = stats.sem(means[:3]) ** 2, stats.sem(means[3:]) ** 2
    np.testing.assert_allclose(clustered.variances(values), [*errors, sum(errors)])
    assert clustered.freedom == pytest.approx((1 / 3 + 1 / 7) ** 2 / (1 / 18 + 1 / 294))
