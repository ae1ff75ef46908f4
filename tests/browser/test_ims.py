import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.browser import settle
from benchmarks.ims_files import PATIENT, mea, standard_csv
from divcore import ims
from divcore.ims.simulation import simulate_groups
from divcore.report.formats import csv_bytes
from tests.browser.actions import chart_data, download, upload, verdict
from tests.ims.data import MCC_FILES, real, screened, small

SLOW = 120_000
SECOND_ROW = 77


def finish(page, fits):
    expect(verdict(page)).to_contain_text(f"{fits} fits", timeout=SLOW)
    settle(page, charts=6)


def picked(page):
    return page.locator(".st-key-picked")


def shown_distance(page):
    return float(re.search(r"model is (0\.\d+)", picked(page).inner_text())[1])


def click(page, x, y):
    """Charts and lists take a click only where the pointer has hovered."""
    page.mouse.move(x - 1, y)
    page.wait_for_timeout(200)
    page.mouse.click(x, y, delay=50)


def click_on(page, chart, retention_time):
    """Click the heat map, or a point of the quality chart, at a retention time."""
    plot = page.locator(f".st-key-{chart} .js-plotly-plot")
    plot.scroll_into_view_if_needed()
    x, y = plot.evaluate(
        """(plot, time) => {
            const { xaxis, yaxis } = plot._fullLayout, box = plot.getBoundingClientRect();
            const pixel = (axis, value) => axis._offset + axis.l2p(value);
            const trace = plot._fullData.find((t) => t.type == "scatter" && t.x.includes(time));
            if (plot.data[0].type == "heatmap")
                return [box.x + xaxis._offset + 50, box.y + pixel(yaxis, time)];
            const distance = trace.y[trace.x.indexOf(time)];
            return [box.x + pixel(xaxis, time), box.y + pixel(yaxis, distance)];
        }""",
        retention_time,
    )
    click(page, x, y)


def test_it_opens_on_a_simulated_measurement_with_misfits_to_find(page, tmp_path):
    page.goto("/ims")
    finish(page, "of 60")
    expect(page.get_by_text("Simulated data:")).to_be_visible()
    for key in ("map", "quality"):
        expect(page.locator(f".st-key-ims_{key}")).to_be_in_viewport(ratio=1)

    click_on(page, "ims_map", 10)
    expect(picked(page)).to_contain_text("Spectrum 20, at 10 s")
    settle(page)
    click_on(page, "ims_quality", 18.5)
    expect(picked(page)).to_contain_text("Spectrum 37, at 18.5 s")
    settle(page)

    page.get_by_role("radio", name="Residual").click()
    settle(page)
    expect(page.locator(".st-key-ims_map")).to_contain_text("The measurement: residual")
    page.get_by_role("radio", name="ms", exact=True).click()
    settle(page)
    expect(page.locator(".st-key-ims_fit")).to_contain_text("Drift time (ms)")

    (tmp_path / "cut.mea").write_bytes(mea(small().spectrogram)[:-100])
    upload(page, tmp_path / "cut.mea")
    expect(page.get_by_test_id("stAlert")).to_contain_text("“cut.mea” is truncated")


@pytest.mark.parametrize("name", ["written", MCC_FILES[0]])
def test_an_analyst_finds_a_bad_fit_refits_it_and_exports(page, tmp_path, name):
    if name == "written":
        path, spectra = tmp_path / "breath_ims.csv", 16
        path.write_bytes(standard_csv(small(misfits=True).spectrogram))
    else:
        path, spectra = real(name), 300
    page.goto("/ims?shuffles=99&components=2")
    upload(page, path)
    finish(page, spectra)

    results = pd.read_csv(io.BytesIO(download(page, "Test results")), index_col="spectrum")
    assert len(results) == spectra
    bad = results.query("misfit")["residual_ratio"].nlargest(2).index[-1]
    worst = page.locator(".st-key-ims_worst")
    worst.scroll_into_view_if_needed()
    corner = worst.bounding_box()
    click(page, corner["x"] + 100, corner["y"] + SECOND_ROW)
    expect(picked(page)).to_contain_text(f"Spectrum {bad},")
    settle(page, charts=6)

    before, distance = chart_data(page, "ims_fit"), shown_distance(page)
    assert distance == pytest.approx(results["hellinger_distance"][bad], rel=0.01)
    components = page.get_by_role("spinbutton", name="Components in this fit")
    expect(components).to_have_value(str(results["n_components"][bad]))
    components.fill("8")
    components.press("Enter")
    expect(picked(page)).to_contain_text("This is a trial fit")
    settle(page, charts=6)
    assert chart_data(page, "ims_fit") != before
    assert shown_distance(page) < distance

    page.get_by_role("button", name="Keep this fit").click()
    expect(page.get_by_text(f"number of components for spectrum {bad}.")).to_be_visible()
    settle(page, charts=6)
    results = pd.read_csv(io.BytesIO(download(page, "Test results")), index_col="spectrum")
    assert results["n_components"][bad] == 8
    peaks = pd.read_csv(io.BytesIO(download(page, "Peaks")))
    assert len(peaks) == (results["n_components"] + 1).sum()
    report = download(page, "Report").decode()
    assert f"Spectrum {bad}," in report
    assert PATIENT not in report


