"""What the user says of a table, what is made of it, and the question where that is unclear."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from divcore.errors import InputError


@dataclass(frozen=True)
class Choices:
    """The user's own word on the design. None leaves a part to be proposed.

    ``independent`` rules out pairs and proposed strata. Beside a ``subject``, it says that each
    group has subjects of its own, even if they are numbered alike. False and () mean "none".
    """

    subject: str | None = None
    strata: str | Literal[False] | None = None
    counts: tuple[str, ...] | None = None
    paired: bool = False
    independent: bool = False

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that are taken, and so are neither the values nor the groups."""
        return tuple(name for name in (self.subject, self.strata, *(self.counts or ())) if name)


@dataclass(frozen=True)
class Selection:
    """Where the samples are.

    Attributes
    ----------
    columns
        The values: one column with a ``group``, a column for each sample, or one for each file.
    counts
        The column of frequencies, or in a table without a ``group`` one for each sample.
    chosen
        Two of the samples. Among groups, None stands for all the others. Empty for them all.
    reason
        Why the counts were taken as counts, if the user did not say so.
    across
        Whether the columns of counts are the levels. The one of ``columns`` then names the samples.
    """

    columns: tuple[str, ...]
    group: str | None = None
    counts: tuple[str, ...] = ()
    chosen: tuple[str | None, ...] = ()
    reason: str = ""
    across: bool = False


@dataclass(frozen=True)
class DesignColumns:
    """The options of ``with_design``, and notes that say where they came from."""

    subject: str | None = None
    strata: str | None = None
    paired: bool = False
    nested: bool = False
    notes: tuple[str, ...] = ()


class Question(InputError):
    """The table can be read in several ways. Each answer has the choices that give it."""

    def __init__(self, text: str, answers: Mapping[str, Mapping[str, Any]]) -> None:
        super().__init__(text)
        self.answers = answers
