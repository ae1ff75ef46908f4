"""What one cell may say: a number in any usual spelling, a missing value, or text.

The patterns suit both Python's ``re`` and Arrow's RE2, so that the rules for finding
the table and the rules for converting it cannot drift apart.
"""

import re
from typing import Literal

Kind = Literal["empty", "missing", "number", "text"]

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
    | {"nd", "n.d.", "n/d"}
)

_NUMBER = {mark: re.compile(pattern) for mark, pattern in NUMBER.items()}
_ERROR = re.compile(ERROR)
# Chinese and Japanese keyboards type full-width digits. NFKC would also turn 10² into 102.
NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def is_number(cell: str, marks: str = ".,") -> bool:
    """Whether a trimmed cell is a number with one of the decimal ``marks``."""
    if len(cell) > 400:
        return False
    narrow = cell if cell.isascii() else cell.translate(NARROW)
    return any(_NUMBER[mark].match(narrow) for mark in marks)


def is_error(cell: str) -> bool:
    """Whether a cell is a spreadsheet's error, such as #DIV/0!."""
    return bool(_ERROR.match(cell))


def kind(cell: str) -> Kind:
    """Classify a trimmed cell. Errors count as missing."""
    if not cell:
        return "empty"
    if cell.lower() in MISSING or is_error(cell):
        return "missing"
    return "number" if is_number(cell) else "text"


def is_comment(row: list[str]) -> bool:
    """Whether a row is a comment or a Markdown fence, unlike the ID #1 or the error #N/A."""
    first = row[0] if row else ""
    if not first.startswith(("#", "```")) or kind(first) == "missing":
        return False
    return first.split()[0] in ("#", "##") or not any(map(is_number, row))
