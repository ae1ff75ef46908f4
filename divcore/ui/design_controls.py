"""The folded controls that overrule a table's design, and the question when it is doubtful."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from divcore.io import Table
from divcore.layouts.choices import Choices, Question
from divcore.layouts.observations import shared_columns
from divcore.ui.controls import IN_URL
from divcore.ui.display import literal

FOLD = "Pairs, clusters, strata and counts"
# Names are read without surrounding spaces, so no column can have one of these.
_AUTOMATIC, _NONE = "Automatic ", "None "
_INDEPENDENT, _ROWS = "None: values are independent ", "Each row: pairs by position "


def design_key(key: str, tables: Sequence[Table]) -> str:
    """The same for tables with the same columns, so that a choice outlives a reload."""
    return f"{key}_{zlib.crc32(repr([list(table.frame) for table in tables]).encode()):x}"


def design_controls(tables: Sequence[Table], key: str) -> Choices:
    """What the user says of the design. Whatever stays automatic is left to be proposed."""
    columns = shared_columns(tables)
    numeric = dict.fromkeys(name for table in tables for name in table.numeric_columns)
    with st.expander(FOLD):
        subject = st.selectbox(
            "Subjects",
            [_AUTOMATIC, _INDEPENDENT, _ROWS, *columns],
            key=f"{key}_subject",
            help="The column that says which values are of one patient, animal or other cluster.",
            **IN_URL,
        )
        named = subject in columns
        anew = st.checkbox(
            "Each sample has subjects of its own",
            key=f"{key}_anew",
            help="For files in which mouse 1 of one group is not mouse 1 of another.",
            disabled=not named,
            **IN_URL,
        )
        strata = st.selectbox(
            "Strata",
            [_AUTOMATIC, _NONE, *columns],
            key=f"{key}_strata",
            help="Compare only within each site, batch or other level of this column.",
            **IN_URL,
        )
        counts = st.multiselect(
            "Counts",
            [_NONE, *numeric],
            key=f"{key}_counts",
            help="The column that says how often each value occurs, or one for each sample.",
            placeholder=_AUTOMATIC,
            **IN_URL,
        )
    return Choices(
        subject=subject if named else None,
        strata=None if strata == _AUTOMATIC else strata != _NONE and strata,
        counts=tuple(name for name in counts if name != _NONE) if counts else None,
        paired=subject == _ROWS,
        independent=subject == _INDEPENDENT or (named and anew),
    )


def ask(question: Question, key: str) -> None:
    """The question, with a button for each answer. A click sets the controls."""
    with st.container(border=True, key="question"):
        st.subheader("One question before the answer", anchor=False)
        st.markdown(literal(str(question)))
        row = st.container(horizontal=True)
        for place, (text, answer) in enumerate(question.answers.items()):
            row.button(literal(text), key=f"answer.{place}", on_click=_answer, args=(answer, key))
        st.caption(f"You can change this later, under “{FOLD}” in the sidebar.")


def _answer(answer: Mapping[str, Any], key: str) -> None:
    state = st.session_state
    if "subject" in answer:
        state[f"{key}_subject"], state[f"{key}_anew"] = answer["subject"], "independent" in answer
    elif "paired" in answer or "independent" in answer:
        state[f"{key}_subject"] = _ROWS if "paired" in answer else _INDEPENDENT
    if "strata" in answer:
        state[f"{key}_strata"] = answer["strata"] or _NONE
    if "counts" in answer:
        state[f"{key}_counts"] = list(answer["counts"]) or [_NONE]
