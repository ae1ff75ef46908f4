"""Samples typed as lists of numbers: one on as many lines as it takes, or a named one a line."""

import re

from divcore.io.cells import Row, is_number, kind
from divcore.io.numbers import ambiguous

_BRACKETS = re.compile(r"^\[\d+\] +(?=\S)|^c?[(\[](?=.*[,; ])|(?<=[,; ])([^(,; ]*)[)\]]$")
_NAMED = re.compile(r"([^\W\d][^,;\t:=<]*?) *(?::\s|=|<-)\s*(.*)")


def named_rows(lines: list[str], decimal: str | None) -> list[Row]:
    """A name and values for each line, if all are like “a: 1, 2, 3” or “a <- c(1, 2, 3)”."""
    found = {i: _NAMED.fullmatch(line.strip()) for i, line in enumerate(lines, 1) if line.strip()}
    lists = {i: m for i, m in found.items() if m and not is_number(m[2]) and is_list([m[2]], True)}
    if len(lists) < len(found):
        return []
    return [(i, [m[1], *(row[0] for _, row in list_rows(m[2], decimal))]) for i, m in lists.items()]


def is_list(lines: list[str], one_sample: bool) -> bool:
    """Whether the first lines of a text are a run of numbers rather than a table."""
    lines = [line.strip() for line in lines if line.strip()]
    rows = [_items(line[:5000]) for line in lines]
    widths = {len(row) for row in rows}
    if len(lines) > 1:
        spaced = any((" " in line or one_sample) and not is_number(line) for line in lines)
        spaced = spaced or (one_sample and _misfits(lines, ".,") > 0)
        wrapped = len(widths) > 1 and max(widths) > 2
        if not spaced or any("\t" in line for line in lines) or not (one_sample or wrapped):
            return False
        if not one_sample and any(";" in line or ", ," in line for line in lines):
            return False
    kinds = [kind(part) for row in rows for item in row[:30] for part in _parts(item)]
    # A slip of the finger does not turn a line of values into a header.
    slips = kinds.count("number") / 2 if len(lines) == 1 else 0
    words = kinds.count("text") + kinds.count("date")
    return "number" in kinds and kinds[0] != "text" and words <= slips


def list_rows(text: str, decimal: str | None) -> list[Row]:
    """Each value of a list as a row of its own."""
    lines = [line.strip() for line in text.splitlines()]
    rows = [_items(line) for line in lines]
    found = [(number, item) for number, row in enumerate(rows, 1) for item in row]
    joined = [(number, item) for number, item in found if "," in item]
    # A comma has one role in the whole list: between the values, or inside them.
    misfits = _misfits([item for _, item in joined], ".,")
    commas = any((", " in line or line.endswith(",")) and ";" not in line for line in lines)
    split = 2 * misfits >= len(joined) and (commas or all(len(row) < 2 for row in rows))
    if decimal != "," and len(found) == 1 and found[0][1] == text.strip():
        split = True
    elif decimal == ".":
        split = _misfits([item for _, item in joined], ".") > 0
    elif decimal is None and not split and (commas or misfits):
        if doubt := next((pair for pair in joined if is_number(pair[1])), None):
            raise ambiguous(*doubt, "one number or two")
        split = True
    if not split:
        return [(number, [item]) for number, item in found]
    return [(number, [part]) for number, item in found for part in item.strip("[]").split(",")]


def _misfits(items: list[str], marks: str) -> int:
    """How many runs of numbers, such as 1,2,3, the best of the decimal ``marks`` cannot read."""
    runs = [item for item in items if "," in item and any(map(is_number, item.split(",", 9)))]
    return min(sum(not is_number(item, mark) for item in runs) for mark in marks)


def _items(line: str) -> list[str]:
    """Split at anything but a bare comma, which may be a decimal mark."""
    line = _BRACKETS.sub(r"\1", line)
    between = r"\s*;\s*" if ";" in line else r" *\t\s*" if "\t" in line else r" *, +| +"
    return [item for item in re.split(between, line.strip(" ,;")) if item]


def _parts(item: str) -> list[str]:
    return [item] if is_number(item) else item.strip("[]").split(",")
