"""One thread for BLAS, while divcore does its own work in parallel."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import OpenBLASController, ThreadpoolController

_libraries = cache(ThreadpoolController)
_lock = threading.Lock()
_limits: list[Any] = []


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS's own threads from fighting the batches for cores.

    They gain little on matrices this small, and spin for a while after each product, so the
    limit is best set for a whole comparison.

    OpenBLAS on pthreads, as in NumPy's wheels, has one limit for the whole process. Callers undo
    the latest limit, not their own, so the last to leave restores the original. threadpoolctl
    obeys only the thread that last set it, so each gives up that control at once. MKL, and BLAS
    on OpenMP, have a limit for each thread.
    """
    with _lock:
        _limits.append(_libraries().select(threading_layer="pthreads").limit(limits=1))
        OpenBLASController.clear_controlling_thread()
    try:
        with _libraries().select(internal_api="mkl", threading_layer="openmp").limit(limits=1):
            yield
    finally:
        with _lock:
            _limits.pop().restore_original_limits()
            OpenBLASController.clear_controlling_thread()
