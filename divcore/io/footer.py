"""Which of a table's last rows are remarks, or summaries by their label."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Literal

from divcore.io.cells import is_comment, kind

FOOTER_ROWS = 12

_CLEAR = (
    r"(grand |sub)?totals?|sum|mean|average|avg|median|variance|m(in|ax)imum|count"
    r"|st(an)?d(ard)?\.? ?(dev(iation)?|err(or)?)?\.?|p[- ]?value|t[- ]?test"
    r"|summe|gesamt|mittelwert|stabw|moyenne|écart[- ]type|promedio|desv\. est\.?"
    r"|итого|среднее|合计|合計|平均"
)
# These are also people, states and countries.
_DOUBTFUL = r"s\.?d\.?|s\.?e\.?(m\.?)?|min|max|n|p|%? ?(cv|rsd) ?%?|iqr|range|(\d+ ?% )?ci"
_SUMMARY = re.compile(
    rf"(?i)(?:(?P<clear>{_CLEAR})(?P<more>[ _]\w.*)?|{_DOUBTFUL}) ?(\(.*\))? ?[:=]?"
)
_CREDIT = re.compile(r"(?i)(source|notes?|quelle):")

_Word = tuple[int, str]  # the place of a cell of text in its row, and the text
_Role = Literal["data", "labelled", "doubtful", "summary"]
_IsUnique = Callable[[int, str], bool]


def find_footer(above: list[list[str]], last: list[list[str]], is_unique: _IsUnique) -> list[int]:
    """The indices in ``last`` to skip. ``is_unique`` looks a label up in its whole column."""
    end = len(last)
    while end and _is_remark(last[end - 1], is_unique):
        end -= 1
    counts = Counter(word for row in above + last[:end] for word in _words(row))
    of_summaries = _summary_columns(counts, len(above) + end)
    roles = [_role(row, counts, of_summaries, is_unique) for row in last[:end]]
    tail = max((i + 1 for i, role in enumerate(roles) if role == "data"), default=0)
    worded = {place for row in above + last[:tail] for place, _ in _words(row)}

    def starts_footer(i: int) -> bool:
        known = [j for j in range(i, end) if roles[j] != "labelled"]
        place, label = _words(last[i])[0]
        if place not in worded:  # under the IDs 1, 2, 3, any word beside a known one will do
            beside = [j for j in known if _words(last[j])[0][0] == place]
            # Right of the numbers, words are more often comments on a row.
            clear = not any(last[i][:place]) or (i in known and "summary" in roles[i:])
            return label[0].isalpha() and clear and bool(beside)
        if "summary" in roles[i:]:
            return i in known and 2 * len(known) > end - i
        return len(known) == end - i > 1

    start = next(filter(starts_footer, range(tail, end)), end)
    # A summary with data below it is only a rare level, if its column holds levels: “average”.
    levels = {place for (place, _), count in counts.items() if count > 1} - of_summaries
    inner = [
        i
        for i in range(start)
        if roles[i] == "summary" and (i >= tail or not levels >= dict(_words(last[i])).keys())
    ]
    return [*inner, *range(start, len(last))]


def _role(
    row: list[str], counts: Counter[_Word], of_summaries: set[int], is_unique: _IsUnique
) -> _Role:
    """A label that recurs is a group, even one called Total, and its row is data."""
    words = _words(row)
    grouped = any(counts[word] > 1 for word in words)
    for place, label in words:
        match = _SUMMARY.fullmatch(label)
        if match and (is_unique(place, label) or (len(words) > 1 and place in of_summaries)):
            leads = not grouped and not any(row[:place])
            if match["clear"] and (leads or not match["more"]):  # “Total protein” may be data
                return "summary"
            return "data" if grouped else "doubtful"
    return "labelled" if words and not grouped else "data"


def _words(row: list[str]) -> list[_Word]:
    return [(place, cell.lower()) for place, cell in enumerate(row) if kind(cell) == "text"]


def _is_remark(row: list[str], is_unique: _IsUnique) -> bool:
    """Whether a row is a credit, or has a lone cell or a sentence and no number."""
    cells = [cell for cell in row if cell]
    prose = len(_words(row)) == len(cells) or is_comment(row)
    remark = prose and row[0] and len(row) > 1 and (len(cells) == 1 or len(row[0]) > 20)
    return bool(cells and (remark or _CREDIT.match(cells[0]))) and is_unique(0, cells[0])


def _summary_columns(counts: Counter[_Word], rows: int) -> set[int]:
    """The columns whose only words are a few summaries, as when each group has its Mean."""
    sizes = Counter(place for place, _ in counts.elements())
    others = {place for place, label in counts if not _SUMMARY.fullmatch(label)}
    return {place for place, size in sizes.items() if 2 * size < rows} - others
