"""Simulated studies of each design. All but the labels' effect is the same in both samples."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from divcore.arrays import Floats, Ints

# A study's rows: each one's sample (0 for x), subject, stratum, shared part and own noise's SD.
Rows = tuple[Ints, Ints | None, Ints | None, Floats, float]
Change = Callable[[Floats, np.random.Generator], Floats]


@dataclass(frozen=True)
class Layout:
    """A design of about ``n`` subjects or values a sample, and the classical test that suits it.

    ``effect`` scales every change, so that the tests have middling power.
    """

    rows: Callable[[int, np.random.Generator], Rows]
    n: int
    rival: str
    effect: float = 1.0

    def draw(
        self,
        rng: np.random.Generator,
        change: Change = lambda values, _: values,
        margin: Callable[[Floats], Floats] = lambda values: values,
        n: int | None = None,
    ) -> tuple[Floats, Floats, dict[str, Any]]:
        """x, y and the options of ``compare``. Within a stratum, y is standard normal."""
        sample, subjects, strata, shared, sd = self.rows(n or self.n, rng)
        values, in_x = shared + rng.normal(0, sd, len(sample)), sample == 0
        values[in_x] = change(values[in_x], rng)
        seen = margin(values if strata is None else values + strata % 4)
        roles = {"subjects": subjects, "strata": strata}
        options = {k: (v[in_x], v[~in_x]) for k, v in roles.items() if v is not None}
        return seen[in_x], seen[~in_x], options


def _of_subjects(sample: Ints, subject: Ints, alike: float, rng: np.random.Generator) -> Rows:
    shared = rng.normal(0, np.sqrt(alike), subject.max() + 1)[subject]
    return sample, subject, None, shared, np.sqrt(1 - alike)


def pairs(n: int, rng: np.random.Generator, alike: float = 0.8) -> Rows:
    return _of_subjects(np.repeat([0, 1], n), np.tile(np.arange(n), 2), alike, rng)


def broken_pairs(n: int, rng: np.random.Generator) -> Rows:
    """A fifth of the values are missing."""
    kept = rng.random(2 * n) > 0.2
    return _of_subjects(np.repeat([0, 1], n)[kept], np.tile(np.arange(n), 2)[kept], 0.8, rng)


def repeats(n: int, rng: np.random.Generator) -> Rows:
    """Each subject has 1 to 3 values in x and 2 to 8 in y."""
    sizes = np.append(rng.integers(1, 4, n), rng.integers(2, 9, n))
    sample, subject = np.repeat([0, 1], n), np.tile(np.arange(n), 2)
    return _of_subjects(sample.repeat(sizes), subject.repeat(sizes), 0.6, rng)


def clusters(n: int, rng: np.random.Generator, sizes: tuple[int, int] = (20, 80)) -> Rows:
    subject = np.arange(2 * n).repeat(rng.integers(sizes[0], sizes[1] + 1, 2 * n))
    return _of_subjects((subject >= n).astype(int), subject, 0.2, rng)


def uneven_clusters(n: int, rng: np.random.Generator) -> Rows:
    """Lognormal sizes, from 1 to a few hundred."""
    subject = np.arange(2 * n).repeat(np.ceil(rng.lognormal(2, 1.3, 2 * n)).astype(int))
    return _of_subjects((subject >= n).astype(int), subject, 0.4, rng)


def confounded(n: int, rng: np.random.Generator, count: int = 4) -> Rows:
    """Strata whose means are 0 to 3 SDs apart, with 20% to 80% of their values in x."""
    stratum = np.arange(2 * n) % count
    sample = (rng.random(2 * n) > 0.2 + 0.2 * (stratum % 4)).astype(int)
    return sample, None, stratum, np.zeros(2 * n), 1.0


def clusters_in_strata(n: int, rng: np.random.Generator) -> Rows:
    """A third of one stratum's clusters are in x, and two thirds of the other's."""
    sample, subject, _, shared, sd = clusters(n, rng, (3, 30))
    assert subject is not None
    return sample, subject, 2 * ((subject % 3 == 0) ^ (sample == 0)), shared, sd


LAYOUTS = {
    "Pairs": Layout(pairs, 40, "signed_rank", 0.5),
    "Very alike pairs": Layout(lambda n, rng: pairs(n, rng, 0.999), 20, "signed_rank", 0.05),
    "Pairs with halves missing": Layout(broken_pairs, 40, "signed_rank", 0.6),
    "Repeated values": Layout(repeats, 20, "signed_rank", 0.65),
    "Clusters": Layout(clusters, 10, "subject_t", 1.1),
    "Very uneven clusters": Layout(uneven_clusters, 12, "subject_t", 1.4),
    "Confounded strata": Layout(confounded, 80, "van_elteren", 0.8),
    "Clusters in strata": Layout(clusters_in_strata, 12, "", 1.2),
}
