"""Where the table is among a file's first rows: the largest block, and the row that heads it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median_low

from divcore.errors import InputError
from divcore.io.cells import Kind, Row, is_comment, kind
from divcore.io.options import Options
from divcore.wording import listing, quoted

HEAD_ROWS = 500
ROW_NAMES = "Row name"

_JUDGED_COLUMNS, _MOST_SETTINGS = 30, 20
_KINDS: tuple[Kind, ...] = ("number", "date", "text")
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


class _Head:
    """The rows with the kind of each cell. A record is a row that holds a number or a date."""

    def __init__(self, rows: list[Row], separator: str | None) -> None:
        self.lines, self.separator = [line for line, _ in rows], separator
        self.rows = [[cell.strip() for cell in row] for _, row in rows]
        self.kinds = [[kind(cell) for cell in row[:_JUDGED_COLUMNS]] for row in self.rows]
        self.filled = [len(kinds) - kinds.count("empty") for kinds in self.kinds]
        valued = (i for i, kinds in enumerate(self.kinds) if {"number", "date"} & {*kinds})
        self.records = [i for i in valued if not is_comment(self.rows[i])]
        # In a single column no number stands beside a word, such as BDL, to show that it is data.
        single = max(map(len, self.rows), default=0) == 1
        others = [i for i, row in enumerate(self.rows) if single and row != self.rows[0]]
        self.counted = {*self.records, *others}
        self.labels = Counter(label for i in self.counted for label in self.words(i))

    def words(self, i: int) -> list[tuple[int, str]]:
        return [(j, self.rows[i][j].casefold()) for j, k in enumerate(self.kinds[i]) if k == "text"]

    def has_label(self, i: int) -> bool:
        """Whether row ``i`` shares a word with other records, as the rows of a group do."""
        return any(self.labels[label] > (i in self.counted) for label in self.words(i))

    def names(self, i: int) -> list[str]:
        """Row ``i`` without the mark of a comment, as NumPy and gnuplot write a header."""
        row = self.rows[i]
        if not is_comment(row) or (row[0] == "#" and self.separator != " "):  # a column called “#”
            return row
        return [cell for cell in [row[0].lstrip("# ")] if cell] + row[1:]


class _Block:
    """A run of records and what is regular in them, judged past any titles at their start."""

    def __init__(self, head: _Head, records: list[int]) -> None:
        self.head, self.records = head, records
        self.typical = records[min((len(records) + 1) // 3, _MOST_SETTINGS) :][:50]
        tally = Counter(cell for i in self.typical for cell in enumerate(head.kinds[i]))
        kinds = {j: max(_KINDS, key=lambda k: tally[j, k]) for j, k in tally if k in _KINDS}
        self.values = {j: found for j, found in kinds.items() if found != "text"}
        self.used, self.most = kinds.keys(), max(head.filled[i] for i in self.typical)
        self.width = median_low(head.filled[i] for i in self.typical)

    def misfits(self, i: int) -> bool:
        """Whether row ``i`` has a word where values belong."""
        cells = enumerate(self.head.kinds[i])
        return any(k in ("text", "date") and self.values.get(j, k) != k for j, k in cells)

    def fits(self, i: int) -> bool:
        """Whether row ``i`` has values, or marks for missing ones, in most of their columns."""
        found = sum(k != "empty" for j, k in enumerate(self.head.kinds[i]) if j in self.values)
        return not self.misfits(i) and 2 * found > len(self.values)

    def heading(self, first: int) -> int | None:
        """Of the rows of words just above the record ``first``, the one that names most columns."""
        head, scores = self.head, dict[int, tuple[int, ...]]()
        for i in range(max((k + 1 for k in head.records if k < first), default=0), first):
            cells = [cell for cell in head.names(i)[:_JUDGED_COLUMNS] if cell]
            close = all(head.filled[i:first]) and (len(cells) > 1 or not head.rows[i][0])
            covers = len(cells) >= self.width or close or _has_row_names(head, i, self.records)
            if is_comment(head.rows[i]) or head.separator == " ":  # prose has a cell for each word
                covers = covers and len(cells) <= self.most
            worded = head.words(i) and not head.rows[i][0].startswith(("```", "sep="))
            if covers and worded and not head.has_label(i) and (self.misfits(i) or not scores):
                named = not all(map(_UNIT.fullmatch, cells)) and not is_comment(head.rows[i])
                # Titles and settings have one or two cells, and stand above the header.
                over = [c for j, c in enumerate(head.names(i)) if c and j in self.used]
                scores[i] = (named, len(over), len({*over}), i if len(cells) < 3 else -i)
        return max(scores, key=scores.__getitem__, default=None)

    def full_heading(self, first: int) -> int | None:
        line = self.heading(first)
        full = line is not None and self.misfits(line) and self.head.filled[line] >= self.width - 1
        return line if full else None

    def is_data(self, i: int) -> bool:
        """Whether a row with no number is data all the same: its label recurs, or it says NA."""
        head = self.head
        gaps = "missing" in head.kinds[i] and not all(
            map(_UNIT.fullmatch, filter(None, head.rows[i]))
        )
        return i not in head.records and (head.has_label(i) or (gaps and not self.misfits(i)))


def find_header(rows: list[Row], options: Options, separator: str | None) -> Header:
    """Place the table. With a header row in the ``options``, the ``rows`` start there."""
    head, given = _Head(rows, separator), options.header_row
    if given and not (rows and head.lines[0] == given and any(head.rows[0])):
        raise InputError(f"Line {given:,} is empty, so it cannot be the header row.")
    if not any(map(any, head.rows)):
        raise NoNumbers("The file is empty, apart from blank lines or cells.")
    head.records = [i for i in head.records if i or not given]
    if not head.records:  # the numbers may yet come, further down or further right
        top = 0 if given else max(range(len(rows)), key=lambda i: sum(map(bool, head.rows[i])))
        if options.header is False:
            return Header([], None, head.lines[top])
        return Header(head.rows[top], head.lines[top], head.lines[top] + 1)
    block, end = _largest_block(head, options)
    line, start = (0, block.records[0]) if given else _find_names(block, options)
    for i in reversed(range(0 if line is None else line + 1, start)):
        if block.is_data(i):
            start = i
        elif head.filled[i] or line is None:  # under a header, a blank row ends nothing
            break
    if options.header is False and line is not None:
        start, line = line, None
    span = [*head.lines, head.lines[-1] + 1][start], end and head.lines[end] - 1
    if line is None:
        return Header([], None, *span)
    names = [ROW_NAMES] if _has_row_names(head, line, block.records) else []
    return Header(names + _told_apart(head, line), head.lines[line], *span)


def _largest_block(head: _Head, options: Options) -> tuple[_Block, int | None]:
    """The largest table and the row after it. A blank line and a new heading start another."""
    records, starts = head.records, {0: _Block(head, head.records[:6]).heading(head.records[0])}
    for place, (last, first) in enumerate(pairwise(records), 1):
        if first > last + 2 and not (options.header_row and options.last_row):
            line, own = _Block(head, records[place:][:6]).full_heading(first), starts[max(starts)]
            # The header may just be repeated, as on each page of a printout.
            new = [
                i for i in range(last + 1, first) if head.rows[i] not in head.rows[: (own or 0) + 1]
            ]
            if (
                line is not None
                and not all(head.filled[last:line])
                and any(head.filled[i] for i in new)
            ):
                starts[place] = line
    blocks = [records[a:b] for a, b in pairwise([*starts, len(records)])]
    sizes = [sum(head.kinds[i].count("number") + 0.01 for i in block) for block in blocks]
    best = 0 if options.header_row else max(range(len(blocks)), key=lambda k: (sizes[k], k))
    rivals = [
        f"{head.lines[line]}"
        for line, block, size in zip(starts.values(), blocks, sizes, strict=True)
        if line is not None and len(block) > 2 and 4 * size > sizes[best]
    ]
    if len(rivals) > 1 and not options.header_row:
        raise InputError(
            f"There are {len(rivals)} tables, headed by lines {listing(rivals[:9])}. "
            "Set the header row to the one that you want."
        )
    end = head.filled.index(0, blocks[best][-1]) if blocks[best + 1 :] else None
    return _Block(head, blocks[best]), end


def _past_titles(block: _Block, options: Options) -> tuple[int | None, list[int]]:
    """A block's row of words and the records below it. Titles above that may hold numbers too."""
    head, records = block.head, block.records
    line, grouped = block.heading(records[0]), all(map(head.has_label, block.typical[:3]))
    for first in block.records[1:_MOST_SETTINGS]:
        later, above = block.full_heading(first), [i for i in records if i < first]
        if later is None or (line is not None and head.rows[later] == head.rows[line]):
            continue
        headed = line is not None and head.filled[line] >= block.width
        odd = any(block.misfits(i) or (grouped and not head.has_label(i)) for i in above)
        settings = head.kinds[above[0]][0] == "text" or not all(map(block.fits, above))
        slip = any(re.match(r"\W*\d", cell) for cell in head.rows[later])  # “4.5 mg”
        if odd or (settings and not headed):
            line, records = later, records[len(above) :]
        elif len(above) < min(4, len(records) / 2) and options.header is None and not slip:
            raise _doubt(head, later, line)
    return line, records


