"""The one reader: any supported file to a table."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import pandas as pd

from divcore.errors import InputError
from divcore.io.header import HEAD_ROWS, NoNumbers
from divcore.io.instruments import refuse_ims
from divcore.io.options import Options
from divcore.io.separators import find_separator, split_lines
from divcore.io.sources import Source, as_utf8, read_content
from divcore.io.suspects import check_values, without_suspects
from divcore.io.table import Table, table_from_grid
from divcore.io.text import first_lines, read_rows, read_text
from divcore.io.typed import read_typed
from divcore.io.workbooks import Workbook, is_workbook
from divcore.wording import listed, not_found, quoted


def read_table(source: Source, **options: Any) -> pd.DataFrame:
    """Read a table from text, a workbook, Parquet, SPSS, Stata or SAS, as people really save it.

    Parameters
    ----------
    source : path or bytes
        A local file or its content, gzipped or not. The content decides the format.
    sheet : str, optional
        A workbook's sheet. By default the first that holds data.
    header : bool, optional
        Whether the table has a row of names at all.
    header_row, last_row : int, optional
        The lines of the names and of the last row of data. Lines count from 1.
    skip_rows, keep_rows : list of int, optional
        Lines to leave out, and lines to keep though they look like summaries or comments.
    separator, encoding : str, optional
        For text: a character or its name, such as "tab", and a codec, such as "cp1251".
    decimal : {".", ","}, optional
        The decimal mark, for numbers such as 1,234 that their column leaves open.
    day_first : bool, optional
        Whether 01/02/2024 is in February, for dates that their column leaves open.
    minutes_first : bool, optional
        Whether 26:13 is minutes and seconds. By default it is hours and minutes.
    below, above, missing : list of str, optional
        The words among numbers, such as "BDL", for too low, too high and not measured.
    suspects : {"drop", "keep"}, optional
        What to do with codes such as -999 and unlabelled totals. By default a total that is
        beyond doubt is dropped, and any other suspect raises an error.

    Returns
    -------
    DataFrame
        Numbers and dates have their types, with NaN for missing or unreadable cells. Other
        columns stay text, so a group called NA survives. ``attrs["notes"]`` says what was skipped.

    Raises
    ------
    InputError
        If the file cannot be read; its subclass ``AmbiguousNumbers`` if ``decimal`` is needed.

    Examples
    --------
    >>> read_table(b"Trial 7\\n\\nregion;dose\\nNA;1.200,5\\nEU;n/a\\n").to_dict("list")
    {'region': ['NA', 'EU'], 'dose': [1200.5, nan]}
    """
    table = load_table(source, **options)
    # Words among a few repeated numbers are labels, as “placebo” is among doses.
    texts = [c for c in table.doubts if c not in table.numeric_columns or c in table.group_columns]
    check_values(table, [name for name in table.numeric_columns if name not in texts])
    frame = table.frame.assign(**{c: table.labels(c) for c in (*table.label_columns, *texts)})
    if table.preview.cells:  # not from a typed file, so any categories are just text
        frame = frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str"))
    frame.attrs["notes"] = [*table.notes, *(f"Kept as text: {d}" for d in table.doubts.values())]
    return frame


def load_table(source: Source, *, name: str | None = None, **options: Any) -> Table:
    """Read a file as `read_table` does, and keep the notes and the unread cells.

    ``name`` stands in for the file's name. ``one_sample`` says that the text was typed as one
    sample, so that even lines of equal length, “1 2 3” over “4 5 6”, are one list. Suspect
    values raise their error only when their column is used.

    Examples
    --------
    >>> load_table(b"dose\\n1,5\\n2,25\\n", name="doses.txt").notes
    ('Read the comma as the decimal mark in “dose”.',)
    """
    chosen, data = Options(**options), read_content(source)
    name = name or ("data" if isinstance(source, bytes) else PurePath(source).name)
    if chosen.header_row is None:
        refuse_ims(data, name)
    if is_workbook(data[:4]):
        table = _load_sheet(Workbook(data[:]), name, chosen)
    elif chosen.sheet is not None:
        raise InputError(
            f"{quoted(name)} is not a workbook, so it has no sheet {quoted(chosen.sheet)}."
        )
    elif typed := read_typed(data, name, chosen.encoding):
        if chosen.header_row or chosen.last_row or chosen.skip_rows:
            raise InputError(f"{quoted(name)} has no lines, so they cannot be set or skipped.")
        table = replace(typed, options=chosen)
    else:
        text, notes = as_utf8(data, chosen.encoding)
        table = _noted(table_from_grid(read_text(text, chosen), name, chosen), *notes)
    return without_suspects(table)


def first_rows(source: Source, **options: Any) -> dict[int, list[str]]:
    """The raw cells of a file's first lines, for choosing options when it cannot be read."""
    chosen, data = Options(**options), read_content(source)
    if is_workbook(data[:4]):
        book = Workbook(data[:])
        return dict(book.rows(chosen.sheet or book.sheets[0])[:HEAD_ROWS]) if book.sheets else {}
    lines = first_lines(as_utf8(data, chosen.encoding)[0], Options())
    with suppress(InputError):
        separator = chosen.delimiter or find_separator(lines, chosen.decimal)
        return dict(split_lines(lines, separator, []))
    return {number: [line] for number, line in enumerate(lines, 1)}


def sheet_names(source: Source) -> tuple[str, ...]:
    """List a workbook's sheets. Other files have none.

    Examples
    --------
    >>> sheet_names(b"a,b\\n1,2\\n")
    ()
    """
    data = read_content(source)
    return Workbook(data[:]).sheets if is_workbook(data[:4]) else ()


def _noted(table: Table, *notes: str) -> Table:
    preview = replace(table.preview, guessed=table.preview.guessed or bool(notes))
    return replace(table, notes=(*notes, *table.notes), preview=preview)


def _load_sheet(book: Workbook, name: str, options: Options) -> Table:
    if (sheet := options.sheet) is not None and sheet not in book.sheets:
        raise not_found("sheet", sheet, name, book.sheets)
    choices = book.sheets if sheet is None else (sheet,)
    tables = []
    for choice in choices:
        with suppress(NoNumbers):
            table = table_from_grid(read_rows(book.rows(choice), options), name, options)
            tables.append(replace(table, sheets=book.sheets, sheet=choice))
            # A cover sheet may hold a stray number or two, but not two samples.
            if table.frame[list(table.value_columns)].count().sum() >= 4:
                tables = tables[-1:]
                break
    if not tables:
        raise InputError(f"Found no column of numbers in {quoted(name)}, on {listed(choices)}.")
    table = _noted(tables[0], *book.notes(str(tables[0].sheet)))
    note = f"Read the sheet {quoted(table.sheet)}, one of {len(choices)}."
    return replace(table, notes=(note, *table.notes)) if len(choices) > 1 else table
