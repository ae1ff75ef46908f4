from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from divcore import InputError
from divcore.studies import engine
from divcore.studies.distributions import Distribution
from divcore.studies.engine import Case, Study
from divcore.studies.measures import Estimates, PValues
from divcore.studies.settings import Setting

WIDER = Setting(Distribution(), Distribution(scale=2), 20, 30)
CASES = (
    Case(WIDER, PValues(("combined", "t", "exponential"), 39), 12),
    Case(Setting(Distribution(), Distribution(), 15, 15), Estimates(("numerical_kl",)), 30),
)
STUDY = Study(CASES, seed=3)


@pytest.fixture(scope="module")
def expected():
    return STUDY.run(workers=1)


def assert_same(outcomes, expected):
    assert outcomes.finished
    for ours, theirs in zip(outcomes.values, expected.values, strict=True):
        assert_array_equal(ours, theirs)


def test_any_number_of_workers_gives_the_same_numbers(expected, monkeypatch):
    monkeypatch.setattr(engine, "_HEAD_START_SECONDS", 0)
    assert_same(STUDY.run(workers=2), expected)


def test_a_dask_cluster_gives_the_same_numbers(expected):
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **local) as cluster:
        assert_same(STUDY.run(scheduler=cluster.scheduler_address), expected)
        assert cluster.scheduler.n_tasks >= 4


def test_a_case_does_not_depend_on_its_company_or_labels(expected):
    renamed = Setting(Distribution(), Distribution(scale=2.0), 20, 30, "other", 1.0)
    alone = Study((Case(renamed, CASES[0].measure, 5),), seed=3).run()
    assert_array_equal(alone.values[0], expected.values[0][:5])


def test_seeds_and_repetitions_draw_afresh(expected):
    other = Study(CASES[1:], seed=4).run().values[0]
    assert len(np.unique([other, expected.values[1]])) == 60


def test_all_cases_advance_together():
    counts = [[len(v) for v in outcomes.values] for outcomes in STUDY.stream(workers=1)]
    assert counts[:3] == [[0, 0], [4, 0], [4, 4]]
    assert counts[-1] == [12, 30]


def test_going_on_from_earlier_outcomes(expected):
    *_, partial = islice(STUDY.stream(workers=1), 3)
    assert partial.notes == ("Only 8 of 42 repetitions are done.",)
    assert next(STUDY.stream(start=partial)).done == 8
    assert next(Study(CASES, seed=4).stream(start=partial)).done == 0
    assert_same(STUDY.run(start=partial, workers=1), expected)


def test_resuming_from_a_file_cut_anywhere(expected, tmp_path):
    path = tmp_path / "study.jsonl"
    STUDY.run(output=path, workers=1)
    whole = path.read_bytes()
    ends = [index for index, byte in enumerate(whole) if byte == 10]
    for cut, done in ((ends[0], 0), (ends[1] + 1, 4), (ends[2], 8), (ends[2] + 30, 8)):
        path.write_bytes(whole[:cut])
        assert next(STUDY.stream(output=path)).done == done
        assert_same(STUDY.run(output=path, workers=1), expected)
        assert_same(next(STUDY.stream(output=path)), expected)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Study(()), "1 to 1,000 settings"),
        (lambda: Study(CASES, seed=-1), "seed"),
        (lambda: Case(WIDER, CASES[0].measure, 0), "repetitions"),
        (lambda: Setting(Distribution(), Distribution(), 1, 5), "sample size"),
        (lambda: PValues((), 99), "at least one test"),
        (lambda: PValues(("ad", "ad"), 99), "twice"),
        (lambda: Estimates(("numerical_kl_ulsif",)), "Unknown estimator"),
    ],
)
def test_bad_options(make, message):
    with pytest.raises(InputError, match=message):
        make()
