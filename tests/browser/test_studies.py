import io

import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import settle
from divcore.studies.power import DEFAULT_TESTS, power_study
from divcore.studies.scenarios import SCENARIOS
from tests.browser.actions import chart_data, download, go_to, upload, verdict

PLANNING = "question=How+many+observations+do+I+need%3F&test=Welch%27s+t&plan_repetitions=20"


def finished(page, charts):
    expect(page.get_by_text("Finished:")).to_be_visible()
    settle(page, charts)


def saved(page):
    return pd.read_csv(io.BytesIO(download(page, "CSV")))


def test_power_curves_are_the_librarys(page):
    page.goto("/power?power_repetitions=10")
    finished(page, 2)
    expect(verdict(page)).to_contain_text("Mean power")
    assert "Printed in the paper" in chart_data(page, "power")
    scenario = SCENARIOS["gaussian_scale"]
    settings, tests = map(scenario.setting, scenario.values), (*DEFAULT_TESTS, "adaptive_hellinger")
    expected = power_study(settings, tests=tests, repetitions=10, workers=1)
    assert saved(page)["power"].tolist() == expected.table["power"].tolist()


def test_stopping_a_study_leaves_another_sessions_running(page):
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto("/power?power_repetitions=10000")
        expect(tab.get_by_text("Pairs of samples:")).to_be_visible()
    page.locator(".st-key-stop button").click()
    expect(page.get_by_text("Stopped after")).to_be_visible()
    progress = other.get_by_text("Pairs of samples:")
    for _ in range(2):
        expect(progress).not_to_have_text(progress.inner_text())
    other.close()
    assert 0 < saved(page)["repetitions"].max() < 10000
    page.get_by_role("button", name="Go on").click()
    expect(page.get_by_text("Pairs of samples:")).to_be_visible()
    page.locator(".st-key-stop button").click()
    expect(page.get_by_text("Stopped after")).to_be_visible()


def test_planning_from_an_upload_and_from_the_compare_page(page, tmp_path):
    pilot = tmp_path / "pilot.csv"
    pd.DataFrame({"before": range(40), "after": range(12, 52)}).to_csv(pilot, index=False)
    page.goto(f"/power?{PLANNING}&plan=Upload")
    expect(page.get_by_text("Upload the pilot")).to_be_visible()
    upload(page, pilot)
    finished(page, 2)
    expect(verdict(page)).to_contain_text("You need about")
    assert "before" in chart_data(page, "simulated")

    go_to(page, "Compare")
    settle(page, 4)
    go_to(page, "Power")
    page.get_by_role("radio", name="Compare page").click()
    expect(page.get_by_text("Modelled on your 40 and 40")).to_have_count(0)
    expect(page.get_by_text("Modelled on your")).to_be_visible()


def test_estimators_against_the_truth(page):
    page.goto("/estimators?estimators_repetitions=10")
    finished(page, 4)
    expect(verdict(page)).to_contain_text("The true squared Hellinger distance is 0.106.")
    assert "Truth" in chart_data(page, "typical")
    assert {"numerical_hellinger", "natural_hellinger_ulsif"} < set(saved(page)["estimator"])
