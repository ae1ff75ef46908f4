"""The user's choices on how to read a file. Whatever is left open is guessed."""

from collections.abc import Collection
from dataclasses import dataclass
from numbers import Integral

from divcore.errors import InputError
from divcore.io.cells import is_number
from divcore.wording import quoted

# NUL is removed from the text, so as a separator it leaves each line whole.
NONE = "\0"
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|", "none": NONE}


@dataclass(frozen=True)
class Options:
    """The options of `read_table`, checked."""

    sheet: str | None = None
    header: bool | None = None
    header_row: int | None = None
    last_row: int | None = None
    skip_rows: Collection[int] = ()
    keep_rows: Collection[int] = ()
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    minutes_first: bool | None = None
    below: Collection[str] = ()
    above: Collection[str] = ()
    missing: Collection[str] = ()
    suspects: str | None = None
    one_sample: bool = False

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be “.” or “,”, not {quoted(self.decimal)}.")
        if self.suspects not in (None, "drop", "keep"):
            raise InputError(f"Set suspects to “drop” or “keep”, not {quoted(self.suspects)}.")
        if (mark := self.delimiter) and (len(mark) > 1 or mark in '"\r\n' or not mark.isascii()):
            raise InputError(f"The separator must be one character, not {quoted(mark)}.")
        if not all(isinstance(rows, Collection) for rows in (self.skip_rows, self.keep_rows)):
            raise InputError("Give the rows to skip or keep as a list of line numbers.")
        for line in (self.header_row, self.last_row, *self.skip_rows, *self.keep_rows):
            if line is not None and not (isinstance(line, Integral) and 0 < line < 2**31):
                raise InputError(f"Lines are whole numbers that count from 1, not {quoted(line)}.")
        for words in (self.below, self.above, self.missing):
            listed = isinstance(words, Collection) and not isinstance(words, str)
            if not (listed and all(isinstance(w, str) and w and not is_number(w) for w in words)):
                raise InputError("Give below, above and missing as lists of words, not numbers.")
        if len(self.sides) < len({*self.below}) + len({*self.above}) + len({*self.missing}):
            raise InputError("Name each word only once in below, above and missing, in any case.")
        if self.header_row and self.header is False:
            raise InputError("A header row was given for a table with no header. Set only one.")
        if self.last_row and self.last_row <= (self.header_row or 0):
            raise InputError("The last row must be below the header row.")

    @property
    def sides(self) -> dict[str, int]:
        """The words that the user explained, in lower case: -1 below, 1 above and 0 missing."""
        lists = {-1: self.below, 1: self.above, 0: self.missing}
        return {word.strip().lower(): side for side, words in lists.items() for word in words}

    @property
    def delimiter(self) -> str | None:
        """The separator as a character, though it may be given by name."""
        return self.separator and SEPARATORS.get(self.separator, self.separator)
