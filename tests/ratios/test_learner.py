"""The batched solvers against slow, obvious ones."""

import numpy as np
import pytest
from scipy.optimize import minimize

from divcore.ratios.counts import Counts, Folds
from divcore.ratios.kernel_method import KernelMethod
from divcore.ratios.kmm import ConstrainedKmm
from divcore.ratios.learner import Settings, tuned_ratios
from divcore.ratios.nonnegative import Lsif
from divcore.ratios.registry import TABLE_METHODS
from divcore.ratios.ulsif import Ulsif
from tests.samples import free

NODES = np.random.default_rng(0).normal(size=(30, 2))
EDGES = np.arange(0, 61, 2)
COUNTS = Counts.of(free(25, 60).draw(4, np.random.default_rng(1)), EDGES)
FOLDS = Folds((25, 35), np.random.default_rng(2))


@pytest.mark.parametrize("settings", [Settings(), Settings("zero"), Settings("fitted", mix=0.3)])
def test_leave_one_out_equals_refitting_without_each_value(settings):
    learner, one, mix = Ulsif(NODES, NODES[:8], 1.0, settings), COUNTS[[0]], settings.mix
    design, expected = learner.design, 0
    for side, shares in enumerate(one.shares):
        for node in np.flatnonzero(shares):
            p, q = (share[:, 0].copy() for share in one.shares)
            (p, q)[side][node] -= 1 / one.sizes[side][0]
            w = mix * p + (1 - mix) * q
            gram = design.T @ (w[:, None] * design) + 0.05 * np.diag(learner.penalised)
            solved = np.linalg.solve(gram, design.T @ (p - learner.offset * w))
            relative = max(learner.offset + design[node] @ solved, 0)
            r = (1 - mix) * relative / (1 - mix * relative)
            expected += shares[node, 0] * (r / (1 + r) - (side == 0)) ** 2
    assert learner.losses(one, np.array([0.05]), FOLDS)[0, 0] == pytest.approx(expected, rel=1e-9)


def test_folds_share_out_every_value_once():
    held = [part for _, part in FOLDS(COUNTS)]
    assert [np.transpose(part.sizes).tolist() for part in held] == [[[5, 7]] * 4] * 5
    assert (sum(part.x for part in held) == COUNTS.x).all()
    assert (sum(part.y for part in held) == COUNTS.y).all()


@pytest.mark.parametrize(
    "name", [name for name, m in TABLE_METHODS.items() if isinstance(m, KernelMethod)]
)
def test_a_split_is_tuned_the_same_alone_as_in_a_batch(name):
    method = TABLE_METHODS[name]
    learners = [method.learner(NODES, NODES[:8], width, method.settings) for width in (2.0, 0.7)]
    together, alone = (
        tuned_ratios(learners, counts, np.array(method.penalties[:3]), FOLDS)
        for counts in (COUNTS, COUNTS[[2]])
    )
    np.testing.assert_allclose(together[:, 2], alone[:, 0], atol=1e-7)


def test_lsif_reaches_the_optimum_of_a_general_solver():
    learner, one = Lsif(NODES, NODES[:8], 1.0, Settings("zero", effort=30)), COUNTS[[0]]
    p, q = (share[:, 0] for share in one.shares)

    def objective(a):
        r = learner.design @ a
        return q @ r**2 / 2 - p @ r + 0.01 * a.sum()

    best = minimize(objective, np.ones(8), bounds=[(0, None)] * 8, tol=1e-13).fun
    assert objective(learner.fit(one, np.array([0.01]))[:, 0]) == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("penalty", [1e-4, 1.0])
def test_constrained_kmm_reaches_the_optimum_of_a_general_solver(penalty):
    learner, one = ConstrainedKmm(NODES, NODES[:8], 1.0, Settings("zero")), COUNTS[[0]]
    p, q = (share[:, 0] for share in one.shares)
    gram, slack = np.exp(-((NODES[:, None] - NODES) ** 2).sum(axis=2) / 2), 35**-0.5

    def objective(a):
        gap = q * (learner.design @ a) - p
        return gap @ gram @ gap + penalty * a @ a

    inside = {
        "type": "ineq",
        "fun": lambda a: slack + np.array([-1, 1]) * (q @ learner.design @ a - 1),
    }
    best = minimize(objective, np.ones(8), bounds=[(0, None)] * 8, constraints=inside, tol=1e-13)
    found = learner.fit(one, np.array([penalty]))[:, 0]
    assert found.min() >= 0
    assert inside["fun"](found).min() > -1e-6
    assert objective(found) == pytest.approx(best.fun, rel=1e-5)


def test_the_folds_of_a_huge_sample_part_it_as_random_folds_would():
    cells = np.full((400, 1), 10**6)
    folds = list(Folds((4 * 10**8,) * 2, np.random.default_rng(0))(Counts(cells, cells)))
    held = np.array([part.x for _, part in folds])
    assert (held.sum(axis=0) == cells).all()
    assert held.std() == pytest.approx(np.sqrt(10**6 * 0.2 * 0.8), rel=0.1)
