"""The raw cells are shown, and the user can overrule the reader."""

import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.browser import ROOT, settle
from tests.browser.actions import download, upload, verdict

MISREAD = Path(__file__).parents[1] / "io" / "misread"


def cell(page, text):
    return page.get_by_test_id("stMain").locator("td", has_text=text).first


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def test_a_question_is_answered_from_the_raw_cells_and_the_script_remembers(page):
    page.goto("/?data=Upload")
    upload(page, MISREAD / "sections.txt")
    expect(page.get_by_text("There are 2 tables")).to_be_visible()
    expect(cell(page, "[Setup]")).to_be_attached()
    page.get_by_text("How to read").first.click()
    enter(page, "Header row", "47")
    expect(page.get_by_text("Read from sections.txt: 40 rows, 5 columns")).to_be_visible()
    enter(page, "Lines to leave out", "48-50")
    expect(page.get_by_text("Read from sections.txt: 37 rows")).to_be_visible()
    expect(cell(page, "Left out: line above the table")).to_be_attached()
    settle(page, charts=5)

    script = download(page, "Python").decode()
    assert "header_row=47, skip_rows=(48, 49, 50)" in script
    code = f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{script}"
    printed = subprocess.check_output([sys.executable, "-X", "utf8", "-c", code], cwd=MISREAD)
    assert " ".join(verdict(page).inner_text().split()) in " ".join(printed.decode().split())


def test_the_cells_stay_folded_if_nothing_was_guessed_and_an_error_names_its_file(page):
    page.goto("/?data=Upload")
    upload(page, MISREAD / "rare_events.csv")
    expect(page.get_by_text("Read from rare_events.csv")).to_be_visible()
    expect(page.get_by_text("If this is wrong")).to_be_hidden()
    upload(page, MISREAD / "cytometer.fcs", 1)
    expect(page.get_by_text("The second file, “cytometer.fcs”")).to_be_visible()


def test_the_pilot_upload_shows_its_cells_and_restores_a_row(page):
    page.goto("/power")
    page.get_by_text("How many observations do I need?").click()
    page.get_by_role("radio", name="Upload").click()
    settle(page)
    upload(page, MISREAD / "summaries_between_groups.xlsx")
    expect(page.get_by_text("60 rows, 3 columns")).to_be_visible()
    expect(page.get_by_text("If this is wrong")).to_be_visible()
    page.get_by_text("How to read").first.click()
    enter(page, "Left-out lines to restore", "24")
    expect(page.get_by_text("61 rows, 3 columns")).to_be_visible()


def test_a_word_among_numbers_is_asked_about_and_then_kept(page, tmp_path):
    cycles = {"mock": [31.2, 33.8, "Undetermined", "Undetermined"], "virus": [22.4, 25.1, 23.7]}
    rows = [f"{group},{value}" for group, values in cycles.items() for value in values]
    (path := tmp_path / "qpcr.csv").write_text("\n".join(["group,Ct", *rows]))
    page.goto("/?data=Upload")
    upload(page, path)
    expect(page.get_by_text("has “Undetermined” in place of a number")).to_be_visible()
    page.get_by_text("How to read").first.click()
    enter(page, "Words for above the limit", "Undetermined")
    expect(page.get_by_text("2 values with no stated limit above all").first).to_be_attached()
    assert "above=('Undetermined',)" in download(page, "Python").decode()
