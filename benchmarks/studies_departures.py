"""Why some of the paper's cells differ from ours: its estimators with other tails."""

from collections.abc import Iterator

import numpy as np
from scipy.special import logsumexp

from benchmarks.timing import print_table
from divcore import sheather_jones
from divcore.arrays import Floats
from divcore.density.kde import Kde
from divcore.density.pooled import pool
from divcore.resampling.splits import Splits
from divcore.studies.distributions import Distribution
from divcore.studies.scenarios import SCENARIOS
from divcore.studies.settings import Setting

_REPETITIONS, _ROOT_TWO_PI = 500, np.sqrt(2 * np.pi)


def plain_kl(x: Floats, y: Floats, shuffles: int, rng: np.random.Generator) -> Floats:
    """Natural and decomposed KL with no floor, for equal sizes: shape (2, 1 + shuffles)."""
    pooled = pool(x, y)
    observed, values = pooled.observed.labels, pooled.values
    in_x = np.vstack([observed, rng.permuted(np.repeat(observed, shuffles, 0), axis=1)])
    fit = Kde(pooled, precise=True).fit(Splits.from_labels(in_x))
    densities = fit.density(values)
    logs = np.log(np.maximum(densities, 1e-300))
    for side, members in enumerate((in_x, ~in_x)):
        # The FFT cannot resolve the far tails, so they are summed directly.
        point, split = np.nonzero(densities[side] < 1e-4)
        widths = fit.widths[side, split] * pooled.scale
        exponents = -0.5 * ((values[point, None] - values) / widths[:, None]) ** 2
        sums = logsumexp(np.where(members[split], exponents, -np.inf), axis=1)
        logs[side, point, split] = sums - np.log(len(x) * widths * _ROOT_TWO_PI)
    log_ratio = logs[0] - logs[1]
    weights = np.array([np.expm1(np.minimum(log_ratio, 50)) * ~in_x.T, np.tanh(log_ratio / 2)])
    return np.asarray((weights * log_ratio).sum(axis=1) / len(y))


def plain_rows() -> Iterator[list[str]]:
    rng = np.random.default_rng(0)
    for mean, sd, truth in ((3, 1, 9), (0, 2, 1.125), (3, 2, 6.75)):
        setting = Setting(Distribution(), Distribution(location=mean, scale=sd), 300, 300)
        estimates = [plain_kl(*setting.draw(rng), 0, rng)[:, 0] for _ in range(_REPETITIONS)]
        errors = np.mean((np.array(estimates) - truth) ** 2, axis=0)
        yield [f"MSE, mean {mean}, SD {sd}", *(f"{error:.3g}" for error in errors)]
    for name, value in (("exponential", 0.7), ("exponential", 0.8), ("tails", 4), ("tails", 5)):
        setting = SCENARIOS[name].setting(value)
        runs = np.array([plain_kl(*setting.draw(rng), 199, rng) for _ in range(_REPETITIONS)])
        powers = ((runs >= runs[:, :, :1]).mean(axis=2) <= 0.05).mean(axis=0)
        yield [f"Power, {name} {value}", *(f"{100 * power:.1f}" for power in powers)]


def null_hellinger() -> list[str]:
    """The MSE between two Gaussian samples of 300, over the line and over the data's range."""
    rng, integrals = np.random.default_rng(0), []
    grid, step = np.linspace(-6, 6, 400, retstep=True)

    def root_density(values: Floats) -> Floats:
        width = sheather_jones(values)
        kernels = np.exp(-0.5 * ((grid[:, None] - values) / width) ** 2)
        return np.asarray(np.sqrt(kernels.mean(axis=1) / width / _ROOT_TWO_PI))

    for samples in rng.normal(size=(_REPETITIONS, 2, 300)):
        terms = (root_density(samples[0]) - root_density(samples[1])) ** 2 * step / 2
        integrals.append(
            [terms.sum(), terms[(grid > samples.min()) & (grid < samples.max())].sum()]
        )
    return [f"{1e4 * error:.2f}" for error in np.mean(np.square(integrals), axis=0)]


if __name__ == "__main__":
    print_table(["Null Hellinger MSE times 10,000, whole line", "Data's range"], [null_hellinger()])
    print_table(["KL without a floor", "Natural", "Decomposed"], plain_rows())
