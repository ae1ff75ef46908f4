"""Designs: which splits of the pooled sample are as likely as the observed one if P = Q."""

import itertools
import math
from abc import ABC, abstractmethod

import numpy as np

from divcore.arrays import Words
from divcore.data.study import INDEPENDENT, StudyDesign
from divcore.resampling.splits import ONE, Splits, word_count

_COIN_BITS = 10


class Design(ABC):
    """The splits that a study could as well have given in place of the ``observed`` one."""

    def __init__(self, observed: Splits, study: StudyDesign = INDEPENDENT) -> None:
        self.observed, self.study = observed, study

    @property
    def row_elements(self) -> int:
        """The memory of one split, in floats. Words have few temporaries, and count half."""
        return word_count(self.observed.size) // 2

    @abstractmethod
    def count(self, limit: int) -> int | None:
        """The number of different splits, or None if it is above ``limit``."""

    @abstractmethod
    def draw(self, rows: int, rng: np.random.Generator) -> Splits:
        """So many independent splits, each as likely as any other."""

    @abstractmethod
    def enumerate(self) -> Splits:
        """All splits, once each, with the observed one first."""

    @property
    @abstractmethod
    def mirrored(self) -> bool:
        """Whether swapping x and y in any split gives another split of the design."""

    def smallest_pvalue(self, n_resamples: int) -> float:
        """The least p-value of a statistic that treats x and y alike, and so ties with a mirror."""
        count = self.count(n_resamples + 1)
        if count is None:
            return 1 / (n_resamples + 1)
        return (2 if self.mirrored else 1) / count


class FreeShuffling(Design):
    """Independent values: any of them could be in x, which keeps its size."""

    def count(self, limit: int) -> int | None:
        if self._smaller > limit.bit_length():
            return None
        count = math.comb(self.observed.size, self._smaller)
        return count if count <= limit else None

    def draw(self, rows: int, rng: np.random.Generator) -> Splits:
        """Toss a coin for every value, then mend each row's total.

        Neither step prefers any position, so every set of values is equally likely. The coins
        cost a 64th of a word each, and the mending touches about sqrt(size) values.
        """
        size, smaller = self.observed.size, self._smaller
        inside = np.full(word_count(size), ~np.uint64(0))
        inside[-1] = (ONE << np.uint64(size % 64)) - ONE
        words = _coins(_coin_odds(smaller, size), (rows, len(inside)), rng)
        words[:, -1] &= inside[-1]
        _mend(words, smaller, size, rng)
        if smaller != self.observed.n_x[0]:
            words ^= inside
        return Splits(words, size)

    def enumerate(self) -> Splits:
        observed = self.observed
        chosen = np.array(list(itertools.combinations(range(observed.size), self._smaller)))
        labels = np.zeros((len(chosen), observed.size), dtype=bool)
        np.put_along_axis(labels, chosen, True, axis=1)
        words = Splits.from_labels(labels if self._smaller == observed.n_x[0] else ~labels).words
        others = words[(words != observed.words).any(axis=1)]
        return Splits(np.concatenate([observed.words, others]), observed.size)

    @property
    def mirrored(self) -> bool:
        return 2 * self._smaller == self.observed.size

    @property
    def _smaller(self) -> int:
        return int(min(self.observed.n_x[0], self.observed.n_y[0]))


def _coin_odds(count: int, size: int) -> int:
    """The chance of a set bit, out of 2 ** _COIN_BITS."""
    # A random position seldom hits a rare bit, so rare labels start too few and are added.
    if 4 * count < size:
        return int(max(count - 4 * math.sqrt(count), 0) / size * 2**_COIN_BITS)
    return round((count << _COIN_BITS) / size)


def _coins(odds: int, shape: tuple[int, int], rng: np.random.Generator) -> Words:
    """Biased bits from fair ones: OR for each binary digit 1 of the chance, AND for each 0."""
    if not odds:
        return np.zeros(shape, dtype=np.uint64)
    words = rng.bit_generator.random_raw(shape)
    for digit in range((odds & -odds).bit_length(), _COIN_BITS):
        combine = np.bitwise_or if odds >> digit & 1 else np.bitwise_and
        combine(words, rng.bit_generator.random_raw(shape), out=words)
    return words


def _mend(words: Words, count: int, size: int, rng: np.random.Generator) -> None:
    """Flip random bits, in place, until each row has ``count`` set."""
    flat = words.reshape(-1)
    rows, row_bits = np.arange(len(words)), 64 * words.shape[1]
    surplus = np.bitwise_count(words).sum(axis=1, dtype=np.int32) - count
    wrong, left = surplus > 0, np.abs(surplus)
    while left.any():
        # A row draws no more positions than it still needs, so it never overshoots.
        row = np.repeat(rows, left)
        spot = row * row_bits + rng.integers(size, size=len(row))
        spot.sort()
        word, bit = spot >> 6, ONE << (spot & 63).view(np.uint64)
        flip = (flat[word] & bit).astype(bool) == wrong[row]
        flip[1:] &= spot[1:] != spot[:-1]
        np.bitwise_xor.at(flat, word, bit * flip)
        left -= np.bincount(row[flip], minlength=len(rows))
