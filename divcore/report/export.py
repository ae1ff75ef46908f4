"""The one protocol for passing a result on: as JSON, as CSV tables, and as an HTML report."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

import pandas as pd

from divcore.report.formats import csv_bytes, json_text
from divcore.results import Result
from divcore.version import __version__

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

R = TypeVar("R", bound=Result)
# By file name without its ending: a label for people, and a function that makes the table.
Tables = dict[str, tuple[str, Callable[[], pd.DataFrame]]]
Charts = Iterable["Figure"]


class Download(NamedTuple):
    """A file's label on a page, and a function that makes its content."""

    label: str
    content: Callable[[], str | bytes]


@dataclass(frozen=True, eq=False)
class Export(ABC, Generic[R]):
    """A result, with whatever its files say of where it came from."""

    result: R

    @abstractmethod
    def record(self) -> dict[str, Any]:
        """Everything that a program may want of the result, but for its longest tables."""

    @abstractmethod
    def tables(self) -> Tables: ...

    def json(self) -> str:
        return json_text(self.record())

    def files(self) -> dict[str, Download]:
        """Every file by its name. None is made until it is asked for."""
        return {
            f"{name}.csv": Download(label, partial(_csv, make))
            for name, (label, make) in self.tables().items()
        }


class Report(Export[R]):
    """An export that has an HTML report too. Plotly and Jinja load only for that."""

    references: ClassVar[tuple[str, ...]]
    json_name: ClassVar[str] = "result.json"

    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def methods(self) -> str:
        """A paragraph for a paper's methods section."""

    @abstractmethod
    def settings(self) -> Mapping[str, object]:
        """What it takes to repeat the result."""

    @abstractmethod
    def charts(self) -> Charts: ...

    def parts(self) -> tuple[Result, ...]:
        """The results that the report tells, one after another."""
        return (self.result,)

    def files(self) -> dict[str, Download]:
        report, json = Download("Report", self.html), Download("JSON", self.json)
        return {"report.html": report, **super().files(), self.json_name: json}

    def cited(self) -> tuple[str, ...]:
        """The references that this result needs."""
        return self.references

    def html(self) -> str:
        """One file that opens offline, with interactive charts. All text is escaped."""
        from jinja2 import Environment, PackageLoader
        from plotly.offline import get_plotlyjs

        from divcore.figures.theme import caption, toolbar

        templates = Environment(loader=PackageLoader("divcore.report", "."), autoescape=True)
        parts = self.parts()
        return templates.get_template("report.html").render(
            title=self.title(),
            sentences=[sentence for part in parts for sentence in part.sentences()],
            notes=dict.fromkeys(note for part in parts for note in part.notes),
            charts=[
                {"json": figure.to_json(), "caption": caption(figure), "config": toolbar(figure)}
                for figure in self.charts()
            ],
            tables={title: rows for part in parts for title, rows in part.tables().items()},
            methods=self.methods(),
            references=self.cited(),
            settings={**self.settings(), "divcore version": __version__},
            plotly=get_plotlyjs(),
        )


def _csv(make: Callable[[], pd.DataFrame]) -> bytes:
    return csv_bytes(make())
