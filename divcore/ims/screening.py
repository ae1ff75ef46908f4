"""Fit and test every slice of a measurement."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import groupby
from numbers import Integral
from operator import call

import numpy as np

from divcore.arrays import Bools
from divcore.errors import InputError
from divcore.ims.checking import NO_MODEL, Check, Model, check, shuffle_more, unchecked
from divcore.ims.neighbours import block_size, fit_block, needed
from divcore.ims.preprocessing import prepare
from divcore.ims.result import Screening
from divcore.ims.sequential import undecided
from divcore.ims.settings import Range, Settings
from divcore.ims.slices import Slice
from divcore.ims.spectrogram import Spectrogram, check_measurement
from divcore.ims.supplied import Fit, supplied_models
from divcore.io.sources import Source
from divcore.options import Progress, Seed, generator
from divcore.parallel.workers import run_tasks

_LEAST_IN_A_TASK = 4
# Below this, starting the workers takes longer than the work.
_LEAST_FOR_WORKERS = 80


def screen(
    spectrogram: Spectrogram,
    *,
    n_components: int | None = None,
    model: Fit | Source | None = None,
    along: str = "drift",
    drift: Range | None = None,
    retention: Range | None = None,
    every: int = 1,
    compensate_rip: bool = False,
    n: int = 500,
    n_resamples: int = 999,
    alpha: float = 0.05,
    rng: Seed = None,
    progress: Progress | None = None,
    workers: int | None = None,
) -> Screening:
    """Fit each spectrum with an inverse Gaussian mixture, and test the fit.

    As in Wornowizki and Fried (2014), section 3.3, n values are drawn from the spectrum and n
    from its model, and compared by the numerical Hellinger test and by Anderson-Darling. The
    Hellinger distance sqrt(1 - sum(sqrt(p q))) compares the two directly, without any drawing.
    A fit is a misfit if its residual, smoothed over half a peak's width, is beyond the noise.

    Parameters
    ----------
    n_components
        The number of components in each fit. By default, as many as pay.
    model
        A fit made elsewhere, to be tested instead: a table of parameters, a matrix, a file, or
        the result of ``find_peaks``. A table that divcore wrote brings its own crop.
    along
        "drift" screens spectra; "retention" screens the chromatogram at each drift point.
    drift, retention
        (low, high) in ms and in s. By default, the drift times that hold ions, and the whole run.
    every
        Screen only every so many slices.
    compensate_rip
        First subtract the lower quartile over the run at each drift point.
    n_resamples
        Shuffles for each test. One that can no longer reject stops early, and the smallest p-values
        get more if the adjustment needs them.
    alpha
        The level of each test, the false discovery rate of their adjusted p-values, and the
        chance at most that noise alone gives the measurement any misfit.
    rng, progress, workers
        The seed, a function called with (done, total), and the number of processes.

    Examples
    --------
    >>> from divcore.ims import simulate
    >>> result = screen(simulate(rng=1).spectrogram, retention=(20, 21), n_components=1, rng=1)
    >>> result.table["pvalue_divergence"].tolist()
    [0.001, 0.001, 0.001]
    """
    source = generator(rng)
    seed = int(rng) if isinstance(rng, Integral) else int(source.integers(2**32))
    settings = Settings(
        n_components, along, drift, retention, every, compensate_rip, n, n_resamples, alpha, seed
    )
    with closing(screen_in_steps(begin(spectrogram, settings, model), workers)) as steps:
        for result in steps:
            if progress:
                progress(len(result.checks), result.total)
    return result


def begin(
    spectrogram: Spectrogram, settings: Settings, model: Fit | Source | None = None
) -> Screening:
    """A screening whose input is checked, and that has no fit yet."""
    check_measurement(spectrogram)
    if model is not None and settings.n_components is not None:
        raise InputError("A fit made elsewhere has its own components. Leave their number open.")
    if model is None:
        return Screening(prepare(spectrogram, settings), settings, None)
    return Screening(*supplied_models(model, spectrogram, settings))


def screen_in_steps(
    result: Screening, workers: int | None = None
) -> Generator[Screening, None, None]:
    """The steps from any unfinished screening to the end. Closing this stops the work."""
    if workers is None and result.total < _LEAST_FOR_WORKERS:
        workers = 1
    with closing(run_tasks(call, _tasks(result), workers=workers)) as outcomes:
        for checks in outcomes:
            result = replace(result, checks=result.checks + checks)
            yield result
    while (wanted := _undecided(result)).any():
        result = _refined(result, wanted, workers)
        yield result
    yield replace(result, finished=True)


def _tasks(result: Screening) -> Iterator[Callable[[], tuple[Check, ...]]]:
    signal, settings, models = result.signal, result.settings, result.models
    indices = signal.indices[:: settings.every][len(result.checks) :].tolist()
    count = len(signal.positions)
    size = max(block_size(count), _LEAST_IN_A_TASK)
    for _, block in groupby(indices, lambda index: index // size):
        some = list(block)
        if models is None and settings.n_components is None:
            slices = {index: signal.cut(index) for index in needed(some, count)}
            yield partial(_fit_and_check, some, slices, count, settings)
        else:
            own = None if models is None else {i: models[i] for i in some if i in models}
            yield partial(_check_all, {index: signal.cut(index) for index in some}, settings, own)


def _fit_and_check(
    indices: list[int], slices: dict[int, Slice], count: int, settings: Settings
) -> tuple[Check, ...]:
    fits = fit_block(slices, count)
    return tuple(check(slices[index], index, settings, fits.get(index)) for index in indices)


def _check_all(
    slices: dict[int, Slice], settings: Settings, models: Mapping[int, Model] | None
) -> tuple[Check, ...]:
    return tuple(
        check(signal, index, settings, models[index] if models else None)
        if models is None or index in models
        else unchecked(signal, index, NO_MODEL)
        for index, signal in slices.items()
    )


def _undecided(result: Screening) -> Bools:
    """Where a test of a slice needs more shuffles: shape (slices, 2)."""
    by_test = np.array([(c.pvalues, c.reached, c.shuffles) for c in result.checks]).T
    wanted = [undecided(p, reached, count, result.settings.alpha) for p, reached, count in by_test]
    return np.column_stack(wanted)


def _refined(result: Screening, wanted: Bools, workers: int | None) -> Screening:
    """The screening with four times the shuffles where they are wanted."""
    rows, checks, cut = np.flatnonzero(wanted.any(axis=1)), list(result.checks), result.signal.cut
    tasks = (
        partial(shuffle_more, cut(checks[i].index), checks[i], result.settings, wanted[i])
        for i in rows
    )
    for row, refined in zip(rows, run_tasks(call, tasks, workers=workers), strict=True):
        checks[row] = refined
    return replace(result, checks=tuple(checks))
