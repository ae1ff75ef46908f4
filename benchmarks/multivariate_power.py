"""Size and power of the tests for many columns, at the 5% level.

python -m benchmarks.multivariate_power [power|size|tuning|hyppo] [--repetitions N] [--only TEXT]
"""

import argparse
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np
from numpy.random import Generator

from benchmarks.multivariate_problems import FRESH, RETUNING, SMALL, STANDARD, TUNING, Problem
from benchmarks.multivariate_rivals import hyppo_pvalue, kernel_pvalues
from benchmarks.timing import print_table
from divcore import TABLE_METHODS
from divcore.arrays import Floats
from divcore.data.encoding import Encoder
from divcore.data.rows import pool_rows
from divcore.multivariate.joint_test import JointTest
from divcore.multivariate.row_design import RowDesign
from divcore.ratios.counts import Counts, Folds
from divcore.ratios.kernel_method import KernelMethod
from divcore.ratios.kernels import pick_centres
from divcore.ratios.learner import tuned_ratios
from divcore.resampling.designs import FreeShuffling
from divcore.resampling.pvalues import pvalue, step_down
from divcore.resampling.runner import permute
from divcore.resampling.splits import Splits

ALPHA = 0.05
Row = list[object]
Tests = Callable[[Floats, Floats, Generator], Mapping[str, float]]


def shuffled(
    ratio: str, x: Floats, y: Floats, shuffles: int, rng: Generator
) -> tuple[float, Floats]:
    """The p-value and the columns' scores of ``compare_multivariate``, without its fit."""
    test = JointTest(TABLE_METHODS[ratio], RowDesign(pool_rows(x, y)), rng)
    run = test.permute(shuffles, rng=rng, workers=1)
    return pvalue(test.score(run)[0]), run["columns"]


def retuned_pvalues(
    ratio: str, x: Floats, y: Floats, shuffles: int, rng: Generator
) -> dict[str, float]:
    """Cross-validate both directions on every shuffle.

    The statistic is the tuned fit's divergence on its own rows, as in the vignette, or else the
    divergence that it reaches on held-out rows.
    """
    method, rows = TABLE_METHODS[ratio], pool_rows(x, y)
    assert isinstance(method, KernelMethod)
    assert isinstance(method.centres, int)
    nodes = Encoder.of(rows).pooled(rows)[rows.edges[:-1]]
    centres = pick_centres(nodes, min(method.centres, 50), rng)
    widths = method.learner.default_widths(nodes, centres, min(method.widths, 4))
    learners = [method.learner(nodes, centres, width, method.settings) for width in widths]
    sizes, penalties = (len(x), len(y)), np.array(method.penalties)
    folds = Folds(sizes, rng), Folds(sizes[::-1], rng)

    def statistic(splits: Splits) -> dict[str, Floats]:
        forward, in_sample, held_out = Counts.of(splits, rows.edges), [], []
        for counts, fold in zip((forward, forward.swapped()), folds, strict=True):
            ratios = tuned_ratios(learners, counts, penalties, fold)
            in_sample.append(learners[0].divergence(ratios, *counts.shares))
            losses = np.array([one.losses(counts, penalties, fold) for one in learners])
            held_out.append(1 - 2 * losses.min(axis=(0, 1)))
        return {"in sample": np.max(in_sample, axis=0), "held out": np.max(held_out, axis=0)}

    design = FreeShuffling(Splits.from_labels(rows.in_x[None]))
    run = permute(statistic, design, n_resamples=shuffles, rng=rng, workers=1)
    return {name: pvalue(values) for name, values in run.values.items()}


def rates(problem: Problem, tests: Tests, repetitions: int) -> Floats:
    """Each test's share of rejections. Every call sees the same samples."""
    pvalues = []
    for seed in range(repetitions):
        rng = np.random.default_rng([2024, seed])
        pvalues.append(list(tests(*problem(rng), rng).values()))
    return np.asarray((np.array(pvalues) <= ALPHA).mean(axis=0))


