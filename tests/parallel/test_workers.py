import os
import subprocess
import sys
import time
from concurrent.futures import BrokenExecutor
from pathlib import Path

import pytest

import divcore
from divcore import InputError
from divcore.parallel.workers import run_tasks


def in_process(task):
    time.sleep(0.01)
    return task, os.getpid()


def fails_at_three(task):
    if task == 3:
        raise InputError("three")
    return task


def test_results_come_in_order_from_other_processes():
    tasks, processes = zip(*run_tasks(in_process, range(20), workers=2), strict=True)
    assert tasks == tuple(range(20))
    assert os.getpid() not in processes


def test_stopping_or_failing_leaves_another_callers_work_alone():
    other = run_tasks(in_process, range(60), workers=2)
    results = [next(other)]
    stopped = run_tasks(in_process, range(10**6), workers=2)
    next(stopped)
    stopped.close()
    with pytest.raises(InputError, match="three"):
        list(run_tasks(fails_at_three, range(10), workers=2))
    results += other
    assert [task for task, _ in results] == list(range(60))
    assert len({process for _, process in results}) <= 2


def test_a_closed_iterator_starts_no_more_tasks():
    tasks = iter(range(200))
    results = run_tasks(in_process, tasks, workers=2)
    next(results)
    results.close()
    assert next(tasks) < 10


def test_a_dead_worker_spoils_only_its_own_run():
    with pytest.raises(BrokenExecutor):
        list(run_tasks(os._exit, [1], workers=2))
    assert list(run_tasks(abs, [-1, -2], workers=2)) == [1, 2]


@pytest.mark.parametrize("workers", [0, -1, 1.5])
def test_bad_workers(workers):
    with pytest.raises(InputError, match="workers"):
        list(run_tasks(abs, [1], workers=workers))


def test_an_address_that_is_none():
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        list(run_tasks(abs, [1], scheduler="nonsense://"))


PARENT = """
import os, time
from divcore.parallel.workers import run_tasks
list(run_tasks(abs, range(8), workers=2))
print("ready", flush=True)
time.sleep(300)
"""


def test_workers_end_with_a_parent_that_is_killed():
    """They hold its output open, so that ends only once all of them have."""
    root = Path(divcore.__file__).parents[1]
    with subprocess.Popen(
        [sys.executable, "-c", PARENT], stdout=subprocess.PIPE, cwd=root
    ) as parent:
        assert parent.stdout.readline().strip() == b"ready"
        parent.kill()
        assert parent.communicate(timeout=60)[0] == b""
