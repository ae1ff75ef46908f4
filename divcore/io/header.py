"""Where the table starts among a file's first rows, and what its columns are called."""

import re
from collections import Counter
from dataclasses import dataclass

from divcore.errors import InputError
from divcore.io import limits
from divcore.io.cells import is_comment, kind
from divcore.io.grid import Row
from divcore.wording import counted, quoted

HEAD_ROWS = 500
ROW_NAMES = "Row name"

_JUDGED_COLUMNS = 30
_SPOILED = re.compile(r"(?i)([<>≤≥~≈]=?|about|approx\.?|ca\.) ?[-.,\d]+$|[-.,\d]+[*?]+$")
_UNIT = re.compile(
    r"[(\[{<].*[)\]}>]|units?|[-%°1]|°?[CFK]|[kcmµμunp]?(g|m|s|[lL]|M|mol|V|A|W|J|N|Pa|Hz)[²³23]?"
    r"|sec|min|h|days?|years?|ppm|mmHg|bpm|a\.u\.|\w{1,4}/\w{1,3}|USD|EUR|[$€£]"
)


class NoNumbers(InputError):
    """A file or a sheet holds no table of numbers."""


@dataclass(frozen=True)
class Header:
    """The columns' names, and the index of the first row of data."""

    names: list[str]  # empty without a header
    start: int
    notes: tuple[str, ...]


class _Head:
    """A file's first rows, with the kind of each cell and of each column."""

    def __init__(self, rows: list[Row], separator: str | None) -> None:
        self.separator, self.spaced = separator, separator == " "
        self.rows = [[cell.strip() for cell in row] for _, row in rows]
        self.kinds = [[kind(cell) for cell in row[:_JUDGED_COLUMNS]] for row in self.rows]
        self.records = [
            i
            for i, row in enumerate(self.rows)
            if "number" in self.kinds[i] and not is_comment(row)
        ]
        if self.spaced and len(self.records) > 1:
            # Spaces also split a title, and “Results of trial 7” then looks like a long record.
            first, *rest = self.records
            longest = max(len(self.rows[i]) for i in rest)
            if len(self.rows[first]) > longest and self.kinds[first].count("text") > 1:
                self.records = rest
        tally = Counter(pair for i in self.records for pair in enumerate(self.kinds[i]))
        self.used = {j for j, what in tally if what != "empty"}
        self.numeric = {j for j in self.used if tally[j, "number"] >= max(1, tally[j, "text"])}
        self.records = [i for i in self.records if self.count(i, "number")] or self.records
        self.labels = Counter(
            (j, cell.casefold())
            for i in self.records
            for j, cell in enumerate(self.rows[i][:_JUDGED_COLUMNS])
            if cell and j not in self.numeric
        )

    def count(self, i: int, what: str) -> int:
        """How many cells of one kind row ``i`` has in the numeric columns."""
        return sum(found == what for j, found in enumerate(self.kinds[i]) if j in self.numeric)

    def values(self, i: int) -> list[str]:
        """What row ``i`` has written in the numeric columns."""
        return [cell for j, cell in enumerate(self.rows[i]) if j in self.numeric and cell]

    def filled(self, i: int) -> int:
        return sum(found != "empty" for j, found in enumerate(self.kinds[i]) if j in self.used)

    def has_label(self, i: int) -> bool:
        """Whether row ``i`` shares a group label with another record."""
        own = i in self.records
        return any(self.labels[j, cell.casefold()] > own for j, cell in enumerate(self.rows[i]))

    def is_names(self, i: int) -> bool:
        worded = "text" in self.kinds[i] and not self.count(i, "number")
        return worded and not self.has_label(i)

    def words(self, i: int) -> list[str]:
        """Row ``i`` without the mark of a comment, as NumPy and gnuplot write a header."""
        row = self.rows[i]
        if not is_comment(row) or (row[0] == "#" and not self.spaced):  # a column called “#”
            return row
        return [cell for cell in [row[0].lstrip("# ")] if cell] + row[1:]

    def width(self, start: int) -> int:
        """How many cells the fullest of the first records from ``start`` on spans."""
        rows = [self.rows[i] for i in self.records if i >= start][:5]
        return max((j + 1 for row in rows for j, cell in enumerate(row) if cell), default=0)


def find_header(rows: list[Row], header: bool | None, separator: str | None = None) -> Header:
    """Find the header, if there is one. ``separator`` is None for a sheet."""
    limits.check_shape(0, max((len(row) for _, row in rows), default=0))
    head = _Head(rows, separator)
    if not any(map(any, head.rows)):
        raise NoNumbers("The file is empty, apart from blank lines or cells.")
    if not head.records:  # the numbers may yet come, further down or further right
        top = max(range(len(head.rows)), key=lambda i: sum(map(bool, head.rows[i])))
        return Header([], top, ()) if header is False else Header(head.rows[top], top + 1, ())
    first = _first_record(head)
    line = _names_row(head, first)
    if line is None:
        line = first if header or _numbers_are_names(head, first) else None
    elif head.count(first, "text") and not any(head.rows[first - 1]):
        line = first if head.filled(line) < head.filled(first) else line  # “time, 10, 20”
    if line is None or header is False:
        start = line if line is not None else _first_row(head, first)
        notes = [] if header is False else [f"Found no header, so line {rows[start][0]:,} is data."]
        return Header([], start, (*_skipped(rows[:start]), *notes))
    start, notes = line + 1, _skipped(rows[:line])
    if start < first and _is_units(head, start):
        notes.append(f"Skipped line {rows[start][0]:,}, which holds units or a rule.")
        start += 1
    return Header([ROW_NAMES] * _has_row_names(head, line) + head.words(line), start, tuple(notes))


