"""Measurements for the tests: small simulated ones, and the real ones where they are present."""

from functools import cache

import numpy as np
import pytest

from benchmarks.ims_accuracy import REAL_DATA
from divcore import ims
from divcore.ims.slices import Slice

MCC_FILES = [f"BD18_140828{time}_ims.csv" for time in ("0826", "0834", "0841")]


def real(name):
    if not (REAL_DATA / name).exists():
        pytest.skip("the real IMS measurements are not in ../shared/ims/data")
    return REAL_DATA / name


@cache
def small(misfits=False):
    return ims.simulate(n_spectra=16, n_points=1000, misfits=misfits, rng=3)


@cache
def screened(misfits=False):
    return ims.screen(small(misfits).spectrogram, n_resamples=199, rng=1)


def mixture(*components, floor=0.0):
    """From rows of weight, mean, SD and skewness."""
    return ims.Mixture.from_moments(*np.array(components, dtype=float).T, floor=floor)


def exact(model, x):
    return Slice(x, 1000 * model.density(x))
