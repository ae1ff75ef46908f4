"""Which of a table's last rows are summaries or remarks rather than data."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Literal

from divcore.io.cells import is_comment, kind

FOOTER_ROWS = 12

_CLEAR = (
    r"(grand |sub)?totals?|sum|summe|gesamt|mean|average|avg|mittelwert|moyenne|median|variance"
    r"|st(an)?d(ard)?\.? ?(dev(iation)?|err(or)?)?\.?|m(in|ax)imum|count|p[- ]?value|t[- ]?test"
)
# These are also people, states and countries.
_DOUBTFUL = r"s\.?d\.?|s\.?e\.?(m\.?)?|min|max|n|p|%? ?(cv|rsd) ?%?|iqr|range|(\d+ ?% )?ci"
_SUMMARY = re.compile(
    rf"(?i)(?:(?P<clear>{_CLEAR})(?P<more>[ _]\w.*)?|{_DOUBTFUL}) ?(\(.*\))? ?[:=]?"
)
_CREDIT = re.compile(r"(?i)(source|notes?|quelle):")

_Role = Literal["data", "labelled", "doubtful", "summary", "remark"]


def find_footer(
    above: list[list[str]], last: list[list[str]], is_unique: Callable[[int, str], bool]
) -> list[int]:
    """The indices in ``last`` to skip. ``is_unique`` looks a label up in its whole column."""
    words = Counter(word for row in above + last for word in _words(row))
    roles = [_role(row, words, is_unique) for row in last]
    for i in reversed(range(len(last))):
        cells = [cell for cell in last[i] if cell]
        prose = len(_words(last[i])) == len(cells) or is_comment(last[i])
        if not (prose and last[i][0] and len(last[i]) > 1):
            break
        if (len(cells) == 1 or len(cells[0]) > 20) and is_unique(0, cells[0]):
            roles[i] = "remark"
    start = next((i for i in range(len(last)) if _is_block(roles[i:])), len(last))
    # Where the data have no words, any label marks a summary: “Ratio” under the IDs 1, 2, 3.
    worded = {place for row in above + last[: max(0, start - 3)] for place, _ in _words(row)}
    while 0 < start < len(last) and roles[start - 1] in ("labelled", "doubtful"):
        place, label = _words(last[start - 1])[0]
        if place in worded or not label[0].isalpha() or not last[start][place][:1].isalpha():
            break
        start -= 1
    return [
        i
        for i, role in enumerate(roles)
        if i >= start
        or role in ("summary", "remark")
        or (role == "doubtful" and i == len(last) - 1 and _words(last[i])[0][0] not in worded)
    ]


def _words(row: list[str]) -> list[tuple[int, str]]:
    return [(place, cell.lower()) for place, cell in enumerate(row) if kind(cell) == "text"]


def _role(
    row: list[str], words: Counter[tuple[int, str]], is_unique: Callable[[int, str], bool]
) -> _Role:
    """A label that recurs is a group, even one called Total, and its row is data."""
    own = _words(row)
    grouped = any(words[word] > 1 for word in own)
    for place, label in own:
        leads = not any(row[:place])
        if leads and _CREDIT.match(label) and is_unique(place, label):
            return "remark"
        match = _SUMMARY.fullmatch(label)
        # Under a column of IDs, each group may have its own row called Mean.
        if match and (is_unique(place, label) or (len(own) > 1 and _all_summaries(words, place))):
            if match["clear"] and (not match["more"] or (leads and not grouped)):
                return "summary"
            return "data" if grouped else "doubtful"
    return "labelled" if own and not grouped else "data"


def _all_summaries(words: Counter[tuple[int, str]], place: int) -> bool:
    """Whether a column's only words are a few labels of summaries."""
    found = [label for column, label in words.elements() if column == place]
    return all(map(_SUMMARY.fullmatch, found)) and 2 * len(found) < words.total()


def _is_block(roles: list[_Role]) -> bool:
    """Whether rows that end the table are summaries, known or in the company of known ones."""
    known = roles.count("summary") + roles.count("doubtful")
    if roles[0] not in ("summary", "doubtful") or "data" in roles:
        return False
    unknown = roles.count("labelled")
    return known > unknown if "summary" in roles else known > 1 and not unknown
