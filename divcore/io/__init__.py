"""From a file to a table, and from a table to two samples."""

from divcore.io.groups import group_labels
from divcore.io.layout import Layout, likely_column, propose
from divcore.io.loading import first_rows, load_table, read_table, sheet_names
from divcore.io.numbers import AmbiguousNumbers
from divcore.io.selection import from_columns, from_groups, from_tables
from divcore.io.suspects import check_values
from divcore.io.table import Table, table_from_frame

__all__ = [
    "AmbiguousNumbers",
    "Layout",
    "Table",
    "check_values",
    "first_rows",
    "from_columns",
    "from_groups",
    "from_tables",
    "group_labels",
    "likely_column",
    "load_table",
    "propose",
    "read_table",
    "sheet_names",
    "table_from_frame",
]
