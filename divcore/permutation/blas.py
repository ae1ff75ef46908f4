"""One thread for BLAS, while divcore does its own work in parallel."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_blas = cache(ThreadpoolController)
_blas_lock = threading.Lock()
_blas_restorers: list[Callable[[], None]] = []


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS's own threads from fighting the batches for cores.

    They gain little on matrices this small, and spin for a while after each product, so the
    limit is best set for a whole comparison.

    The limit is process-wide. Callers undo the latest limit, not their own, so the last one to
    leave restores the original whatever order they finish in.
    """
    with _blas_lock:
        _blas_restorers.append(_blas().limit(limits=1, user_api="blas").restore_original_limits)
    try:
        yield
    finally:
        with _blas_lock:
            _blas_restorers.pop()()
