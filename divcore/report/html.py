"""Any result as one HTML file that opens offline."""

from collections.abc import Iterable, Mapping

import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader
from plotly.offline import get_plotlyjs

from divcore.figures.theme import caption, toolbar
from divcore.results import Result
from divcore.version import __version__


def html_report(
    title: str,
    result: Result,
    charts: Iterable[go.Figure],
    *,
    methods: str,
    references: Iterable[str],
    settings: Mapping[str, object],
) -> str:
    """The result's sentences, notes and tables, with interactive charts. All text is escaped."""
    templates = Environment(loader=PackageLoader("divcore.report", "."), autoescape=True)
    drawn = [
        {"json": figure.to_json(), "caption": caption(figure), "config": toolbar(figure)}
        for figure in charts
    ]
    return templates.get_template("report.html").render(
        title=title,
        sentences=result.sentences(),
        notes=result.notes,
        charts=drawn,
        tables=result.tables(),
        methods=methods,
        references=references,
        settings={**settings, "divcore version": __version__},
        plotly=get_plotlyjs(),
    )