def _find_names(block: _Block, options: Options) -> tuple[int | None, int]:
    """The header, if any, and the first row of the data. A header may hold numbers."""
    head, (line, records) = block.head, _past_titles(block, options)
    first = next((i for i in records[:_MOST_SETTINGS] if block.fits(i)), records[0])
    top = records[max(0, records.index(first) - 1)]  # the last title, or a header: “time, 10, 20”
    covers = block.width - (not head.rows[top][0]) <= head.filled[top] <= block.most
    if head.separator != " " and len(block.values) > 1:  # a note may stand beside the names
        covers = covers or block.values.keys() <= dict(head.words(top)).keys()
    mixed = covers and block.misfits(top) and not head.has_label(top)
    headed = line is not None and head.filled[line] >= block.width
    adjoins = headed and all(head.filled[line:top])
    if options.header is None and not head.has_label(first):
        below = [i for i in records if i > first]
        oddness = _oddness(head, first, below[: max(5, len(below) - 3)][:60])  # not any totals
        if oddness == 1 and headed and line == first - 1 and not any(head.filled[:line]):
            return line, first
        if oddness == 1 or (oddness and adjoins):
            raise _doubt(head, first, top if mixed else line)
        if oddness:
            return first, first + 1
    if mixed and not adjoins:
        return top, top + 1
    if line is None and options.header:
        return first, first + 1
    titles = not headed and (block.misfits(top) or not all(head.filled[top:first]))
    return (None, first) if titles and not head.has_label(top) else (line, records[0])


