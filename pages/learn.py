"""Learn: six short lessons, for a projector or a link."""

import streamlit as st

from divcore.lessons.syllabus import LESSONS
from divcore.ui.controls import choice
from divcore.ui.display import input_errors
from divcore.ui.lesson_controls import LESSON_CONTROLS
from divcore.ui.lesson_stage import STYLE
from divcore.ui.navigation import open_page

open_page()
st.html(STYLE)

with st.container(key="stage"):
    name = choice("Lesson", LESSONS, "lesson", wrap=True, label_visibility="collapsed")
    lesson = LESSONS[name]
    st.container(key="idea").markdown(lesson.idea)
    with st.container(), input_errors():
        LESSON_CONTROLS[name]()
    st.markdown("\n".join(["**Try this**\n", *(f"1. {line}" for line in lesson.questions)]))
    st.caption("Everything here is simulated. The page's address brings back this very view.")
