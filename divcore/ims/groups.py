"""The groups that measurements belong to, for comparing their aligned peaks."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import PurePath

import pandas as pd

from divcore.errors import InputError
from divcore.io.sources import Source, as_utf8, read_content
from divcore.wording import quoted


def read_groups(source: Source, names: Sequence[str]) -> dict[str, str]:
    """The group of each of these files that has one in a text table of names and groups.

    Rows that name none of the files, such as a header, are passed over.

    Examples
    --------
    >>> read_groups(b"name,label\\na.csv,menthol\\nb.csv,citrus\\n", ["b.csv.gz", "c.csv"])
    {'b.csv.gz': 'citrus'}
    """
    # The table reader wants a column of numbers, and would retype labels such as 01.
    text = as_utf8(read_content(source))[0][:].decode()
    separator = next((mark for mark in "\t;" if mark in text.strip().partition("\n")[0]), ",")
    labels: dict[str, set[str]] = {}
    try:
        rows = list(csv.reader(text.splitlines(), delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"The table of groups cannot be read: {error}.") from None
    for row in rows:
        if len(cells := [cell.strip() for cell in row if cell.strip()]) >= 2:
            labels.setdefault(cells[0].removesuffix(".gz"), set()).add(cells[1])
    groups = {}
    for name in names:
        plain = name.removesuffix(".gz")
        forms = plain, PurePath(plain).name, PurePath(plain).stem
        found = next((labels[form] for form in forms if form in labels), set())
        if len(found) > 1:
            raise InputError(f"The table of groups puts {quoted(name)} in two. Keep one row.")
        if found:
            groups[name] = min(found)
    if not groups:
        raise InputError(
            "The table of groups names none of the measurements. It must be a CSV with a file's "
            f"name, such as {quoted(names[0])}, and then its group in each row."
        )
    return groups


def with_groups(aligned: pd.DataFrame, groups: Mapping[str, str]) -> pd.DataFrame:
    """The table from ``align`` with the names, and any groups, as its first columns."""
    table = aligned.reset_index()
    if any(groups.values()):
        table.insert(1, "group", [groups.get(name) or None for name in aligned.index])
    return table