def _oddness(head: _Head, i: int, below: list[int]) -> int:
    """Signs that a row's numbers are names, such as doses or years: 0, 1 for some, 2 for enough."""
    names = {j: head.rows[i][j] for j, found in enumerate(head.kinds[i]) if found == "number"}
    if {name[0] for name in names.values()} in ({"<", ">"}, {"<", "≥"}, {"≤", ">"}):
        return 1  # “<40” and “≥40”
    values = [value for name in names.values() for value in _numbers([name])]
    columns = [_numbers("".join(head.rows[k][j : j + 1]) for k in below) for j in names]
    if not (names and len(values) == len(names) and all(columns)):
        return 0
    whole = all(name.isdigit() for name in names.values())
    if whole and all(1900 <= v < 2100 for v in values):
        return 0 if any(1000 <= v < 3000 for column in columns for v in column) else 2
    if len({*values}) < max(2, len(values)) or sorted(values) not in (values, values[::-1]):
        return 0
    fractions = whole and all(sum(v % 1 > 0 for v in c) > 0.6 * len(c) for c in columns)
    far = sum(
        len(c) > 4 and max(min(c) - v, v - max(c)) > max(c) - min(c) > 0
        for v, c in zip(values, columns, strict=True)
    )
    counting = values == [*range(len(values))] or values[:4] == [1, 2, 3, 4]
    # “shop, 1, 2, 3, 4, 5” heads ratings. Fewer rows are turned, and the levels become a column.
    steps = {b - a for a, b in pairwise(values)}
    scale = whole and len(values) > 3 and min(values) <= 1 and steps in ({1}, {-1})
    if scale and names.keys() == {*range(1, len(values) + 1)} and 2 * len(below) >= len(values):
        return 2 if len(values) > 4 or far or fractions else 1
    mostly_far = far >= max(2, len(values) / 2)
    if mostly_far + fractions + counting > 1:
        return 2
    # Two whole numbers may well start a table of fractions, unless something stands above them.
    outside = all(not min(c) <= v <= max(c) for v, c in zip(values, columns, strict=True))
    unusual = far or (outside and 0 in values) or len(values) > 2 or any(head.filled[:i])
    return int(mostly_far or (fractions and len(below) > 4 and unusual))


def _told_apart(head: _Head, line: int) -> list[str]:
    """Names that repeat get the heading that spans them from the row above: “Control pre”."""
    names, above = head.names(line), head.rows[line - 1] if line else []
    if len({*names}) == len(names) or not 1 < sum(map(bool, above)) <= len(names) / 2:
        return names
    spans: Iterable[str] = accumulate(above + [""] * len(names), lambda last, cell: cell or last)
    return [f"{span} {name}".strip() for span, name in zip(spans, names, strict=False)]


def _numbers(cells: Iterable[str]) -> list[float]:
    return [float(c.replace(",", ".")) for c in cells if re.fullmatch(r"-?\d+([.,]\d+)?", c)]


def _doubt(head: _Head, i: int, other: int | None) -> InputError:
    otherwise = "say that there is no header" if other is None else f"to {head.lines[other]:,}"
    return InputError(
        f"Line {head.lines[i]:,}, {quoted(' '.join(head.rows[i]))}, could be the columns' names or "
        f"data. Set the header row to {head.lines[i]:,} if it is names, or else {otherwise}."
    )


def _has_row_names(head: _Head, line: int, records: list[int]) -> bool:
    """R leaves the column of row names out of the header."""
    names, below = head.names(line), [head.rows[i] for i in records if i > line]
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
