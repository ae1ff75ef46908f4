from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest

from divcore import ims
from divcore.figures.ims_map import heat_map, quality_chart
from divcore.figures.ims_peaks import box_charts, matrix_chart, peak_map
from divcore.figures.ims_slice import slice_charts
from divcore.ims.raster import LAYERS, peak_raster, raster
from divcore.ims.screening import begin, screen_in_steps
from divcore.ims.settings import Settings
from tests.ims.data import screened, small


def validated(figure):
    return go.Figure(figure.to_plotly_json() | {"data": [t.to_plotly_json() for t in figure.data]})


def test_thinning_keeps_a_peak_of_one_cell():
    source = ims.simulate(n_spectra=700, misfits=False, rng=0).spectrogram
    counts = source.intensity.copy()
    counts[401, 777] = 3000
    shown = raster(begin(replace(source, intensity=counts), Settings()))
    row, column = np.unravel_index(shown.counts.argmax(), shown.counts.shape)
    assert shown.counts.size < 120_000
    assert shown.counts.max() == pytest.approx(3000, abs=5)
    assert shown.retention_time[row] == pytest.approx(200.5, abs=1)
    assert shown.drift_time[column] == pytest.approx(source.drift_time[777], abs=0.05)


def test_the_residual_is_large_only_in_the_misfits():
    rows = np.abs(raster(screened(misfits=True), "Residual").counts).max(axis=1)
    assert set(np.flatnonzero(rows > 40)) == set(small(misfits=True).misfits)


@pytest.mark.parametrize(("unit", "rip"), [("1/K0", 0.4855), ("ms", 16.87), ("RIP", 1)])
def test_the_heat_map_marks_the_rip_in_each_unit_on_a_square_root_scale(unit, rip):
    shown = raster(screened())
    figure = validated(heat_map(screened(), shown, unit))
    assert figure.layout.shapes[0].x0 == pytest.approx(rip, rel=0.003)
    share = np.maximum(shown.counts, 0) / shown.counts.max()
    assert np.asarray(figure.data[0].z) / 255 == pytest.approx(np.sqrt(share), abs=0.002)


def test_each_point_of_the_quality_chart_names_its_spectrum():
    result = screened(misfits=True)
    traces = validated(quality_chart(result)).data
    assert sorted(index for trace in traces for index in trace.customdata) == list(range(16))
    misfits = next(trace for trace in traces if trace.name == "Misfit")
    assert list(misfits.y) == result.table["hellinger_distance"][list(misfits.customdata)].tolist()


@pytest.mark.parametrize("along", ["drift", "retention"])
def test_charts_are_valid_from_before_the_first_fit(along):
    settings = Settings(along=along, every=8 if along == "drift" else 200, n_resamples=19)
    first = begin(small().spectrogram, settings)
    steps = [first, *screen_in_steps(first)]
    for result in (steps[0], steps[-1]):
        for layer in LAYERS:
            cells = validated(heat_map(result, raster(result, layer))).data[0]
            assert np.shape(cells.z) == (len(cells.y), len(cells.x))
        assert sum(len(t.x) for t in validated(quality_chart(result)).data) == len(result.checks)
    picked = result.inspect(result.worst.index[0])
    charts = {name: validated(figure) for name, figure in slice_charts(picked, "ms").items()}
    data = next(trace for trace in charts["fit"].data if trace.name == "Data")
    assert max(data.y) == pytest.approx(picked.data.y.max())
    assert {trace.name for trace in charts["density"].data} == {"Data", "Model"}


def test_peaks_are_ringed_on_each_layer_and_shown_in_their_boxes():
    peaks = ims.find_peaks(ims.simulate(rng=0).spectrogram)
    data, model, residual = (peak_raster(peaks, layer, background=True) for layer in LAYERS)
    assert data.counts.max() > 500 > peak_raster(peaks).counts.max()
    assert model.counts.max() == pytest.approx(data.counts.max(), rel=0.02)
    rings = validated(peak_map(peaks, residual, "ms", 3)).data[1]
    assert list(rings.x) == peaks.table["drift_time"].tolist()
    assert np.argmax(rings.marker.size) == list(rings.customdata).index(3)
    charts = {name: validated(figure) for name, figure in box_charts(peaks, 6).items()}
    row = peaks.table.set_index("peak").loc[6]
    for name, place in (("drift", "inverse_mobility"), ("retention", "retention_time")):
        for trace in charts[name].data:
            assert max(trace.y) == pytest.approx(row["height"], rel=0.03)
            assert trace.x[np.argmax(trace.y)] == pytest.approx(row[place], rel=0.02)
    matrix = validated(matrix_chart(ims.align({"a": peaks, "b": peaks}), ["<b>", "b"]))
    assert matrix.layout.yaxis.ticktext == ("&lt;b&gt;", "b")
