"""Pairs of samples simulated from known distributions."""

from dataclasses import dataclass

from divcore.data.samples import MAX_VALUES, Pair, finite_sample
from divcore.options import check_count, generator
from divcore.studies.distributions import Distribution

NAMES = ("Simulated A", "Simulated B")


@dataclass(frozen=True)
class Preset:
    """A second distribution to set against the standard Gaussian, with n values from each."""

    label: str
    y: Distribution
    n: int
    seed: int
    description: str


# Each seed gives p-values in the middle of those that its scenario gives; a test checks that.
PRESETS = {
    "two_peaks": Preset(
        "Two peaks, same mean and SD",
        *(Distribution("two_peaks", shape=4.0), 100, 0),
        "The divergence test usually sees this; Anderson-Darling and KS usually miss it.",
    ),
    "spread": Preset(
        "A wider spread",
        *(Distribution(scale=1.3), 150, 36),
        "The divergence test sees a change in spread sooner than Anderson-Darling and KS.",
    ),
    "skew": Preset(
        "Skew, same mean and SD",
        *(Distribution("skew_normal", shape=5.0), 200, 54),
        "Only the shape differs, so the t and F tests have nothing to find.",
    ),
    "shift": Preset(
        "A pure shift",
        *(Distribution(location=0.2), 300, 30),
        "Here the divergence test loses: the classical tests see a small shift sooner.",
    ),
    "nothing": Preset(
        "No difference",
        *(Distribution(), 200, 4),
        "One distribution. The estimate is still above 0, by about what chance gives.",
    ),
}


def simulate(p: Distribution, q: Distribution, n_x: int, n_y: int, seed: int) -> Pair:
    """Samples from p and q. Each has its own stream, so changing one leaves the other as it is.

    Examples
    --------
    >>> simulate(Distribution(), Distribution("laplace"), 30, 50, seed=1).y.name
    'Simulated B'
    """
    streams = generator(seed).spawn(2)
    x, y = (
        finite_sample(source.draw(check_count(n, "n", MAX_VALUES, least=2), stream), name)
        for source, n, stream, name in zip((p, q), (n_x, n_y), streams, NAMES, strict=True)
    )
    return Pair(x, y, "Simulated value")
