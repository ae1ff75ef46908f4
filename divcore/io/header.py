"""Where the table is among a file's first rows: the largest block, and the row that heads it."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_low

from divcore.errors import InputError
from divcore.io.cells import LIMIT, Row, is_comment, kind
from divcore.io.options import Options
from divcore.wording import listing, quoted

HEAD_ROWS = 500
ROW_NAMES = "Row name"
ABOVE, BELOW, UNITS = "above the table", "below the table", "of units or further headings"

_JUDGED_COLUMNS, _MOST_SETTINGS = 30, 20
_UNIT = re.compile(
    r"[(\[{<].*[)\]}>]|units?|[-%°1]|°[CF]|[kcmµμunp]?(g|m|s|[lL]|mol|Pa|Hz)[²³23]?|[kmµμn][MVAW]"
    r"|sec|min|h|days?|years?|ppm|mmHg|bpm|a\.u\.|\w{1,4}/\w{1,3}|USD|EUR|[$€£]|[-:+]{3,}"
)


class NoNumbers(InputError):
    """A file or a sheet holds no table of numbers."""


@dataclass(frozen=True)
class Header:
    """The columns' names and their line, if any, and the first and last lines of the data."""

    names: list[str]
    line: int | None
    start: int
    end: int | None = None
    left_out: dict[int, str] = field(default_factory=dict)


class _Head:
    """The rows with the kind of each cell. A record is a row that holds a number or a date."""

    def __init__(self, rows: list[Row], spaced: bool) -> None:
        self.lines, self.spaced = [line for line, _ in rows], spaced
        self.rows = [[cell.strip() for cell in row] for _, row in rows]
        self.kinds = [[kind(cell) for cell in row[:_JUDGED_COLUMNS]] for row in self.rows]
        self.filled = [len(kinds) - kinds.count("empty") for kinds in self.kinds]
        valued = (i for i, kinds in enumerate(self.kinds) if {"number", "date"} & {*kinds})
        self.records = [i for i in valued if not is_comment(self.rows[i])]
        self.labels = Counter(label for i in self.records for label in self.words(i))

    def words(self, i: int) -> list[tuple[int, str]]:
        return [(j, self.rows[i][j].casefold()) for j, k in enumerate(self.kinds[i]) if k == "text"]

    def has_label(self, i: int) -> bool:
        """Whether row ``i`` shares a word with other records, as the rows of a group do."""
        return any(self.labels[label] > (i in self.records) for label in self.words(i))

    def misfits(self, i: int, block: list[int]) -> int:
        """How many words or dates row ``i`` has in columns where a block mostly has numbers."""
        kinds = Counter(cell for k in block[:50] for cell in enumerate(self.kinds[k]))
        return sum(
            found in ("text", "date")
            and kinds[j, "number"] + kinds[j, "date"] > 2 * kinds[j, found]
            for j, found in enumerate(self.kinds[i])
        )

    def width(self, block: list[int]) -> int:
        return median_low(self.filled[i] for i in block[1:6] or block)

    def names(self, i: int) -> list[str]:
        """Row ``i`` without the mark of a comment, as NumPy and gnuplot write a header."""
        row = self.rows[i]
        if not is_comment(row) or (row[0] == "#" and not self.spaced):  # a column called “#”
            return row
        return [cell for cell in [row[0].lstrip("# ")] if cell] + row[1:]

    def heading(self, block: list[int]) -> int | None:
        """Of the rows of words just above a block, the one that names most of its columns."""
        first, width = block[0], self.width(block)
        scores = {}
        for i in range(max((k + 1 for k in self.records if k < first), default=0), first):
            cells = [cell for cell in self.names(i)[:_JUDGED_COLUMNS] if cell]
            close = all(self.filled[i:first]) and (len(cells) > 1 or not self.rows[i][0])
            fits = len(cells) >= width or close or _has_row_names(self, i, block)
            if is_comment(self.rows[i]) or self.spaced:  # prose has a cell for each word
                fits = fits and len(cells) <= max(self.filled[k] for k in block[:5])
            if fits and cells and not cells[0].startswith(("```", "sep=")) and self.words(i):
                names = not all(map(_UNIT.fullmatch, cells)) and not is_comment(self.rows[i])
                # Titles and settings have one or two cells, and stand above the header.
                order = i if len(cells) < 3 else -i
                if not self.has_label(i) and (not scores or self.misfits(i, block) or close):
                    scores[i] = (names, len(cells), len({*cells}), order)
        return max(scores, key=scores.__getitem__, default=None)


