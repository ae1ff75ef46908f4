"""The IMS page's view of several measurements: their aligned peaks, and the groups to compare."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import pandas as pd
import streamlit as st

from divcore import ims
from divcore.errors import InputError
from divcore.figures.ims_peaks import matrix_chart
from divcore.ims.groups import read_groups, with_groups
from divcore.ims.peaks.alignment import PeakMap, describe_alignment
from divcore.ims.simulation import simulate_groups
from divcore.options import Progress
from divcore.report.export import Download
from divcore.report.formats import csv_bytes
from divcore.report.snippet import File
from divcore.ui.controls import KEPT
from divcore.ui.display import literal, show_chart, show_notes, show_verdict
from divcore.ui.downloads import show_downloads
from divcore.ui.ims_controls import FORMATS, least_height
from divcore.ui.memory import remember, remember_long
from divcore.ui.uploads import upload, uploader_key, warn_if_lost
from divcore.wording import listed, quoted

_FILES, _LABEL_COLUMNS = "ims.files", 4
_EXAMPLE = (
    "Simulated data: twelve measurements, and in the six patients one compound is higher and one "
    "lower. Open your own files in the sidebar."
)


class Found(NamedTuple):
    """What is kept of one measurement's peaks."""

    peaks: PeakMap
    table: pd.DataFrame
    notes: tuple[str, ...]


def show_files() -> None:
    with st.sidebar:
        files, min_height = _uploads(), least_height("least_in_files")
        about = (
            "A CSV with a file's name and its group in each row. Or type the groups on the page."
        )
        labels = upload("Table of groups (optional)", "ims.groups", help=about) if files else None
    key = tuple(file.key for file in files.values()), min_height
    find = partial(_find_all, files, min_height)
    found, skipped = remember_long("ims.many", key, "Measurements searched for peaks", find)
    aligned = remember(
        "ims.aligned", key, lambda: ims.align({n: f.peaks for n, f in found.items()})
    )
    with st.container(gap="xsmall"):
        show_verdict(describe_alignment(aligned))
        if not files:
            st.caption(_EXAMPLE)
        notes = (f"{quoted(name)}: {note}" for name, one in found.items() for note in one.notes)
        show_notes([*skipped, *notes])
    chart = st.container()
    proposed = read_groups(labels.content, list(found)) if labels else {}
    groups = _group_labels(list(found), proposed if files else _example_groups(), labels)
    table = with_groups(aligned, groups)
    if aligned.size:
        with chart:
            rows = [f"{groups[name]}: {name}" if groups[name] else name for name in found]
            show_chart(matrix_chart(aligned, rows), "ims_matrix")
        _show_hand_over(table, groups)
    lists = pd.concat({name: one.table for name, one in found.items()}, names=["file"])
    st.markdown("**Take it with you**")
    show_downloads(
        {
            "peak-matrix.csv": Download("Peak matrix", partial(csv_bytes, table)),
            "peak-list.csv": Download("Peak lists", partial(csv_bytes, lists.reset_index("file"))),
        }
    )


def _uploads() -> dict[str, File]:
    """The files by name. Streamlit's uploader empties on a page switch, so they are kept too."""

    def keep() -> None:
        chosen = st.session_state[uploader_key(_FILES)]
        st.session_state[_FILES] = [File(f.name, f.file_id, f.getvalue()) for f in chosen]

    chosen = st.file_uploader(
        "Open measurements", None, True, uploader_key(_FILES), FORMATS, on_change=keep
    )
    files: list[File] = st.session_state.get(_FILES, [])
    if files and not chosen:
        st.button(f"Clear the {len(files):,} files", on_click=files.clear)
    warn_if_lost(_FILES)
    if twice := [name for name, count in Counter(f.name for f in files).items() if count > 1]:
        raise InputError(f"Two files are called {listed(twice, 3)}. Remove or rename one.")
    return {file.name: file for file in files}


def _find_all(
    files: dict[str, File], min_height: float, progress: Progress
) -> tuple[dict[str, Found], list[str]]:
    """Each measurement's peaks, and a note on each file that was skipped."""
    if not files:
        return _example(min_height), []
    found, skipped = {}, []
    for done, (name, file) in enumerate(files.items()):
        progress(done, len(files))
        try:
            search = partial(_read_and_find, file, min_height)
            found[name] = remember("ims.each", (file.key, min_height), search, keep=2 * len(files))
        except InputError as error:
            skipped.append(f"Skipped {quoted(name)}: {error}")
    if not found:
        raise InputError(skipped[0])
    return found, skipped


def _read_and_find(file: File, min_height: float) -> Found:
    return _find(ims.read(file.content, name=file.name), min_height)


def _find(measurement: ims.Spectrogram, min_height: float) -> Found:
    peaks = ims.find_peaks(measurement, min_height=min_height)
    return Found(PeakMap.of(peaks), peaks.table, measurement.notes)


@st.cache_resource(max_entries=4, show_spinner=False)
def _example(min_height: float) -> dict[str, Found]:
    return {one.name: _find(one, min_height) for one, _ in simulate_groups(rng=0)}


@st.cache_resource(show_spinner=False)
def _example_groups() -> dict[str, str]:
    return {one.name: group for one, group in simulate_groups(rng=0)}


def _group_labels(names: list[str], proposed: dict[str, str], table: File | None) -> dict[str, str]:
    """A box for each measurement's group. A new table of groups fills them in afresh."""
    with st.expander("The group of each measurement", expanded=len(proposed) < len(names)):
        return dict(_label_boxes(names, proposed, table.key if table else ""))


def _label_boxes(names: list[str], proposed: dict[str, str], key: str) -> Iterator[tuple[str, str]]:
    for start in range(0, len(names), _LABEL_COLUMNS):
        for name, cell in zip(names[start:], st.columns(_LABEL_COLUMNS), strict=False):
            box = f"ims.group.{key}.{name}"
            yield (
                name,
                cell.text_input(literal(name), proposed.get(name, ""), key=box, **KEPT).strip(),
            )


def _show_hand_over(table: pd.DataFrame, groups: dict[str, str]) -> None:
    """Open the table on the Multivariate page, as if it had been uploaded there."""
    sizes = Counter(groups.values())
    ready = "" not in sizes and len(sizes) >= 2
    row = st.container(horizontal=True, vertical_alignment="center")
    if row.button("Compare the groups", type="primary", disabled=not ready):
        # The names would count as one more column in which the groups differ.
        content = csv_bytes(table.drop(columns="measurement"))
        file = File("peak-matrix.csv", hashlib.sha256(content).hexdigest(), content)
        st.session_state.update(
            {"tables": "Upload", "rows.first.file": file, "rows.second.file": None}
        )
        st.switch_page("pages/multivariate.py")
    row.caption(
        "This opens the table on the Multivariate page. Each measurement counts as one replicate."
        if ready
        else "First give every measurement a group, with at least two groups in all."
    )
