"""What a user does on a page."""

from benchmarks.browser import settle


def choose(page, label, option):
    """Pick an option from a select box. A redraw that is still under way would close its list."""
    box = page.get_by_role("combobox", name=label).first
    # So would the scroll that follows a click on a box at the window's edge.
    box.evaluate("(box) => box.scrollIntoView({block: 'center'})")
    settle(page)
    box.click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def upload(page, path, index=0):
    page.locator("input[type=file]").nth(index).set_input_files(path)
    page.wait_for_timeout(300)
    settle(page)


def download(page, label):
    """Click a download button and return the file's content."""
    with page.expect_download() as started:
        page.get_by_test_id("stDownloadButton").filter(has_text=label).locator("button").click()
    return started.value.path().read_bytes()


def go_to(page, title):
    """Switch pages through the menu, which keeps the session."""
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    settle(page)


def verdict(page):
    """During a rerun the old verdict can stand beside the new one for a moment."""
    return page.locator(".st-key-verdict").first


def chart_data(page, key):
    """What a chart has drawn, as text to compare."""
    return page.locator(f".st-key-{key} .js-plotly-plot").evaluate(
        "(plot) => JSON.stringify([plot.data, plot.layout.xaxis.title])"
    )