def power(repetitions: int, only: str, *, with_hyppo: bool = False) -> None:
    """The default test and its rivals, with 199 shuffles."""

    def tests(x: Floats, y: Floats, rng: Generator) -> dict[str, float]:
        ours = {"divcore": shuffled("multiscale", x, y, 199, rng)[0]}
        hyppo = {"hyppo": hyppo_pvalue(x, y)} if with_hyppo else {}
        return ours | kernel_pvalues(x, y, 199, rng) | hyppo

    def rows(title: str, problems: Mapping[str, Problem]) -> Iterator[Row]:
        found = []
        for name in filter(lambda name: only in title + name, problems):
            found.append(rates(problems[name], tests, repetitions))
            yield [name, *(f"{rate:.2f}" for rate in found[-1])]
        if found:
            yield ["**Mean**", *(f"**{rate:.3f}**" for rate in np.mean(found, axis=0))]

    rivals = ["MMDAgg", "MMD max", "Energy", *(["hyppo MMD"] if with_hyppo else [])]
    sets = {"Standard": STANDARD, "Tuning": TUNING, "Retuning": RETUNING, "Fresh": FRESH}
    for title, problems in sets.items():
        if any(only in title + name for name in problems):
            print_table([title, "divcore", *rivals], rows(title, problems))


def size(repetitions: int, only: str) -> None:
    """False alarms on skewed, tied columns, with 19 shuffles: an exact test gives 0.05."""

    def null(n_x: int, n_y: int) -> Problem:
        def draw(rng: Generator) -> tuple[Floats, Floats]:
            points = rng.normal(size=(n_x + n_y, 3))
            points[:, 1], points[:, 2] = np.exp(points[:, 1]), points[:, 2].round()
            return points[:n_x], points[n_x:]

        return draw

    def row(ratio: str) -> Row:
        def tests(x: Floats, y: Floats, rng: Generator) -> dict[str, float]:
            joint, columns = shuffled(ratio, x, y, 19, rng)
            return {"joint": joint, "columns": step_down(columns)[1].min()}

        found = np.array([rates(null(*n), tests, repetitions) for n in ((15, 60), (60, 15))])
        return [ratio, *(f"{rate:.3f}" for rate in found.T.flat)]

    header = ["Method", "15 against 60", "60 against 15", "Any column, 15", "Any column, 60"]
    print_table(header, (row(ratio) for ratio in TABLE_METHODS if only in ("", ratio)))


def tuning(repetitions: int, only: str) -> None:
    """Power with 39 shuffles: settings from the pooled rows / retuned, in sample / held out."""

    def row(ratio: str) -> Row:
        def tests(x: Floats, y: Floats, rng: Generator) -> dict[str, float]:
            pooled = shuffled(ratio, x, y, 39, rng)[0]
            return {"pooled": pooled} | retuned_pvalues(ratio, x, y, 39, rng)

        found = [rates(problem, tests, repetitions) for problem in SMALL.values()]
        return [
            ratio,
            *(
                " / ".join(f"{rate:.2f}" for rate in cell)
                for cell in (*found, np.mean(found, axis=0))
            ),
        ]

    ratios = [
        name
        for name, method in TABLE_METHODS.items()
        if isinstance(method, KernelMethod) and only in ("", name)
    ]
    print_table(["Method", *SMALL, "Mean"], (row(name) for name in ratios if name != "multiscale"))


if __name__ == "__main__":
    studies: dict[str, Callable[[int, str], None]] = {"power": power, "size": size}
    studies |= {"tuning": tuning, "hyppo": partial(power, with_hyppo=True)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", nargs="?", choices=studies, default="power")
    parser.add_argument("--repetitions", type=int, default=20)
    parser.add_argument(
        "--only", default="", help="one method, or problems with this in their name"
    )
    options = parser.parse_args()
    studies[options.study](options.repetitions, options.only)
