import json

from playwright.sync_api import expect

from benchmarks.browser import settle
from tests.browser.actions import download, upload, verdict
from tests.layouts.reading import clusters, long, matched


def click_cell(page, place):
    """Plotly takes a click only for the point that it shows as hovered."""
    matrix = page.locator(".st-key-chart_matrix")
    cell = matrix.locator(".textpoint").nth(place)
    cell.hover(force=True)
    expect(matrix.locator(".hovertext")).to_contain_text("Adjusted p-value")
    # Another move before the click would clear that point again.
    page.mouse.down()
    page.mouse.up()


def test_a_cell_of_the_matrix_opens_its_pair_and_the_url_keeps_it(page):
    page.goto("/?data=Example&example=Several+groups:+six+fertilisers")
    settle(page, charts=2)
    expect(page.locator(".st-key-chart_matrix")).to_be_in_viewport(ratio=1)
    click_cell(page, 6)
    expect(verdict(page)).to_contain_text("“Compost” and “Nitrate” differ")
    settle(page, charts=5)
    page.reload()
    expect(verdict(page)).to_contain_text("“Compost” and “Nitrate” differ")


def test_a_file_of_groups_leads_to_a_pair_and_back(page, tmp_path):
    long(matched(20, 0, samples=4)).to_csv(tmp_path / "four.csv", index=False)
    page.goto("/?data=Upload")
    upload(page, tmp_path / "four.csv")
    settle(page, charts=2)
    click_cell(page, 4)
    expect(verdict(page)).to_contain_text("“b” and “d”")
    page.get_by_role("button", name="All 4 groups").click()
    expect(verdict(page)).to_contain_text("4 groups")
    settle(page, charts=2)
    assert len(json.loads(download(page, "JSON"))["pairs"]) == 6


def test_an_answer_is_still_there_when_the_file_is_uploaded_again_after_a_reload(page, tmp_path):
    clusters(count=4).to_csv(tmp_path / "tanks.csv", index=False)
    page.goto("/?data=Upload")
    upload(page, tmp_path / "tanks.csv")
    expect(page.get_by_text("One question before the answer")).to_be_visible()
    expect(verdict(page)).to_have_count(0)
    page.get_by_role("button", name="is one subject").click()
    expect(verdict(page)).to_contain_text("clustered in 4 subjects")
    settle(page)
    page.reload()
    upload(page, tmp_path / "tanks.csv")
    expect(verdict(page)).to_contain_text("clustered in 4 subjects")
