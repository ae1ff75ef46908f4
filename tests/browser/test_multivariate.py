import io
import subprocess
import sys

import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import ROOT, settle
from tests.browser.actions import choose, download, go_to, upload, verdict
from tests.tables import saved, survey, survey_file


def open_income(page):
    click_row(page, 0)
    page.get_by_role("button", name="on the Compare page").click()
    expect(page.get_by_text("The tests side by side")).to_be_visible()


def click_row(page, row):
    table = page.get_by_test_id("stDataFrame").last
    table.evaluate("(table) => table.scrollIntoView({block: 'center'})")
    cell = {"x": 40, "y": 50 + 32 * row}
    # The grid takes a click only on a cell that it has already seen the pointer over.
    table.hover(position=cell)
    settle(page)
    table.click(position=cell, delay=80)


def test_from_an_upload_to_weights_and_one_column(page, tmp_path):
    page.goto("/multivariate")
    settle(page, charts=4)
    expect(verdict(page)).to_contain_text("“versicolor” and “virginica” differ")

    page.get_by_test_id("stSidebar").get_by_text("Upload", exact=True).click()
    settle(page)
    upload(page, survey_file(tmp_path))
    choose(page, "Groups", "wave")
    expect(verdict(page)).to_contain_text("2 of 5 columns differ: “income” and “region”")
    expect(page.locator(".st-key-notes")).to_contain_text("IDs or free text: “id”")
    assert len(pd.read_csv(io.BytesIO(download(page, "Importance weights")))) == 160

    page.get_by_text("The same numbers in Python").click()
    code = page.get_by_test_id("stCode").inner_text()
    setup = f"import sys; sys.path.insert(0, {str(ROOT)!r})\n"
    printed = subprocess.check_output(
        [sys.executable, "-X", "utf8", "-c", setup + code], cwd=tmp_path
    )
    expect(verdict(page)).to_contain_text(printed.decode().splitlines()[2])

    click_row(page, 1)
    expect(page.get_by_text("Share of after")).to_be_visible()
    expect(page.get_by_text("Levels of region")).to_be_visible()
    settle(page)
    open_income(page)
    expect(page.locator(".st-key-chart_density")).to_contain_text("income")

    go_to(page, "Multivariate")
    expect(verdict(page)).to_contain_text("2 of 5 columns differ")

    settle(page, charts=4)
    open_income(page)
    settle(page)
    page.go_back()
    expect(verdict(page)).to_contain_text("2 of 5 columns differ")

    (tmp_path / "one.csv").write_text("u,v\n1.5,2\n4,3.5\n2,7\n")
    upload(page, tmp_path / "one.csv")
    expect(page.get_by_test_id("stAlert")).to_contain_text("upload the other sample")


def test_the_keyboard_or_a_heading_does_not_leave_the_page(page):
    page.goto("/multivariate")
    settle(page, charts=4)
    table = page.get_by_test_id("stDataFrame").last
    table.scroll_into_view_if_needed()
    table.locator("canvas").first.focus()
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("button", name="on the Compare page")).to_be_visible()
    table.click(position={"x": 40, "y": 16}, delay=80)
    settle(page)
    assert "/multivariate" in page.url
    expect(page.get_by_text("Balance before and after weighting")).to_be_visible()


def test_a_repeating_id_is_asked_about_and_the_answer_follows_a_column(page, tmp_path):
    x = survey(0, 30).assign(patient=range(30), visit="first")
    both = pd.concat([x, x.assign(income=1.02 * x["income"], visit="second")])
    page.goto("/multivariate")
    settle(page, charts=4)
    page.get_by_test_id("stSidebar").get_by_text("Upload", exact=True).click()
    settle(page)
    upload(page, saved(both, tmp_path / "visits.csv"))
    choose(page, "Groups", "visit")
    expect(page.get_by_test_id("stAlert")).to_contain_text("Values of “patient” recur")
    choose(page, "Subjects", "None: the rows are independent")
    expect(verdict(page)).to_contain_text("No significant difference")
    choose(page, "Subjects", "patient")
    expect(verdict(page)).to_contain_text("differ (p = 0.001, the resolution limit; 30 pairs)")

    page.get_by_role("spinbutton", name="Margin").fill("0.2")
    page.keyboard.press("Enter")
    expect(verdict(page)).to_contain_text("is shown to exceed the margin of 0.2")
    settle(page, charts=4)
    open_income(page)
    expect(verdict(page)).to_contain_text("30 pairs")
