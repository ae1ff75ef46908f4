"""The weights of tables against logistic ones, and the divergence that chance gives.

python -m benchmarks.multivariate_weights [balance|chance] [--repetitions N]
"""

import argparse
from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.multivariate_problems import SHIFTS
from benchmarks.timing import print_table
from divcore import compare_multivariate
from divcore.arrays import Floats
from divcore.multivariate.weights import effective_size

# Rows of x and of y, and columns.
EQUAL = [(5, 100, 3), (10, 10, 3), (30, 30, 1), (30, 30, 20), (20, 200, 5), (200, 200, 5)]


def logistic_weights(x: Floats, y: Floats) -> Floats:
    """The odds of being in x at each row of y, from a logistic regression on the columns."""
    both, in_x = np.vstack([x, y]), np.arange(len(x) + len(y)) < len(x)
    terms = np.column_stack([np.ones(len(both)), (both - both.mean(axis=0)) / both.std(axis=0)])

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        logits = terms @ coefficients
        return np.logaddexp(0, logits).sum() - logits @ in_x, terms.T @ (expit(logits) - in_x)

    return np.exp(terms[~in_x] @ minimize(loss, np.zeros(terms.shape[1]), jac=True).x)


def worst_difference(x: Floats, y: Floats, weights: Floats) -> float:
    """The largest standardised difference between x and the weighted y."""
    gaps = x.mean(axis=0) - np.average(y, axis=0, weights=weights)
    return float(np.abs(gaps / np.sqrt((x.var(axis=0) + y.var(axis=0)) / 2)).max())


def balance(repetitions: int) -> None:
    """The worst case over the repetitions, and the median in brackets."""

    def rows() -> Iterator[list[str]]:
        for name, problem in SHIFTS.items():
            found = []
            for seed in range(repetitions):
                x, y = problem(np.random.default_rng([15, seed]))
                result = compare_multivariate(x, y, n_resamples=19, rng=seed, workers=1)
                both = result.rows["weight"].to_numpy()[len(x) :], logistic_weights(x, y)
                sizes = effective_size(both[0]) / effective_size(both[1])
                found.append([*(worst_difference(x, y, weights) for weights in both), sizes])
            table = np.array(found)
            worst = *table[:, :2].max(axis=0), table[:, 2].min()
            cells = zip(worst, np.median(table, axis=0), strict=True)
            yield [name, *(f"{case:.2f} ({median:.2f})" for case, median in cells)]

    header = ["Shift", "Largest difference", "With logistic weights", "Effective size, as a share"]
    print_table(header, rows())


def chance(repetitions: int) -> None:
    """How often equal distributions give a divergence above the stated chance level."""

    def row(n_x: int, n_y: int, columns: int) -> list[str]:
        found = []
        for seed in range(repetitions):
            points = np.random.default_rng([16, seed]).normal(size=(n_x + n_y, columns))
            result = compare_multivariate(points[:n_x], points[n_x:], n_resamples=19, rng=seed)
            found.append(result.divergence)
        level = result.cross_fit.chance
        numbers = level, np.quantile(found, 0.95), np.mean(np.array(found) > level)
        return [f"{n_x} against {n_y}, {columns}-d", *(f"{number:.3f}" for number in numbers)]

    print_table(["Rows", "Stated", "95% quantile", "Share above"], (row(*size) for size in EQUAL))


if __name__ == "__main__":
    studies = {"balance": balance, "chance": chance}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", nargs="?", choices=studies, default="balance")
    parser.add_argument("--repetitions", type=int, default=20)
    options = parser.parse_args()
    studies[options.study](options.repetitions)
