import json
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect
from plotly import data

from benchmarks.browser import ROOT, settle
from divcore.ui.navigation import PAGES
from tests.browser.actions import chart_data, choose, download, go_to, upload, verdict

FILES = Path(__file__).parents[1] / "io" / "files"


def open_with(page, path, charts=5):
    page.goto("/?data=Upload")
    upload(page, path)
    settle(page, charts=charts)


def test_it_opens_on_an_answer_that_needs_no_scrolling(page):
    page.goto("/")
    expect(verdict(page)).to_contain_text("“Simulated A” and “Simulated B” differ")
    settle(page, charts=5)
    for key in ("density", "ratio"):
        expect(page.locator(f".st-key-chart_{key}")).to_be_in_viewport(ratio=1)


def test_an_uploaded_csv_answers_to_the_divergence_and_survives_a_page_switch(page, tmp_path):
    data.tips()[["total_bill", "time"]].to_csv(tmp_path / "bills.csv", index=False)
    open_with(page, tmp_path / "bills.csv")
    expect(verdict(page)).to_contain_text("“Dinner” and “Lunch” differ")
    expect(verdict(page)).to_contain_text("squared Hellinger distance")
    before = chart_data(page, "chart_null")

    choose(page, "Divergence", "Total variation distance")
    expect(verdict(page)).to_contain_text("total variation distance")
    expect(page.locator(".st-key-chart_null")).to_contain_text("Total variation distance")
    assert chart_data(page, "chart_null") != before

    answer = verdict(page).inner_text()
    go_to(page, "Learn")
    go_to(page, "Compare")
    expect(verdict(page)).to_have_text(answer, use_inner_text=True)
    page.get_by_role("button", name="Clear", exact=True).click()
    expect(page.get_by_text("Upload a file in the sidebar")).to_be_visible()


def test_the_menus_and_the_verdict_agree_after_a_file_is_replaced(page, tmp_path):
    for name in "abcd":
        data.iris()[["species", "sepal_length", "petal_width"]].to_csv(tmp_path / f"{name}.csv")
    open_with(page, tmp_path / "a.csv", charts=2)
    choose(page, "Values", "petal_width")
    choose(page, "First group", "setosa")
    choose(page, "Second group", "virginica")
    for name in "bcd":
        upload(page, tmp_path / f"{name}.csv")
        expect(page.get_by_text(f"“petal_width” by “species” from {name}.csv")).to_be_visible()
        expect(verdict(page)).to_contain_text("“setosa” and “virginica”")
        expect(page.get_by_role("combobox", name="Values")).to_have_value("petal_width")


def test_a_simulations_url_reproduces_it_even_after_another_source(page):
    page.goto("/")
    choose(page, "Scenario", "Skew, same mean and SD")
    expect(page.get_by_text("B is Skew normal")).to_be_visible()
    answer = verdict(page).inner_text()
    for source, sign in (("Example", "Lunch"), ("Simulate", "Simulated A")):
        page.get_by_role("radio", name=source).click()
        expect(verdict(page)).to_contain_text(sign)
    settle(page)
    other = page.context.new_page()
    other.goto(page.url)
    expect(verdict(other)).to_have_text(answer, use_inner_text=True)


def test_an_analyst_takes_a_workbook_to_a_figure_a_sentence_and_a_report(page, tmp_path):
    open_with(page, FILES / "workbook.xlsx")
    expect(page.get_by_text("Read from workbook.xlsx, sheet Data")).to_be_visible()
    sentence = verdict(page).locator("h3").inner_text()
    page.get_by_text("Methods and result, in words for a paper").click()
    expect(page.get_by_text("We compared “control” (n = 12) and “treated” (n = 9)")).to_be_visible()

    for kind, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        page.get_by_role("radio", name=f"Charts as {kind}").click()
        settle(page, charts=5)
        page.locator(".st-key-chart_density").hover()
        with page.expect_download() as saved:
            page.locator(".st-key-chart_density [data-title^='Download']").click()
        assert saved.value.path().read_bytes().startswith(start)

    assert json.loads(download(page, "JSON"))["summary"].startswith(sentence)
    script = f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{download(page, 'Python').decode()}"
    printed = subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], cwd=FILES)
    assert " ".join(verdict(page).inner_text().split()) in " ".join(printed.decode().split())

    (tmp_path / "report.html").write_bytes(download(page, "Report"))
    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".verdict")).to_have_text(sentence)
    expect(page.locator(".chart .cartesianlayer")).to_have_count(5)
    expect(page.locator(".chart .scatterlayer path.js-line").first).to_be_visible()


def test_names_stay_text(page, tmp_path):
    names = ["**b** www.a.example :red[c] $d$", "<i>%{y}</i> `e` :material/home:"]
    rows = "".join(f"{names[i % 2]},{i * 7 % 13 + i % 2 * 20}\n" for i in range(40))
    (tmp_path / "_a_[b](c).csv").write_text(f"group,![f](g)\n{rows}")
    open_with(page, tmp_path / "_a_[b](c).csv")
    assert all(name in verdict(page).inner_text().replace("\u2060", "") for name in names)
    assert page.locator(".st-key-chart_density .legendtext").all_text_contents() == names
    expect(page.get_by_text("Read from _a_[b](c).csv")).to_be_visible()
    expect(page.get_by_test_id("stMain").locator("a[href], img")).to_have_count(0)


def test_long_work_shows_progress_and_can_be_stopped(page):
    page.goto("/?a_n=1000000&b_n=1000000&shuffles=100000")
    expect(page.get_by_text("of 100,001")).to_be_visible()
    page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
    expect(page.get_by_role("button", name="Start again")).to_be_visible()


@pytest.mark.parametrize("stem", list(PAGES)[1:])
def test_a_deep_link_works_on_a_fresh_server(page, start_server, stem):
    with start_server() as (address, _):
        page.goto(f"{address}/{stem}")
        expect(page.locator(".plot-container").first).to_be_visible()
        expect(page.get_by_test_id("stTopNavLink").first).to_contain_text("Compare")
        assert page.url.startswith(f"{address}/{stem}")
        page.goto("about:blank")
