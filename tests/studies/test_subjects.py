import numpy as np
import pytest
from scipy import stats

from divcore import InputError, compare
from divcore.data.roles import with_roles
from divcore.studies.distributions import Distribution
from divcore.studies.measures import DesignIgnored, PValues
from divcore.studies.pilot import model_pilot
from divcore.studies.power import plan_power, power_study
from divcore.studies.procedures import PROCEDURES, procedures_for
from divcore.studies.sample_size import sample_size
from divcore.studies.scenarios import SCENARIOS
from divcore.studies.settings import Setting
from divcore.studies.subjects import Subjects

PAIRS, CLUSTERS = SCENARIOS["paired_location"], SCENARIOS["clustered_location"]


def test_pairs_have_their_correlation_and_their_distributions():
    x, y = SCENARIOS["paired_scale"].setting(2, 50_000).draw(np.random.default_rng(0))
    assert (x.std(), y.std(), np.corrcoef(x, y)[0, 1]) == pytest.approx((1, 2, 0.8), rel=0.015)


def test_clusters_have_their_correlation_and_share_nothing():
    x, y = (v.reshape(-1, 20) for v in CLUSTERS.setting(1, 20_000).draw(np.random.default_rng(0)))
    assert (y.mean(), y.std()) == pytest.approx((1, 1), abs=0.015)
    assert np.corrcoef([x[:, 0], x[:, -1], y[:, 0]])[0, 1:] == pytest.approx([0.2, 0], abs=0.025)


@pytest.mark.parametrize("scenario", [PAIRS, CLUSTERS], ids=["pairs", "clusters"])
def test_a_study_offers_and_runs_the_tests_of_compare(scenario):
    setting = scenario.setting()
    x, y = setting.draw(np.random.default_rng(0))
    labels = setting.subjects.labels(setting.n_x, setting.n_y)
    expected = compare(x, y, subjects=labels, n_resamples=199, rng=7)
    assert setting.design == expected.design
    pvalues = expected.tests["pvalue"].rename({"divergence": "adaptive_hellinger"})
    classical = [
        name for name in procedures_for(setting.design) if "(" not in PROCEDURES[name].label
    ]
    assert {*classical, "adaptive_hellinger"} == set(pvalues.index)
    samples = setting.samples(np.random.default_rng(0))
    assert PValues(tuple(pvalues.index), 199)(*samples, 7) == pvalues.tolist()
    blind = compare(x, y, n_resamples=199, rng=7).tests["pvalue"]["t"]
    assert DesignIgnored(("t",), 199)(*samples, 7) == [blind]


@pytest.mark.parametrize(
    ("scenario", "test"),
    [
        (PAIRS, "t"),
        (CLUSTERS, "wilcoxon"),
        (CLUSTERS, "paired_t"),
        (SCENARIOS["tails"], "subject_t"),
    ],
)
def test_a_test_that_does_not_suit_the_design_is_refused(scenario, test):
    with pytest.raises(InputError, match=f"'{test}' cannot be used on"):
        plan_power([scenario.setting()], tests=["combined", test])


@pytest.mark.parametrize(
    ("scenario", "test", "variance", "samples", "units"),
    [
        (PAIRS.with_subjects(0.5, None), "paired_t", 2 * (1 - 0.5), 1, "pairs"),
        (CLUSTERS.with_subjects(0.3, 10), "subject_t", 2 * (0.3 + 0.7 / 10), 2, "clusters in each"),
    ],
)
def test_the_sizes_are_those_of_the_noncentral_t(scenario, test, variance, samples, units):
    n = np.arange(3, 200)
    freedom, centre = samples * (n - 1), 0.5 * np.sqrt(n / variance)
    theory = n[stats.nct.sf(stats.t.isf(0.025, freedom), freedom, centre) >= 0.8][0]
    result = sample_size(scenario.setting(0.5), test=test, workers=1)
    assert result.needed[0] == pytest.approx(theory, rel=0.15)
    assert result.sentences()[0].startswith(f"You need about {result.needed[0]} {units}")
    assert "correlation of" in result.notes[0]


def test_a_file_of_pairs_does_not_resume_with_another_correlation(tmp_path):
    options = {"tests": "paired_t", "repetitions": 3, "output": tmp_path / "study.jsonl"}
    first = power_study([PAIRS.setting()], **options).outcomes.values[0]
    assert (power_study([PAIRS.setting()], **options).outcomes.values[0] == first).all()
    with pytest.raises(InputError, match="other options"):
        power_study([PAIRS.with_subjects(0.5, None).setting()], **options)


def test_a_paired_pilot_is_not_taken_for_independent():
    with pytest.raises(InputError, match="these are paired"):
        model_pilot(*with_roles(np.arange(30.0), np.arange(20.0, 50), paired=True))


@pytest.mark.parametrize(
    "make",
    [
        lambda: Subjects(1),
        lambda: Subjects(np.nan),
        lambda: Subjects(0.5, cluster_size=1),
        lambda: PAIRS.with_subjects(None, 5),
        lambda: SCENARIOS["tails"].with_subjects(0.5, None),
        lambda: CLUSTERS.setting(n=60_000),
        lambda: Setting(Distribution(), Distribution(), 5, 6, subjects=Subjects(0.5)),
        lambda: Setting(Distribution(), Distribution("t"), 5, 5, subjects=Subjects(0.5)),
    ],
)
def test_impossible_subjects_are_refused(make):
    with pytest.raises(InputError):
        make()