def test_a_running_screening_shows_its_progress_and_can_be_stopped(page, tmp_path):
    (tmp_path / "long.mea").write_bytes(mea(ims.simulate(n_spectra=3000, rng=0).spectrogram))
    page.goto("/ims?shuffles=9999")
    page.locator("input[type=file]").first.set_input_files(tmp_path / "long.mea")
    expect(verdict(page)).to_contain_text("testing 1,000 spectra", timeout=SLOW)
    expect(page.get_by_text("s to go")).to_have_count(1, timeout=SLOW)
    expect(page.locator(".st-key-ims_map .plot-container")).to_have_count(1, timeout=SLOW)
    page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
    expect(page.get_by_text("The screening stopped early")).to_be_visible(timeout=SLOW)
    settle(page, charts=6)
    expect(page.locator(".plot-container")).to_have_count(6)


def test_an_uploaded_fit_does_not_stay_for_the_next_measurement(page, tmp_path):
    (tmp_path / "first.mea").write_bytes(mea(small().spectrogram))
    (tmp_path / "fit.csv").write_bytes(csv_bytes(screened().peaks))
    (tmp_path / "next.mea").write_bytes(
        mea(ims.simulate(n_spectra=20, misfits=False, rng=1).spectrogram)
    )
    page.goto("/ims?shuffles=19")
    upload(page, tmp_path / "first.mea")
    finish(page, 16)
    page.get_by_text("Test the peaks or another fit").click()
    upload(page, tmp_path / "fit.csv", index=1)
    expect(page.get_by_text("They come from your upload")).to_be_visible()
    upload(page, tmp_path / "next.mea")
    expect(verdict(page)).to_contain_text("No misfit stands out among 20 fits", timeout=SLOW)
    expect(page.get_by_text("They come from your upload")).to_have_count(0)


def test_peaks_are_picked_removed_added_and_screened(page):
    page.goto("/ims?view=Peaks&shuffles=19")
    expect(verdict(page)).to_contain_text("7 peaks", timeout=SLOW)
    settle(page, charts=6)
    expect(page.locator(".st-key-ims_peak_map")).to_be_in_viewport(ratio=1)
    ring = page.locator(".st-key-ims_peak_map .point").nth(5).bounding_box()
    click(page, ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2)
    expect(picked(page)).to_contain_text("Peak 6, at 20.5 s")
    expect(page.locator(".st-key-ims_box_residual")).to_contain_text("Peak 6: residual")
    page.get_by_role("button", name="Remove this peak").click()
    expect(verdict(page)).to_contain_text("6 peaks")
    settle(page, charts=6)
    assert 6 not in set(pd.read_csv(io.BytesIO(download(page, "Peak list")))["peak"])

    page.get_by_role("radio", name="Spectra").first.click()
    finish(page, "3 of 60")
    page.get_by_text("Test the peaks or another fit").click()
    page.get_by_text("Test the model of peaks").click()
    expect(verdict(page)).to_contain_text("at 1/K0 = 0.75", timeout=SLOW)

    page.get_by_role("radio", name="Peaks").click()
    page.get_by_role("button", name="Add a missed peak").click()
    page.get_by_role("button", name="Fit a peak here").click()
    expect(picked(page)).to_contain_text("Peak 8, at 20.5 s")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Undo").click()
    expect(verdict(page)).to_contain_text("6 peaks")


def test_the_controls_of_the_peaks_survive_a_reload(page):
    page.goto("/ims")
    page.get_by_role("radio", name="Peaks").click()
    least = page.get_by_role("spinbutton", name="Least height of a peak")
    least.fill("1000")
    least.press("Enter")
    expect(verdict(page)).to_contain_text("No peak is 1000 noise SDs")
    page.get_by_text("Show the background").click()
    expect(page.get_by_text("Signal with the background")).to_be_visible()
    page.reload()
    expect(verdict(page)).to_contain_text("No peak is 1000 noise SDs")
    expect(page.get_by_text("Signal with the background")).to_be_visible()


def test_several_files_are_aligned_and_their_groups_compared(page, tmp_path):
    groups = {}
    for index, (measurement, group) in enumerate(simulate_groups(rng=1)):
        (tmp_path / f"{index}.mea").write_bytes(mea(measurement))
        groups[f"{index}.mea"] = group.replace("patient", "menthol")
    rows = [f"{name},{group}" for name, group in groups.items()]
    (tmp_path / "groups.csv").write_text("\n".join(rows[:-1]))
    (tmp_path / "cut.mea").write_bytes(mea(small().spectrogram)[:-9])
    page.goto("/ims?view=Several+files")
    expect(page.get_by_text("Simulated data:")).to_be_visible(timeout=SLOW)
    upload(page, [tmp_path / name for name in [*groups, "cut.mea"]])
    expect(page.get_by_text("Skipped “cut.mea”")).to_be_visible(timeout=SLOW)
    upload(page, tmp_path / "groups.csv", index=1)
    compare = page.get_by_role("button", name="Compare the groups")
    expect(page.get_by_role("textbox", name="10.mea")).to_have_value("menthol")
    expect(compare).to_be_disabled()
    page.get_by_role("textbox", name="11.mea").fill("menthol")
    page.keyboard.press("Enter")
    expect(compare).to_be_enabled()
    settle(page)
    matrix = pd.read_csv(io.BytesIO(download(page, "Peak matrix")), index_col="measurement")
    assert matrix["group"].to_dict() == groups
    compare.click()
    expect(page).to_have_url(re.compile("/multivariate"))
    expect(verdict(page)).to_contain_text("menthol", timeout=SLOW)