def _first_record(head: _Head) -> int:
    """The first row with numbers, not counting settings such as “Rate, 100” above a header."""
    first = head.records[0]
    for i in range(first + 1, head.records[-1]):
        if not (head.is_names(i) and head.count(i, "text")):
            continue
        above = [j for j in head.records if j < i]
        below = head.records[len(above) :]
        if any(head.kinds[j][0] in ("number", "missing") or head.has_label(j) for j in above):
            break
        wider = head.filled(i) > max(map(head.filled, above))
        apart = not any(head.rows[i - 1]) or head.has_label(below[0]) or 0 in head.numeric
        if head.filled(i) >= head.filled(below[0]) and (
            wider or (apart and len(above) < len(below))
        ):
            first = below[0]
    return first


def _names_row(head: _Head, first: int) -> int | None:
    """Of the rows of words above the data, the last of the fullest."""
    width = head.width(first)
    candidates = [
        i
        for i in range(first)
        if head.is_names(i) and not (head.spaced and len(head.words(i)) > width)
    ]
    candidates = [i for i in candidates if not (i - 1 in candidates and _follows_header(head, i))]
    line = max(
        candidates, key=lambda i: (not is_comment(head.rows[i]), head.filled(i), i), default=None
    )
    if line is None or head.rows[line][0].startswith(("```", "sep=")):
        return None
    # A lone title is no header, and neither is a comment that does not fit the columns.
    names = head.words(line)
    if is_comment(head.rows[line]) and len(names) != width:
        return None
    lone = sum(map(bool, names)) == 1 and head.filled(first) > 1 and bool(names[0])
    return None if lone and not _has_row_names(head, line) else line


def _follows_header(head: _Head, i: int) -> bool:
    """Whether a row of words holds units or spoiled values, such as “<0.5”, rather than names."""
    spoiled = head.filled(i - 1) >= head.filled(i) and any(map(_SPOILED.match, head.values(i)))
    return spoiled or _is_units(head, i)


def _is_units(head: _Head, i: int) -> bool:
    cells = [cell for cell in head.rows[i] if cell]
    if cells and all(re.fullmatch("[-:+]{3,}", cell) for cell in cells):  # Markdown, psql
        return True
    # Single capitals are more often the names of columns: A, M, F.
    worded = any(kind(cell) == "text" and not re.fullmatch("[A-Z]", cell) for cell in cells)
    return worded and head.filled(i - 1) >= len(cells) and all(map(_UNIT.fullmatch, cells))


def _numbers_are_names(head: _Head, first: int) -> bool:
    """Whether the first record is a header after all: “time, 10, 20”, years, or 0, 1, 2."""
    if head.has_label(first):
        return False
    if head.count(first, "text"):
        return True
    names = head.values(first)
    below = [cell for i in head.records if i > first for cell in head.values(i)]
    if len(set(names)) < 2:
        return False
    if names == [str(j) for j in range(len(names))]:
        return sum(cell.lstrip("-").isdigit() for cell in below) < 0.6 * len(below)
    years = all(re.fullmatch(r"(19|20)\d\d", name) for name in names)
    return years and not any(re.fullmatch(r"[12]\d{3}", cell) for cell in below)


def _first_row(head: _Head, first: int) -> int:
    """Without a header, the data may start with rows whose value is missing."""
    while first and (head.has_label(first - 1) or set(head.kinds[first - 1]) == {"missing"}):
        first -= 1
    return first


def _has_row_names(head: _Head, line: int) -> bool:
    """R leaves the column of row names out of the header."""
    names, below = head.words(line), [head.rows[i] for i in head.records if i > line]
    firsts = [row[0] for row in below]
    numbers = [(len(cell), cell) for cell in firsts if cell.isdigit()]
    # An unquoted decimal comma adds a cell to every row too.
    if head.separator == "," and all(re.fullmatch(r"-?\d+,\d+", ",".join(r[-2:])) for r in below):
        return False
    return (
        {len(row) for row in below} == {len(names) + 1}
        and any(row[-1] for row in below)
        and len(set(firsts)) == len(firsts)
        # Under a one-word title, two columns of counts must not pass for names and values.
        and (len(names) > 1 or numbers == sorted(numbers))
        and all(cell.isdigit() or kind(cell) == "text" for cell in firsts)
    )


def _skipped(rows: list[Row]) -> list[str]:
    texts = [text for _, row in rows if (text := " ".join(row).strip())]
    if not texts:
        return []
    return [f"Skipped {counted(len(texts), 'line')} above the table, from {quoted(texts[0])}."]