def find_header(rows: list[Row], options: Options, separator: str | None) -> Header:
    """Place the table. With a header row in the ``options``, the ``rows`` start there."""
    head, given = _Head(rows, separator == " "), options.header_row
    if given and not (rows and head.lines[0] == given and head.filled[0]):
        raise InputError(f"Line {given:,} is empty, so it cannot be the header row.")
    if not any(map(any, head.rows)):
        raise NoNumbers("The file is empty, apart from blank lines or cells.")
    head.records = [i for i in head.records if i or not given]
    block, end = _choose_block(head, options)
    if not block:  # the numbers may yet come, further down or further right
        top = 0 if given else max(range(len(rows)), key=lambda i: sum(map(bool, head.rows[i])))
        block, line = [top + (options.header is not False)], top
    else:
        line = 0 if given else _header_line(head, block, options)
    start = first = block[0] + (line == block[0] and options.header is not False)
    while start > (0 if line is None else line + 1) and _lacks_values(head, start - 1, block):
        start -= 1
    if options.header is False and line is not None:
        start, line = min(line, first), None
    reasons = {i: ABOVE if line is None or i < line else UNITS for i in range(start) if i != line}
    reasons |= dict.fromkeys(range(end or len(rows), len(rows)), BELOW)
    left_out = {head.lines[i]: why for i, why in reasons.items() if head.filled[i]}
    first_line = head.lines[start] if start < len(rows) else head.lines[-1] + 1
    last_line = end and head.lines[end] - 1
    if line is None:
        return Header([], None, first_line, last_line, left_out)
    names = [ROW_NAMES] * _has_row_names(head, line, block) + head.names(line)
    if separator == "," and all(_may_be_decimal(head.rows[i]) for i in block if i < len(rows)):
        names = head.names(line)
    return Header(names, head.lines[line], first_line, last_line, left_out)


def _choose_block(head: _Head, options: Options) -> tuple[list[int], int | None]:
    """The records of the largest table, and the row where the next one starts."""
    blocks = [head.records[:1]]
    for place, i in enumerate(head.records[1:], 1):
        if _starts_table(head, blocks[-1], head.records[place:], options):
            blocks.append([])
        blocks[-1].append(i)
    sizes = [sum(head.kinds[i].count("number") + 0.01 for i in block) for block in blocks]
    best = 0 if options.header_row else max(range(len(blocks)), key=lambda k: (sizes[k], k))
    rivals = [
        head.lines[line]
        for block, size in zip(blocks, sizes, strict=True)
        if len(block) > 2 and 4 * size > sizes[best] and (line := head.heading(block)) is not None
    ]
    if len(rivals) > 1 and not options.header_row:
        raise InputError(
            f"There are {len(rivals)} tables, headed by lines {listing([*map(str, rivals[:9])])}. "
            "Set the header row to the one that you want."
        )
    if options.header_row and options.last_row:
        return head.records, None
    if best + 1 == len(blocks):
        return blocks[best], None
    end = blocks[best][-1] + 1
    while end < blocks[best + 1][0] and _lacks_values(head, end, blocks[best]):
        end += 1
    return blocks[best], end


def _starts_table(head: _Head, above: list[int], below: list[int], options: Options) -> bool:
    """Whether the records ``above`` are titles, settings or another table than those ``below``."""
    last, first = above[-1], below[0]
    if first == last + 1 and len(above) > _MOST_SETTINGS:
        return False
    width, own, line = head.width(below), head.heading(above), head.heading(below)
    if line is not None and head.filled[line] >= width - 1 and head.misfits(line, below):
        if own is not None and head.rows[own] == head.rows[line]:  # a repeat, or a second table
            return any(
                head.rows[i] not in head.rows[:own] for i in range(last + 1, line) if head.filled[i]
            )
        if not all(head.filled[last:line]):
            return True
    else:
        line = None
    if options.header_row or len(above) > _MOST_SETTINGS:
        return False
    headed = own is not None and head.filled[own] >= width
    settings = all(head.kinds[i][0] == "text" and not head.has_label(i) for i in above)
    if line is None:
        apart = not all(head.filled[last:first]) or all(head.misfits(i, below) for i in above)
        lone = head.filled[last] == 1 and _oddness(head, last, below) > 0
        return (apart or lone) and not headed and all(head.filled[i] != width for i in above)
    narrow = all(head.filled[i] < head.filled[line] for i in above)
    if narrow or (settings and (not headed or head.has_label(first) or head.misfits(last, below))):
        return True
    if (settings or _oddness(head, last, below)) and len(above) < min(len(below), 4):
        raise _doubt(head, line, f"{head.lines[line if own is None else own]:,}")
    return False


