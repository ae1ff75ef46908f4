"""The one reader: any supported file to a table."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

import pandas as pd

from divcore.errors import InputError
from divcore.io.clean import read_clean
from divcore.io.header import NoNumbers
from divcore.io.parquet import is_parquet, read_parquet
from divcore.io.sources import Source, as_utf8, read_content
from divcore.io.suspects import check_values, without_suspects
from divcore.io.table import Table, table_from_grid
from divcore.io.text import read_text
from divcore.io.workbooks import Workbook, is_workbook
from divcore.wording import listed, not_found, quoted


def read_table(
    source: Source,
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    suspects: str | None = None,
) -> pd.DataFrame:
    """Read a table from text, a workbook or Parquet, as people really save it.

    Parameters
    ----------
    source : path or bytes
        A local file or its content, gzipped or not. The content decides the format.
    sheet : str, optional
        A workbook's sheet. By default the first that holds data.
    decimal : {".", ","}, optional
        The decimal mark, for numbers such as 1,234 that their column leaves open.
    header : bool, optional
        Whether the table starts with the columns' names. By default this is detected.
    suspects : {"drop", "keep"}, optional
        What to do with codes such as -999 and unlabelled totals. By default a total that is
        beyond doubt is dropped, and any other suspect raises an error.

    Returns
    -------
    DataFrame
        Columns of numbers are numeric, with NaN for missing or unreadable cells. Other columns
        stay text, so a group called NA survives. ``attrs["notes"]`` says what was skipped.

    Raises
    ------
    InputError
        If the file cannot be read; its subclass ``AmbiguousNumbers`` if ``decimal`` is needed.

    Examples
    --------
    >>> read_table(b"Trial 7\\n\\nregion;dose\\nNA;1.200,5\\nEU;n/a\\n").to_dict("list")
    {'region': ['NA', 'EU'], 'dose': [1200.5, nan]}
    """
    table = load_table(source, sheet=sheet, decimal=decimal, header=header, suspects=suspects)
    check_values(table, table.numeric_columns)
    table.frame.attrs["notes"] = list(table.notes)
    return table.frame


def load_table(
    source: Source,
    *,
    name: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    suspects: str | None = None,
    one_sample: bool = False,
) -> Table:
    """Read a file as `read_table` does, and keep the notes and the unread cells.

    ``name`` stands in for the file's name. ``one_sample`` says that the text was typed as one
    sample, so that even lines of equal length, “1 2 3” over “4 5 6”, are one list. Suspect
    values raise their error only when their column is used.

    Examples
    --------
    >>> load_table(b"dose\\n1,5\\n2,25\\n", name="doses.txt").notes
    ('Read the comma as the decimal mark in “dose”.',)
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be “.” or “,”, not {quoted(decimal)}.")
    if suspects not in (None, "drop", "keep"):
        raise InputError(f"Set suspect values to “drop” or “keep”, not {quoted(suspects)}.")
    data = read_content(source)
    name = name or ("data" if isinstance(source, bytes) else PurePath(source).name)
    if is_workbook(data[:4]):
        table = _load_sheet(Workbook(data[:]), name, sheet, decimal, header)
    elif sheet is not None:
        raise InputError(f"{quoted(name)} is not a workbook, so it has no sheet {quoted(sheet)}.")
    elif is_parquet(data):
        table = read_parquet(data[:], name)
    elif not one_sample and (clean := read_clean(data, name, decimal, header)):
        table = clean
    else:
        text, notes = as_utf8(data[:])
        table = table_from_grid(read_text(text, decimal, header, one_sample), name, decimal)
        table = replace(table, notes=(*notes, *table.notes))
    return table if suspects == "keep" else without_suspects(table, ask=suspects is None)


def sheet_names(source: Source) -> tuple[str, ...]:
    """List a workbook's sheets. Other files have none.

    Examples
    --------
    >>> sheet_names(b"a,b\\n1,2\\n")
    ()
    """
    data = read_content(source)
    return Workbook(data[:]).sheets if is_workbook(data[:4]) else ()


def _load_sheet(
    book: Workbook, name: str, sheet: str | None, decimal: str | None, header: bool | None
) -> Table:
    if sheet is not None and sheet not in book.sheets:
        raise not_found("sheet", sheet, name, book.sheets)
    choices = book.sheets if sheet is None else (sheet,)
    tables = []
    for choice in choices:
        with suppress(NoNumbers):
            table = table_from_grid(book.grid(choice, header), name, decimal)
            tables.append(replace(table, sheets=book.sheets, sheet=choice))
            # A cover sheet may hold a stray number or two, but not two samples.
            if table.frame[list(table.numeric_columns)].count().sum() >= 4:
                tables = tables[-1:]
                break
    if not tables:
        raise InputError(f"Found no column of numbers in {quoted(name)}, on {listed(choices)}.")
    table = tables[0]
    note = f"Read the sheet {quoted(table.sheet)}, one of {len(choices)}."
    return replace(table, notes=(note, *table.notes)) if len(choices) > 1 else table
