"""What one cell may say: a number in any usual spelling, a date, a missing value, or text.

The patterns suit both Python's ``re`` and Arrow's RE2, so that the rules for finding
the table and the rules for converting it cannot drift apart.
"""

import re
from typing import Literal

Kind = Literal["empty", "missing", "number", "date", "text"]
Row = tuple[int, list[str]]  # the number of a line, and its cells

GAPS = " '\u2019\u00a0\u2009\u202f"
UNITS = "%$€£¥"
MINUS = "-−–"


def _digits(decimal: str, thousands: str) -> str:
    grouped = (
        f"[1-9][0-9]{{0,2}}(?:[{thousands}{GAPS}][0-9]{{3}})+"
        f"|[1-9][0-9]?(?:[{thousands}][0-9]{{2}})+[{thousands}][0-9]{{3}}"  # 12,34,567 in India
    )
    plain = f"[0-9]+[{decimal}]?[0-9]*|[{decimal}][0-9]+"
    return (
        f"(?:(?:{grouped})(?:[{decimal}][0-9]*)?|(?:{plain})(?:[ed][-+−]?[0-9]+)?|inf|infinity|∞)"
    )


def _signed(digits: str) -> str:
    unit = f"(?:[ \u00a0\u202f]?[{UNITS}][ \u00a0]?)?"
    amount = f"{unit}{digits}{unit}"
    return f"(?i)^(?:{unit}[{MINUS}+]?{amount}|{amount}-|{unit}\\({amount}\\))$"


NUMBER = {".": _signed(_digits(".", ",")), ",": _signed(_digits(",", "."))}
ERROR = r"(?i)^(?:#[a-zäöüéè¡¿/_ ]+0?[!?]|#getting_data|#bezug|#{3,}|err:[0-9]{3})$"
MISSING = frozenset(
    {"-", "--", "---", "–", "—", ".", "..", "...", "?", "*", "\\n", "<na>", "#n/a", "#nv", "#n/d"}
    | {"na", "n/a", "n.a.", "n.a", "nan", "-nan", "null", "none", "nil", "missing", "k.a."}
    | {"nd", "n.d.", "n/d", ":"}
)
LIMIT = r"^(?:[<>]=?|[≤≥]) ?"
NO_LIMIT = LIMIT + r"[A-Za-z][^<>]*$"  # <LOD
# These can stand in the first or the last row without making it a heading or a remark.
_NON_DETECT = r"b[dq]l|bl[dq]|tntc|undete[a-z]+|not detected"
FLAG = r"(?: [bepru]{1,2}| ?[*†]+)$"  # as statistical offices mark provisional values

TIME = r"[0-9]{1,2}:[0-5][0-9](?::[0-5][0-9](?:\.[0-9]+)?)?(?: ?[ap]m)?"
DURATION = r"-?(?:[0-9]{1,5} days?,? \+?)?[0-9]{1,6}:[0-5][0-9](?::[0-5][0-9](?:\.[0-9]+)?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_YEAR, _DAY = r"(?:[12][0-9])?[0-9]{2}", r"[0-3]?[0-9]"
DATE = (
    rf"(?:[12][0-9]{{3}}[-/.][01]?[0-9][-/.]{_DAY}|{_DAY}[-/]{_DAY}[-/]{_YEAR}"
    rf"|{_DAY}\.{_DAY}\.[12][0-9]{{3}}|[0-3][0-9]\.[01][0-9]\.[0-9]{{2}}"
    rf"|{_DAY}[- ]?{_MONTH}[- ]?{_YEAR}|{_MONTH} {_DAY},? {_YEAR})"
    rf"(?:(?:t|,? ){TIME} ?(?:z|utc|[-+][0-9]{{2}}:?[0-9]{{0,2}})?)?"
)

_NUMBER = {mark: re.compile(pattern) for mark, pattern in NUMBER.items()}
# Shortcuts past the full patterns, for a plain number and for a line of several cells.
_PLAIN, _RUN = re.compile(r"-?[0-9]+(?:([.,])[0-9]+)?"), re.compile(r"[;|\t]|[0-9]{4}[.,].*[.,]")
_ERROR, _MARKS = re.compile(ERROR), re.compile(f"{LIMIT}|{FLAG}")
_NO_VALUE = re.compile(f"{ERROR}|{NO_LIMIT}|(?:{_NON_DETECT})$")
_DIGIT = re.compile(r"(?i)\d|inf|∞")
_DATE = re.compile(f"(?i){DATE}|{TIME}|{DURATION}")
# Chinese and Japanese keyboards type full-width digits. NFKC would also turn 10² into 102.
NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def is_number(cell: str, marks: str = ".,") -> bool:
    """Whether a trimmed cell is a number with one of the decimal ``marks``."""
    if len(cell) > 400 or _RUN.search(cell):
        return False
    if plain := _PLAIN.fullmatch(cell):
        return (plain[1] or marks[0]) in marks or bool(_NUMBER[marks[0]].match(cell))
    narrow = cell if cell.isascii() else cell.translate(NARROW)
    return any(_NUMBER[mark].match(narrow) for mark in marks)


def is_error(cell: str) -> bool:
    """Whether a cell is a spreadsheet's error, such as #DIV/0!."""
    return bool(_ERROR.match(cell))


def kind(cell: str) -> Kind:
    """Classify a trimmed cell. Errors and non-detects such as <LOD count as missing."""
    if not cell:
        return "empty"
    if _PLAIN.fullmatch(cell):
        return "number"
    if cell.lower() in MISSING or _NO_VALUE.match(cell):
        return "missing"
    if not _DIGIT.search(cell):
        return "text"
    if is_number(_MARKS.sub("", cell[:500])):
        return "number"
    return "date" if _DATE.fullmatch(cell) else "text"


def is_comment(row: list[str]) -> bool:
    """Whether a row is a comment or a Markdown fence, unlike the label # 1 or the error #N/A."""
    first = row[0] if row else ""
    if not first.startswith(("#", "```")) or kind(first) == "missing":
        return False
    if re.fullmatch(r"# ?\d+", first):
        return False
    return first.split()[0] in ("#", "##") or not any(map(is_number, row))
