"""One sample typed as a list of numbers, on one line or wrapped over several."""

import re

from divcore.io.cells import is_number, kind
from divcore.io.numbers import ambiguous

_BRACKETS = re.compile(r"^\[\d+\] +(?=\S)|^c?[(\[](?=.*[,; ])|(?<=[,; ])([^(,; ]*)[)\]]$")


def is_list(lines: list[str], one_sample: bool) -> bool:
    """Whether the first lines of a text are a run of numbers rather than a table."""
    lines = [line.strip() for line in lines if line.strip()]
    rows = [_items(line[:5000]) for line in lines]
    widths = {len(row) for row in rows}
    if len(lines) > 1:
        spaced = any((" " in line or one_sample) and not is_number(line) for line in lines)
        wrapped = len(widths) > 1 and max(widths) > 2
        if not spaced or any("\t" in line for line in lines) or not (one_sample or wrapped):
            return False
        if not one_sample and any(";" in line or ", ," in line for line in lines):
            return False
    kinds = [kind(part) for row in rows for item in row[:30] for part in _parts(item)]
    # A slip of the finger does not turn a line of values into a header.
    slips = kinds.count("number") / 2 if len(lines) == 1 else 0
    return "number" in kinds and kinds[0] != "text" and kinds.count("text") <= slips


def list_items(text: str, decimal: str | None) -> list[tuple[int, str]]:
    """Each value of a list, with the number of its line."""
    found = []
    for number, line in enumerate(text.splitlines(), 1):
        items = _items(line.strip())
        commas = ", " in line and ";" not in line
        for item in items:
            if commas and decimal is None and "," in item and is_number(item):
                raise ambiguous(number, item, "one number or two")
            alone = len(items) == 1 and item == text.strip() and decimal != ","
            split = alone or (decimal == "." and not is_number(item, "."))
            found += [(number, part) for part in (item.split(",") if split else _parts(item))]
    return found


def _items(line: str) -> list[str]:
    """Split at anything but a bare comma, which may be a decimal mark."""
    line = _BRACKETS.sub(r"\1", line)
    between = r"\s*;\s*" if ";" in line else r" *\t\s*" if "\t" in line else r" *, +| +"
    return [item for item in re.split(between, line.strip(" ,;")) if item]


def _parts(item: str) -> list[str]:
    return [item] if is_number(item) else item.strip("[]").split(",")
