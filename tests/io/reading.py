"""Short ways to read a table in a test."""

from pathlib import Path

from divcore.io import from_columns, from_groups, load_table, propose

FILES = Path(__file__).parent / "files"


def load(text, **options):
    return load_table(text.encode(), **options)


def contents(table):
    """Each column as a list, with None for NaN so that lists compare equal."""
    return table.frame.astype(object).where(table.frame.notna(), None).to_dict("list")


def proposed_pair(table):
    layout = propose(table)
    if layout.kind == "wide":
        return from_columns(table, layout.x, layout.y)
    return from_groups(table, layout.column, layout.group, layout.x, layout.y)


def assert_control_and_treated(pair):
    """Every file in ``files`` holds these two samples."""
    assert (len(pair.x), len(pair.y)) == (12, 9)
    assert (round(pair.x.values.sum(), 9), round(pair.y.values.sum(), 9)) == (51.375, 50.625)