def _header_line(head: _Head, block: list[int], options: Options) -> int | None:
    """The row of words above the block, unless its own first row is the header."""
    line, first = head.heading(block), block[0]
    headed = line is not None and head.filled[line] >= head.width(block)
    if options.header is False or (options.header and line is not None) or head.has_label(first):
        return line
    if options.header or (head.misfits(first, block[1:]) and not (headed and line == first - 1)):
        return first  # “time, 10, 20”
    oddness = _oddness(head, first, block[1:])
    if headed and line is not None and all(head.filled[line:first]):
        if oddness < 2:
            return line
    elif oddness != 1:
        return first if oddness else line
    raise _doubt(head, first, "" if line is None else f"{head.lines[line]:,}")


def _oddness(head: _Head, i: int, block: list[int]) -> int:
    """Signs that a row's numbers are names: 0 for none, 1 for some and 2 for enough."""
    names = {j: head.rows[i][j] for j, found in enumerate(head.kinds[i]) if found == "number"}
    if (
        len(names) > 1
        and len({*names.values()}) == len(names)
        and all(re.match(LIMIT, name) for name in names.values())
    ):
        return int(not any(re.match(LIMIT, cell) for k in block for cell in head.rows[k]))
    values = [value for name in names.values() if (value := _value(name)) is not None]
    columns = [
        [v for k in block if (v := _value("".join(head.rows[k][j : j + 1]))) is not None]
        for j in names
    ]
    rising = all(a < b for a, b in pairwise(values))
    if len(values) != len(names) or not (names and all(columns) and (rising or values[0] > 1900)):
        return 0
    whole = all(name.isdigit() for name in names.values())
    fractions = whole and all(
        sum(v % 1 > 0 for v in column) > 0.6 * len(column) for column in columns
    )
    far = sum(
        len(column) > 4 and max(min(column) - v, v - max(column)) > max(column) - min(column) > 0
        for v, column in zip(values, columns, strict=True)
    ) >= max(min(2, len(values)), len(values) / 2)
    years = whole and all(1900 <= v < 2100 for v in values)
    if years and not any(1000 <= v < 3000 for column in columns for v in column):
        return 2
    counting = values == [*range(len(values))] or (
        values[:4] == [1, 2, 3, 4] and (far or fractions)
    )
    if len(values) < 2 or not rising:
        return 0
    if far + fractions + counting > 1:
        return 2
    # Two whole numbers may well start a table of fractions, unless something stands above them.
    return int(far or (fractions and len(block) > 4 and (len(values) > 2 or any(head.filled[:i]))))


def _value(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if re.fullmatch(r"-?\d{1,99}([.,]\d+)?", cell) else None


def _doubt(head: _Head, i: int, other: str) -> InputError:
    otherwise = f"to {other}" if other else "to none (header=False, --no-header)"
    return InputError(
        f"Line {head.lines[i]:,}, {quoted(' '.join(head.rows[i]))}, could be the columns' names or "
        f"a row of data. Set the header row to {head.lines[i]:,} if it is names, or {otherwise}."
    )


def _lacks_values(head: _Head, i: int, block: list[int]) -> bool:
    """Whether a row with no number is data all the same: its label recurs, or it says NA."""
    missing = "missing" in head.kinds[i] and not all(
        map(_UNIT.fullmatch, filter(None, head.rows[i]))
    )
    absent = head.filled[i] > 0 and not head.misfits(i, block) and (missing or head.filled[i] > 1)
    return i not in head.records and not is_comment(head.rows[i]) and (head.has_label(i) or absent)


def _has_row_names(head: _Head, line: int, block: list[int]) -> bool:
    """R leaves the column of row names out of the header."""
    names, below = (
        head.names(line),
        [row for i in block if i > line for row in head.rows[i : i + 1]],
    )
    firsts = [row[0] for row in below if row]
    numbers = [(len(cell), cell) for cell in firsts if cell.isdigit()]
    return (
        {len(row) for row in below} == {len(names) + 1}
        and any(row[-1] for row in below)
        and len(set(firsts)) == len(firsts)
        # Under a one-word title, two columns of counts must not pass for names and values.
        and (len(names) > 1 or numbers == sorted(numbers))
        and all(cell.isdigit() or kind(cell) == "text" for cell in firsts)
    )


def _may_be_decimal(row: list[str]) -> bool:
    """An unquoted decimal comma adds a cell to every row, as row names do."""
    return bool(re.fullmatch(r"-?\d+,\d+", ",".join(row[-2:])))
