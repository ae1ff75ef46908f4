"""The address bar and the browser's history hold the user's place."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.browser import settle
from divcore.ui.navigation import PAGES
from tests.browser.actions import choose, go_to, upload, verdict
from tests.browser.test_compare import FILES

KINDS = ("Radio", "ButtonGroup", "Selectbox", "MultiSelect", "Slider", "Checkbox", "NumberInput")
CONTROLS = ", ".join(f'[data-testid="st{kind}"]' for kind in (*KINDS, "TextInput"))
# For each control by its key: its kind, and its state as the user sees it.
STATES = """(selector) => Object.fromEntries([...document.querySelectorAll(selector)]
  .map((each) => [
    each.closest('.stElementContainer').className.match(/st-key-(\\S+)/)?.[1] ?? each.textContent,
    [each.dataset.testid.slice(2), each.textContent, ...[...each.querySelectorAll('input, button')]
        .map((part) => [part.value, part.checked, part.ariaChecked, part.ariaPressed].join())],
]))"""
# Opens the expander and the tab that hide a control, and says whether there were any.
REVEAL = """(control) => {
    const hidden = control.closest('[inert]'), panel = control.closest('[data-testid=stTabPanel]');
    control.closest('details:not([open])')?.querySelector('summary').click();
    const place = [...panel?.parentNode.querySelectorAll('[data-testid=stTabPanel]') ?? []];
    panel?.parentNode.querySelectorAll('[role=tab]')[place.indexOf(panel)].click();
    return Boolean(hidden);
}"""
# Scrolling would close an open menu.
TALL = {"width": 1440, "height": 2400}
# Short studies, so that the pages settle soon.
STARTS = {
    "compare": "/?data=Example",
    "power": "/power?power_repetitions=10&plan_repetitions=10",
    "estimators": "/estimators?estimators_repetitions=10",
    "ims": "/ims?crop_retention=0&crop_retention=20",
}
# The choices of data lead to the user's own, which no link holds. The other IMS views are slow,
# and the components of one fit are a trial. tests/ui/test_links.py covers what lies behind them.
LEFT_ALONE = re.compile("data|tables|plan|view|along|test_peaks|ims-components-.*")


def states(page):
    """The controls once they have stopped changing. The end of some work reruns the page."""
    before = None
    while True:
        expect(page.get_by_test_id("stMain").get_by_role("progressbar")).to_have_count(0)
        settle(page, 2)
        if (now := page.evaluate(STATES, CONTROLS)) == before:
            return now
        before = now


def change(page, control, kind):
    """Give a control another value, as a user would."""
    if kind in ("Radio", "Checkbox"):
        control.locator("label").last.click()
    elif kind == "ButtonGroup":
        control.locator("button[aria-checked], button[aria-pressed]").last.click()
    elif kind in ("Selectbox", "MultiSelect"):
        control.get_by_role("combobox").click()
        others = page.locator('[role="option"]:not([aria-selected="true"])')
        others.filter(has_not_text="Select all").first.click()
        page.keyboard.press("Escape")
    elif kind == "Slider":
        control.get_by_role("slider").last.press("ArrowLeft")
    elif kind == "NumberInput":
        control.locator("input").press("ArrowUp")
    else:
        control.locator("input").fill("1")
        control.locator("input").press("Enter")


def change_every_control(page):
    """From the top down, including those that a change brings up."""
    done = set()

    def unchanged(found):
        return [(key, kind) for key, (kind, *_) in found.items() if key not in done]

    # Some controls appear only when the work has ended, which is waited for last.
    while todo := unchanged(page.evaluate(STATES, CONTROLS)) or unchanged(states(page)):
        key, kind = todo[0]
        done.add(key)
        control = page.locator(f".st-key-{key}")
        if LEFT_ALONE.fullmatch(key):
            continue
        if control.evaluate(REVEAL):
            page.wait_for_timeout(700)  # A menu would close again while its expander still grows.
        change(page, control, kind)
        settle(page)
    return done


@pytest.mark.parametrize("stem", PAGES)
def test_every_control_survives_a_reload_and_a_copied_link(page, browser, stem):
    page.set_viewport_size(TALL)
    page.goto(STARTS.get(stem, f"/{stem}"))
    settle(page, 2)
    opening = page.evaluate(STATES, CONTROLS)
    changed = change_every_control(page)
    expected = states(page)
    kept = [key for key in opening if key in expected and not LEFT_ALONE.fullmatch(key)]
    assert [key for key in kept if opening[key] == expected[key]] == []
    assert len(changed) >= 3

    with browser.new_context(viewport=page.viewport_size) as elsewhere:
        copy = elsewhere.new_page()
        copy.goto(page.url)
        page.reload()
        for tab in (copy, page):
            assert states(tab) == expected


def test_back_and_forward_return_to_each_page_as_it_was_left(page):
    page.set_viewport_size(TALL)
    page.goto("/?data=Upload&alpha=0.1")
    upload(page, FILES / "clean.csv")
    choose(page, "Divergence", "Total variation distance")
    expect(verdict(page)).to_contain_text("total variation")
    answer, entries = verdict(page).inner_text(), page.evaluate("history.length")
    # Multivariate has an alpha too, which Streamlit takes for that page's own.
    go_to(page, "Multivariate")
    go_to(page, "Learn")
    page.get_by_role("radio", name="3 Shuffling").click()
    page.get_by_role("button", name="Shuffle 10", exact=True).click()
    expect(verdict(page)).to_contain_text("of 10 shuffles")
    assert page.evaluate("history.length") == entries + 2

    page.go_back()
    expect(page.get_by_text("Which columns differ")).to_be_visible()
    settle(page)
    page.go_back()
    expect(verdict(page)).to_have_text(answer, use_inner_text=True)
    settle(page)
    assert "alpha=0.1" in page.url
    assert page.locator(".st-key-alpha input").input_value() == "0.1"
    page.evaluate("history.go(2)")
    expect(verdict(page)).to_contain_text("of 10 shuffles")
