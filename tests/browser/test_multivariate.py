import io
import subprocess
import sys

import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import ROOT, settle
from tests.browser.actions import choose, download, go_to, upload, verdict
from tests.tables import survey_file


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
    settle(page, charts=3)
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
    click_row(page, 0)
    expect(page.get_by_text("The tests side by side")).to_be_visible()
    expect(page.locator(".st-key-chart_density")).to_contain_text("income")

    go_to(page, "Multivariate")
    expect(verdict(page)).to_contain_text("2 of 5 columns differ")

    settle(page, charts=3)
    click_row(page, 0)
    expect(page.get_by_text("The tests side by side")).to_be_visible()
    settle(page)
    page.go_back()
    expect(verdict(page)).to_contain_text("2 of 5 columns differ")

    (tmp_path / "one.csv").write_text("u,v\n1.5,2\n4,3.5\n2,7\n")
    upload(page, tmp_path / "one.csv")
    expect(page.get_by_test_id("stAlert")).to_contain_text("upload the other sample")
