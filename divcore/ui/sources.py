"""Where the Compare page's two samples come from."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import streamlit as st

from divcore import io
from divcore.data.samples import Pair
from divcore.errors import InputError
from divcore.examples.real import EXAMPLES, example
from divcore.pairs import logarithms, swap
from divcore.report.snippet import Call, call
from divcore.studies.distributions import Distribution
from divcore.ui.controls import IN_URL, KEPT, choice, pick
from divcore.ui.display import literal, show_notes, show_verdict
from divcore.ui.import_view import show_import
from divcore.ui.layouts import one_table, two_tables
from divcore.ui.memory import run
from divcore.ui.simulation import simulation_controls
from divcore.ui.uploads import read_each, table_call, upload
from divcore.wording import listing

P = TypeVar("P")

_HANDED, _CURRENT = "source.handed", "source.current"
_FORMATS = (
    "CSV, text, Excel, ODS, Parquet, SPSS, Stata or SAS. The file goes only to this dashboard."
)


@dataclass(frozen=True)
class Source(Generic[P]):
    """The call that gives the pair, or else a ``problem`` to show or a ``prompt`` for data."""

    pair: Call[P] | None = None
    about: str = ""
    tables: tuple[Call[io.Table], ...] = ()
    truth: tuple[Distribution, Distribution] | None = None
    problem: InputError | None = None
    prompt: str = ""

    def ready(self) -> Call[P]:
        """Preview the tables and give the pair. Without one, raise the problem or ask for data."""
        for table in self.tables:
            show_import(table, unfold=self.problem is not None)
        if self.problem:
            raise self.problem
        if self.pair is None:
            st.info(self.prompt, icon=":material/arrow_back:")
            st.stop()
        return self.pair

    def show_answer(self, sentences: list[str], notes: tuple[str, ...]) -> None:
        """The verdict, where the data are from, and the notes."""
        show_verdict(sentences)
        if self.about:
            st.caption(literal(self.about))
        show_notes(notes)


def source_controls() -> Source[Pair]:
    """The choice of source, and its own controls. Bad input leaves all of them in place."""
    sources = {"Simulate": _simulate, "Example": _example, "Upload": _upload, "Paste": _paste}
    if _HANDED in st.session_state:
        sources["Column"] = lambda: Source(st.session_state[_HANDED])
    name = choice("Data", sources, "data")
    try:
        source = sources[name]()
    except InputError as error:
        source = Source(problem=error)
    toggles = st.container(horizontal=True)
    swapped = toggles.toggle("Swap samples", key="swap", **IN_URL)
    logged = toggles.toggle("Logarithms", key="log", **IN_URL)
    if source.pair and swapped:
        truth = source.truth and source.truth[::-1]
        source = replace(source, pair=call(swap, source.pair), truth=truth)
    if source.pair and logged:
        source = replace(source, pair=call(logarithms, source.pair), truth=None)
    st.session_state[_CURRENT] = source.pair
    return source


def current_pair() -> Pair | None:
    """The samples last shown on the Compare page, for other pages to use."""
    pair: Call[Pair] | None = st.session_state.get(_CURRENT)
    return run(pair) if pair else None


def open_in_compare(pair: Call[Pair]) -> None:
    """Switch to the Compare page, showing these samples."""
    st.session_state[_HANDED] = pair
    st.switch_page("pages/compare.py", query_params={"data": "Column"})


def _simulate() -> Source[Pair]:
    pair, about = simulation_controls()
    return Source(pair, about, truth=pair.args[:2])


def _example() -> Source[Pair]:
    name = pick("Example", EXAMPLES, "example")
    return Source(call(example, name), EXAMPLES[name].credit)


def _upload() -> Source[Pair]:
    first = upload("A file with both samples, or the first", "first", help=_FORMATS)
    second = upload("A file with the second sample (optional)", "second")
    files = {"first": first, "second": second}
    tables = [table_call(file, key) for key, file in files.items() if file]
    prompt = (
        "Upload a file in the sidebar. It can have a column of values and a column of groups, or "
        "a column for each sample. Or upload one file for each sample."
    )
    return _from_tables(tables, "upload", prompt)


def _paste() -> Source[Pair]:
    hints = {
        "A": ("Both samples, or the first", "control\ttreated\n4.1\t5.5\n3.5\t6.1"),
        "B": ("The second sample (optional)", "5.5, 6.1, 4.9"),
    }
    texts = {
        name: st.text_area(label, key=f"paste.{name}", placeholder=hint, height=120, **KEPT)
        for name, (label, hint) in hints.items()
    }
    filled = {name: text.encode() for name, text in texts.items() if text.strip()}
    tables = [
        table_call(text, f"paste.{name}", name=f"Pasted {name}", one_sample=len(filled) == 2)
        for name, text in filled.items()
    ]
    prompt = (
        "Paste cells from a spreadsheet into the first box in the sidebar, or a list of numbers "
        "into each box. Then click outside the box."
    )
    source = _from_tables(tables, "paste", prompt)
    if source.problem and len(tables) == 1 and _is_one_column(tables[0]):
        return Source(tables=source.tables, prompt="Now paste the other sample into the empty box.")
    return source


def _is_one_column(table: Call[io.Table]) -> bool:
    with suppress(InputError):
        return run(table).frame.shape[1] == 1
    return False


def _from_tables(tables: list[Call[io.Table]], key: str, prompt: str) -> Source[Pair]:
    if not tables:
        return Source(prompt=prompt)
    try:
        read_each(tables)
        pair = two_tables(tables[0], tables[1], key) if tables[1:] else one_table(tables[0], key)
    except InputError as error:
        return Source(tables=tuple(tables), problem=error)
    return Source(pair, _origin(pair), tuple(tables))


def _origin(pair: Call[Pair]) -> str:
    """Which columns of which files the samples come from."""
    tables = [run(table) for table in pair.args if isinstance(table, Call)]
    files = [
        table.name + (f", sheet {table.sheet}" if table.sheets[1:] else "") for table in tables
    ]
    named = [f"“{name}”" for name in pair.args[len(tables) :][:2] if name]
    columns = (
        " by ".join(named)
        if pair.function is io.from_groups
        else listing(list(dict.fromkeys(named)))
    )
    return f"{columns or 'Values'} from {listing(files)}."
