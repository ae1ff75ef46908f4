"""Where the Compare page's samples come from."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import streamlit as st

from divcore import io
from divcore.data.samples import Pair
from divcore.errors import InputError
from divcore.examples.real import EXAMPLES, example
from divcore.examples.simulated import DESIGN_EXAMPLES, design_example
from divcore.layouts.choices import Question, Selection
from divcore.layouts.several import SampleSet, two_of
from divcore.pairs import as_independent, logarithms, swap
from divcore.report.snippet import Call, call
from divcore.studies.distributions import Distribution
from divcore.ui.controls import IN_URL, KEPT, choice, pick
from divcore.ui.design_controls import ask, design_key
from divcore.ui.display import literal, show_notes, show_verdict
from divcore.ui.import_view import show_import
from divcore.ui.layouts import GroupMenus, take_samples
from divcore.ui.memory import run
from divcore.ui.simulation import simulation_controls
from divcore.ui.uploads import read_each, table_call, upload
from divcore.wording import listed, listing

P = TypeVar("P")

_HANDED, _CURRENT = "source.handed", "source.current"
_FORMATS = (
    "CSV, text, Excel, ODS, Parquet, SPSS, Stata or SAS. The file goes only to this dashboard."
)


@dataclass(frozen=True)
class Source(Generic[P]):
    """The call that gives the pair, or else a ``problem`` to show or a ``prompt`` for data.

    With ``several``, the call gives a ``SampleSet``, and the ``menus`` can open two of them.
    ``notes`` explain the design, and the answer to a question sets the controls at ``design_key``.
    """

    pair: Call[P] | None = None
    about: str = ""
    tables: tuple[Call[io.Table], ...] = ()
    truth: tuple[Distribution, Distribution] | None = None
    problem: InputError | None = None
    prompt: str = ""
    notes: tuple[str, ...] = ()
    several: bool = False
    menus: GroupMenus | None = None
    design_key: str = ""

    def ready(self) -> Call[P]:
        """Preview the tables and give the pair. Without one, raise the problem or ask for data."""
        if question := isinstance(self.problem, Question) and self.problem:
            ask(question, self.design_key)
        for table in self.tables:
            show_import(table, unfold=self.problem is not None)
        if question:
            st.stop()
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


def source_controls() -> Source[Any]:
    """The choice of source, and its own controls. Bad input leaves all of them in place."""
    sources = {"Simulate": _simulate, "Example": _example, "Upload": _upload, "Paste": _paste}
    if _HANDED in st.session_state:
        sources["Column"] = lambda: Source(st.session_state[_HANDED])
    name = choice("Data", sources, "data")
    try:
        with st.container():
            source = sources[name]()
    except InputError as error:
        source = Source(problem=error)
    toggles = st.container(horizontal=True)
    swapped = toggles.toggle("Swap samples", key="swap", disabled=source.several, **IN_URL)
    logged = toggles.toggle("Logarithms", key="log", **IN_URL)
    if source.pair and swapped and not source.several:
        truth = source.truth and source.truth[::-1]
        source = replace(source, pair=call(swap, source.pair), truth=truth)
    if source.pair and logged:
        source = replace(source, pair=call(logarithms, source.pair), truth=None)
    st.session_state[_CURRENT] = None if source.several else source.pair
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


def _example() -> Source[Any]:
    name = pick("Example", EXAMPLES | DESIGN_EXAMPLES, "example")
    samples: Call[Any] = call(example if name in EXAMPLES else design_example, name)
    about, data = (EXAMPLES | DESIGN_EXAMPLES)[name].credit, run(samples)
    if isinstance(data, SampleSet):
        menus = GroupMenus("groups", tuple(data.names), in_url=True)
        chosen = menus.draw()
        samples = call(two_of, samples, *chosen) if chosen else samples
        return Source(samples, about, several=not chosen, menus=menus)
    hint = "See the answer that you would get by treating the values as independent."
    designed = {"subject", "stratum"} & data.x.identity.roles.keys()
    if designed and st.toggle("Ignore the design", key="ignore_design", help=hint, **IN_URL):
        samples = call(as_independent, samples)
    return Source(samples, about)


def _upload() -> Source[Any]:
    first = upload("A file with both samples, or the first", "first", help=_FORMATS)
    second = upload("A file with the second sample (optional)", "second")
    files = {"first": first, "second": second}
    tables = [table_call(file, key) for key, file in files.items() if file]
    prompt = (
        "Upload a file in the sidebar. It can have a column of values and a column of groups, or "
        "a column for each sample. Or upload one file for each sample."
    )
    return _from_tables(tables, "upload", prompt)


def _paste() -> Source[Any]:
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


def _from_tables(tables: list[Call[io.Table]], key: str, prompt: str) -> Source[Any]:
    if not tables:
        return Source(prompt=prompt)
    source: Source[Any] = Source(tables=tuple(tables))
    try:
        read_each(tables)
        source = replace(source, design_key=design_key(key, [run(table) for table in tables]))
        taken = take_samples(tables, key)
    except InputError as error:
        return replace(source, problem=error)
    return replace(
        source,
        pair=taken.samples,
        about=_origin([run(table) for table in tables], taken.selection),
        notes=taken.notes,
        several=bool(taken.menus and not taken.selection.chosen),
        menus=taken.menus,
    )


def _origin(tables: list[io.Table], selection: Selection) -> str:
    """Which columns of which files the samples come from."""
    files = [
        table.name + (f", sheet {table.sheet}" if table.sheets[1:] else "") for table in tables
    ]
    columns = listed(dict.fromkeys(selection.columns), 6)
    groups = f" by “{selection.group}”" if selection.group else ""
    return f"{columns}{groups} from {listing(files)}."
