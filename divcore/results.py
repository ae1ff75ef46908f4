"""What all results share: they print as sentences, and show as tables in a notebook."""

from abc import ABC, abstractmethod
from html import escape

import pandas as pd


class Result(ABC):
    """Subclasses are dataclasses with ``frozen=True, eq=False, repr=False``."""

    notes: tuple[str, ...]

    @abstractmethod
    def sentences(self) -> list[str]:
        """The finding in plain text, the answer first."""

    def tables(self) -> dict[str, pd.DataFrame]:
        """Tables for people to read, by title."""
        return {}

    def __repr__(self) -> str:
        tables = [
            f"{title}\n{table.to_string(index=False)}" for title, table in self.tables().items()
        ]
        notes = "\n".join(f"Note: {note}" for note in self.notes)
        return "\n\n".join(filter(None, ["\n".join(self.sentences()), *tables, notes]))

    def _repr_html_(self) -> str:
        parts = [f"<p>{escape(' '.join(self.sentences()))}</p>"]
        for title, table in self.tables().items():
            parts += [f"<h4>{escape(title)}</h4>", table.to_html(index=False)]
        return "\n".join(parts + [f"<p><small>{escape(note)}</small></p>" for note in self.notes])
