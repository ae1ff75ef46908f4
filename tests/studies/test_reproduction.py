import numpy as np
import pytest

from divcore.studies.engine import Outcomes
from divcore.studies.printed import printed_errors, printed_for, printed_rates
from divcore.studies.reproduction import Reproduction, plan_paper
from divcore.studies.scenarios import SCENARIOS


def test_every_printed_cell_is_planned():
    cases = plan_paper().cases
    planned = {(case.setting.key, name) for case in cases for name in case.measure.names}
    rates, errors = printed_rates(), printed_errors()
    assert (len(rates), len(errors)) == (614, 56)
    for cells, method in ((rates, "test"), (errors, "estimator")):
        assert {(s.key, name) for s, name in cells[["setting", method]].to_numpy()} <= planned
    assert sum(case.repetitions == 1500 for case in cases) == 3


def test_printed_points_are_found_by_what_is_drawn():
    settings = [SCENARIOS["gaussian_scale"].setting(sd, 300) for sd in (1, 1.2, 1.3)]
    found = printed_for(printed_rates(), settings).query("test == 'ad'")
    assert found[["parameter", "printed"]].to_numpy().tolist() == [[1, 0.056], [1.2, 0.37]]


@pytest.mark.parametrize(
    ("power", "size", "verdict"),
    [
        (0.44, 0.05, "matched"),
        (0.46, 0.05, "bettered"),
        (0.46, 0.1, "missed"),
        (0.26, 0.05, "missed"),
    ],
)
def test_verdicts_on_a_printed_rate_of_36_percent(power, size, verdict):
    study = plan_paper([8])
    shares = [size if case.setting.p == case.setting.q else power for case in study.cases]
    values = tuple(np.tile(np.arange(500)[:, None] >= 500 * share, 7) * 1.0 for share in shares)
    table = Reproduction(Outcomes(study, values), [8]).table
    assert table.query("method == 'ad' and parameter == 4")["verdict"].item() == verdict


def test_a_short_run_of_table_9_agrees_with_the_report():
    result = Reproduction(plan_paper([9], repetitions=12).run(workers=1), [9])
    table = result.table
    assert len(table) == 70
    assert np.corrcoef(table["ours"], table["printed"])[0, 1] > 0.8
    (shown,) = result.tables().values()
    assert shown["exponential"][0].endswith("(98.8)")
