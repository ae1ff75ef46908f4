"""Samples simulated from known distributions, and a simulated study of each design."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from divcore import io
from divcore.data.samples import MAX_VALUES, Pair, finite_sample
from divcore.layouts.several import SampleSet, all_groups
from divcore.layouts.tables import with_design
from divcore.options import check_count, choose, generator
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


@dataclass(frozen=True)
class DesignExample:
    """A simulated table: the values, the groups, and a column named for each role that it has."""

    label: str
    draw: Callable[[np.random.Generator], pd.DataFrame]
    credit: str


def _cells(rng: np.random.Generator) -> pd.DataFrame:
    mouse = np.repeat(np.arange(16), rng.integers(20, 81, 16))
    diameter = 12 + rng.normal(0, 1, 16)[mouse] + rng.normal(0, 1.2, len(mouse))
    diet = np.where(mouse < 8, "Control", "Treated")
    return pd.DataFrame({"Simulated cell diameter (µm)": diameter, "group": diet, "subject": mouse})


def _stays(rng: np.random.Generator) -> pd.DataFrame:
    site = np.repeat(np.arange(3), 120)
    new = rng.random(len(site)) < np.array([0.15, 0.5, 0.85])[site]
    days = (np.array([5, 8, 12])[site] - 1.2 * new) * rng.gamma(25, 1 / 25, len(site))
    care = np.where(new, "New care", "Usual care")
    return pd.DataFrame({"Simulated stay (days)": days, "group": care, "strata": site})


def _ratings(rng: np.random.Generator) -> pd.DataFrame:
    shares = [0.05, 0.08, 0.17, 0.35, 0.35], [0.09, 0.07, 0.12, 0.30, 0.42]
    counts = np.concatenate([rng.multinomial(20_000, own) for own in shares])
    stars, version = np.tile(np.arange(1, 6), 2), np.repeat(["Old app", "New app"], 5)
    return pd.DataFrame({"Simulated rating (stars)": stars, "group": version, "count": counts})


def _yields(rng: np.random.Generator) -> pd.DataFrame:
    centres = {"Water": 20, "Compost": 20, "Lime": 23, "Nitrate": 26, "Manure": 23, "Mixed": 23}
    noise = rng.normal(0, 2.5, (len(centres), 40))
    noise[4] *= 2
    noise[5] = noise[5] / 2 + rng.choice([-4, 4], 40)
    values = np.array([*centres.values()])[:, None] + noise
    return pd.DataFrame(
        {"Simulated yield (kg)": values.ravel(), "group": np.repeat([*centres], 40)}
    )


DESIGN_EXAMPLES = {
    "clusters": DesignExample(
        "Clusters: cells of 16 mice",
        _cells,
        "Simulated: 20 to 80 cells from each of 16 mice. The mice differ from each other, and the "
        "treatment does nothing.",
    ),
    "strata": DesignExample(
        "Strata: stays in three hospitals",
        _stays,
        "Simulated: the new care shortens a stay by 1.2 days, but is mostly used in the hospital "
        "with the longest stays.",
    ),
    "counts": DesignExample(
        "Counts: 40,000 ratings",
        _ratings,
        "Simulated: a table of ten counts. The new app gets more ratings at both ends.",
    ),
    "groups": DesignExample(
        "Several groups: six fertilisers",
        _yields,
        "Simulated: “Water” and “Compost” are equal, and “Nitrate” is highest. The other three "
        "share a mean, but “Manure” is wider and “Mixed” has two peaks.",
    ),
}


def design_example(name: str, seed: int = 1) -> Pair | SampleSet:
    """Simulated samples from ``DESIGN_EXAMPLES``, which carry their design.

    The default seed shows what most seeds show, which a test checks.

    Examples
    --------
    >>> len(design_example("groups").samples)
    6
    """
    frame = choose(DESIGN_EXAMPLES, name, "example").draw(generator(seed))
    column, group, *roles = map(str, frame.columns)
    subject, strata, count = (r if r in roles else None for r in ("subject", "strata", "count"))
    table = io.table_from_frame(frame, name)
    table = with_design(table, subject=subject, strata=strata, count=count)
    return (io.from_groups if frame[group].nunique() == 2 else all_groups)(table, column, group)
