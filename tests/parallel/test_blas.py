from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import OpenBLASController

from divcore.parallel import blas


@pytest.mark.parametrize("leaving", [(0, 1), (1, 0)])
def test_overlapping_calls_keep_the_limit_until_the_last_has_left(leaving):
    np.ones((2, 2)) @ np.ones(2)
    shared = blas._libraries().select(threading_layer="pthreads")
    if not shared.lib_controllers:
        pytest.skip("NumPy's BLAS here has no limit for the whole process")

    def threads():
        return {library["num_threads"] for library in shared.info()}

    calls = [blas.single_threaded_blas() for _ in leaving]
    with shared.limit(limits=3), ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        OpenBLASController.clear_controlling_thread()
        callers, seen = (first, second), []
        for caller, call in zip(callers, calls, strict=True):
            caller.submit(call.__enter__).result()
        for index in leaving:
            seen.append(threads())
            callers[index].submit(calls[index].__exit__, None, None, None).result()
        assert [*seen, threads()] == [{1}, {1}, {3}]
