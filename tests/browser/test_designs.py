import json

from playwright.sync_api import expect

from benchmarks.browser import settle
from tests.browser.actions import download, upload, verdict
from tests.layouts.reading import clusters


def test_a_cell_of_the_matrix_opens_its_pair_and_a_button_leads_back(page):
    page.goto("/?data=Example&example=Several+groups:+six+fertilisers")
    settle(page, charts=2)
    expect(page.locator(".st-key-chart_matrix")).to_be_in_viewport(ratio=1)
    assert len(json.loads(download(page, "JSON"))["pairs"]) == 15
    for _ in range(2):
        page.locator(".st-key-chart_matrix").scroll_into_view_if_needed()
        cell = page.locator(".st-key-chart_matrix .textpoint").nth(6).bounding_box()
        page.mouse.move(cell["x"], cell["y"], steps=3)
        page.mouse.click(cell["x"] + 5, cell["y"] + 5, delay=50)
        expect(verdict(page)).to_contain_text("“Compost” and “Nitrate” differ")
        settle(page, charts=5)
        other = page.context.new_page()
        other.goto(page.url)
        expect(verdict(other)).to_contain_text("“Compost” and “Nitrate” differ")
        other.close()
        page.get_by_role("button", name="All 6 groups").click()
        expect(verdict(page)).to_contain_text("The 6 groups differ")
        settle(page, charts=2)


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
