import re

from playwright.sync_api import expect

from benchmarks.browser import settle
from divcore.lessons.contest import DIFFERENCES, Contest, plan_contest
from tests.browser.actions import chart_data, choose, go_to, verdict


def press(page, label):
    page.locator(".st-key-stage button").filter(has_text=re.compile(f"^{label}$")).click()


def slide(page, label, key):
    page.get_by_role("slider", name=label).press(key)


def says(page, words, charts):
    """The sentence says this, and it and every chart are on the projector without scrolling."""
    expect(verdict(page)).to_contain_text(words)
    expect(page.get_by_text("Simulating")).to_have_count(0)
    settle(page, charts)
    expect(page.locator(".js-plotly-plot")).to_have_count(charts)
    for part in (verdict(page), *page.locator(".js-plotly-plot").all()):
        box = part.bounding_box()
        assert 0 < box["y"] < box["y"] + box["height"] < page.viewport_size["height"]


def test_a_lecturer_gives_the_lessons(page):
    page.goto("/learn")
    says(page, "The squared Hellinger distance is 0.118", 4)
    area = chart_data(page, "lesson_area")
    choose(page, "Divergence", "Pearson divergence")
    says(page, "The Pearson chi-squared divergence is 1.72", 4)
    assert chart_data(page, "lesson_area") != area

    press(page, "2 Bandwidth")
    says(page, "About right", 3)
    for key, judgement in (("Home", "Too narrow"), ("End", "Too wide")):
        slide(page, "Bandwidth", key)
        says(page, judgement, 3)

    press(page, "3 Shuffling")
    says(page, "Could chance alone give that?", 3)
    for more, total in ((1, "1"), (10, "11"), (100, "111"), (1000, "1,111")):
        press(page, f"Shuffle {more}")
        expect(verdict(page)).to_contain_text(f"of {total} shuffle")
    says(page, "evidence that A and B differ", 3)
    expect(page.locator(".st-key-lesson_latest")).to_contain_text("Shuffle 1,111")

    press(page, "4 Which test")
    says(page, "loses here.In 300 experiments", 2)
    press(page, "Two peaks")
    study = plan_contest(DIFFERENCES["Two peaks"].setting("Medium", 100))
    says(page, " ".join(Contest(study.run(workers=1)).sentences()[1:]), 2)
    expect(verdict(page)).to_contain_text("wins here")

    press(page, "5 P-values")
    says(page, "these 1,000 experiments", 2)
    assert "Picking the best of 6 tests" in verdict(page).inner_text()
    slide(page, "Tests that you try", "Home")
    says(page, "One test, chosen beforehand", 2)
    assert "these 1,000 experiments" in verdict(page).inner_text()

    press(page, "6 Pairs and clusters")
    says(page, "Ignoring the pairs cuts the power", 3)
    press(page, "Clusters")
    says(page, "Ignoring the clusters takes false alarms", 3)

    go_to(page, "Compare")
    go_to(page, "Learn")
    press(page, "3 Shuffling")
    says(page, "of 1,111 shuffles", 3)
    expect(page).to_have_url(re.compile("shuffled=1111"))


def test_a_student_opens_the_lecturers_link_on_a_fresh_server(page, start_server):
    page.goto("/learn?lesson=3+Shuffling&deal=4")
    press(page, "Shift")
    settle(page, 3)
    press(page, "Shuffle 100")
    says(page, "of 100 shuffles", 3)
    seen = verdict(page).inner_text(), chart_data(page, "lesson_latest")
    with start_server() as (address, _):
        page.goto(f"{address}/learn?{page.url.partition('?')[2]}")
        says(page, "of 100 shuffles", 3)
        assert (verdict(page).inner_text(), chart_data(page, "lesson_latest")) == seen
        expect(page.get_by_test_id("stTopNavLink").filter(has_text="Learn").first).to_be_visible()
