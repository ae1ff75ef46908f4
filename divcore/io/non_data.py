"""The rows under a header that are not data: comments, repeats of it, summaries and remarks."""

import re
from dataclasses import replace
from functools import reduce
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from divcore.arrays import Bools, Ints
from divcore.io.cells import kind
from divcore.io.grid import Grid, coded, matches, rows_where
from divcore.io.options import Options
from divcore.wording import quoted

CHOSEN = "by choice"

_CLEAR = (
    r"(grand |sub)?totals?|sum|mean|average|avg|median|variance|m(in|ax)imum|count"
    r"|st(an)?d(ard)?\.? ?(d?ev(iation)?|err(or)?)?|p[- ]?value|t[- ]?test"
    r"|summe|gesamt|mittelwert|stabw|moyenne|écart[- ]type|promedio|desv\. est\.?"
    r"|итого|среднее|合计|合計|平均"
)
# These are also people, states and countries.
_DOUBTFUL = r"s\.?d\.?|s\.?e\.?(m\.?)?|min|max|n|p|%? ?(cv|rsd) ?%?|iqr|range|(\d+ ?% )?ci"
_END = r"\.? ?(\(.*\))? ?[:=]?$"
_QUALIFIED = rf"({_CLEAR})[ _]\w.*|\w+ (total|mean|average)"  # “Mean weight”, but “Total protein”
_BUCKET = re.compile(r"[\[($€£]?\d[\d.,]*\s*((-|–|—|to|,|;)\s*[<$€£]?\d|\+|or |and )")
_LAST_ROWS, _SHOWN_ROWS = 12, 200


def keep_data(grid: Grid, options: Options) -> Grid:
    """Remove blank rows and margins, and the rows that are flagged or that the user left out."""
    kept = np.ones(len(grid.lines), bool)
    kept[_rows_equal(grid, [""] * len(grid.names))] = False
    left_out, cells = dict(grid.preview.left_out), dict(grid.preview.cells)

    def skip(rows: Ints, why: str) -> None:
        rows = rows[kept[rows] & ~np.isin(grid.lines[rows], list(options.keep_rows))]
        kept[rows] = False
        left_out.update({line: left_out.get(line, why) for line in grid.lines[rows].tolist()})
        cells.update({int(grid.lines[row]): grid.row(row) for row in rows[:_SHOWN_ROWS]})

    chosen = np.array([*options.skip_rows, *left_out], int)
    skip(np.flatnonzero(np.isin(grid.lines, chosen) if len(chosen) else []), CHOSEN)
    skip(_comments(grid.columns[0]), "of comment")
    if any(grid.names):
        skip(_rows_equal(grid, grid.names), "repeating the header")
    skip(_remarks(grid, np.flatnonzero(kept[-100:]) + max(0, len(kept) - 100)), "of remarks")
    beside, notes = pairwise([*grid.columns[:30], None]), list(grid.notes)
    labels = (c for c, right in beside if _is_text(c) and not _is_margin(c, right))
    summaries = [_summaries(grid, column, kept, notes) for column in labels]
    skip(np.unique(np.concatenate([np.empty(0, int), *summaries])), "of summaries")
    cells |= {int(grid.lines[row]): grid.row(row) for row in range(len(kept))[-5:]}
    left_out = {line: why for line, why in left_out.items() if line not in options.keep_rows}
    preview = replace(grid.preview, cells=cells | dict(grid.preview.cells), left_out=left_out)
    columns, lines = grid.columns, grid.lines
    if not kept.all():
        columns, lines = [column.filter(kept) for column in columns], lines[kept]
        columns = [coded(c.cast(pa.string())) if _is_text(c) else c for c in columns]
    used = [j for j, c in enumerate(columns) if grid.names[j] or not _is_blank(c)]
    names, columns = [grid.names[j] for j in used], [columns[j] for j in used]
    return replace(
        grid, names=names, columns=columns, lines=lines, notes=tuple(notes), preview=preview
    )


def _is_text(column: pa.Array) -> bool:
    return isinstance(column, pa.DictionaryArray)


def _is_blank(column: pa.Array) -> bool:
    return _is_text(column) and column.dictionary[:2].to_pylist() in ([], [""])


def _is_margin(*columns: pa.Array) -> bool:
    """Whether all are mostly blank, as with “Mean, 4.2” typed beside the rows of a table."""
    return all(
        _is_text(c) and len(c) / 2 < len(rows_where(c, pc.equal(c.dictionary, ""))) < len(c)
        for c in columns
    )


def _rows_equal(grid: Grid, cells: list[str]) -> Ints:
    """The rows that hold exactly these cells."""
    found = []
    for column, cell in zip(grid.columns, cells, strict=True):
        if _is_text(column):
            found.append(rows_where(column, pc.equal(column.dictionary, cell)))
        else:
            found.append(np.flatnonzero(column.is_null() if cell == grid.gap else []))
        if not len(found[-1]):
            return found[-1]
    return reduce(lambda a, b: np.intersect1d(a, b, assume_unique=True), found)


def _comments(first: pa.Array) -> Ints:
    """Lines that start with “# ”. Among other labels, “# 1” is a label too."""
    if not _is_text(first):
        return np.empty(0, int)
    words = first.dictionary
    numeric = any(kind(word) == "number" for word in words[:20].to_pylist())
    marked = matches(words, "^(# |#$|```)")
    return rows_where(first, marked if numeric else marked & ~matches(words, r"^# \d+$"))


def _remarks(grid: Grid, last: Ints) -> Ints:
    """The last rows, as long as each is a credit, a lone new word or a sentence with no number."""
    end = len(last)
    # Words under numbers, after a blank line, are settings or results whatever stands beside them.
    for start in np.flatnonzero(np.diff(grid.lines[last]) > 1)[-1:] + 1:
        above, *below = (kind(grid.row(row)[0]) for row in last[start - 1 :])
        buckets = _BUCKET.match(grid.row(last[start])[0])  # “10-20” goes on from “<10” or “0”
        end = start if above == "number" and {*below} == {"text"} and not buckets else end
    while end > 1 and _is_text(first := grid.columns[0]):
        row = grid.row(last[end - 1])
        kinds = [kind(cell) for cell in row if cell]
        prose = {*kinds} == {"text"} and row[0] and row[1:] and (not kinds[1:] or len(row[0]) > 20)
        remark = prose or re.match(r"(?i)(source|notes?|quelle):", row[0])
        if not remark or len(rows_where(first, pc.equal(first.dictionary, row[0]))) > 1:
            break
        end -= 1
    return last[end:]


def _summaries(grid: Grid, column: pa.DictionaryArray, kept: Bools, notes: list[str]) -> Ints:
    """Rows labelled Mean or the like, if the label is out of place in its column or ends it."""
    words, none = column.dictionary, np.empty(0, int)
    if not (marked := matches(words, f"(?i)^({_CLEAR}|{_DOUBTFUL}|{_QUALIFIED}){_END}")).any():
        return none
    rows = np.flatnonzero(kept)
    codes = column.indices.to_numpy()[rows]
    counts = np.bincount(codes, minlength=len(words))
    marked = marked & ((counts < 2) | (3 * counts <= len(rows)))  # a common label is a group
    if len(places := np.flatnonzero(marked[codes])) in (0, len(rows)):
        return none
    clear, doubtful = (matches(words, f"(?i)^({names}){_END}") for names in (_CLEAR, _DOUBTFUL))
    worded = matches(words, r"^\pL") & ~marked & ((counts > 1) | ~matches(words, r"\d$"))
    # Among IDs such as 1, 2 or m1, m2, any last words beside a known one are summaries too.
    ids = np.flatnonzero(~(marked | worded)[codes])
    if len(ids) and len(rows) - ids[-1] <= _LAST_ROWS + 1 and not worded[codes[: ids[-1]]].any():
        last_ids = words.take(codes[ids[-3:]]).to_pylist()
        numbered = last_ids[-1] and len({re.sub(r"\d+", "", name) for name in last_ids}) == 1
        known, foot = marked if numbered else clear & marked, np.arange(ids[-1] + 1, len(rows))
        if known[codes[foot]].any():
            return rows[np.union1d(places, foot)]
        if places[-1] < ids[0] and (known & (counts == 1))[codes[places]].all():
            return rows[places]
    *runs, last = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
    ends = last[-1] == len(rows) - 1
    if not (counts[worded] > 1).any():  # among IDs or names
        runs = [run for run in runs if clear[codes[run]].any()]
    elif not (ends and _end_each_group(codes, [*runs, last])):
        return none
    # With no other word in its row, a label belongs to no group.
    alone = ends and [*map(kind, grid.row(rows[last[0]]))].count("text") == 1
    if clear[codes[last]].any() or (alone and len(last) > 1 and doubtful[codes[last]].any()):
        runs.append(last)
    elif alone and not doubtful[codes[-1]]:
        notes.append(
            f"Read line {grid.lines[rows[-1]]:,}, {quoted(words[codes[-1]])}, as data. "
            "If it is a summary, leave that line out."
        )
    return np.asarray(rows[np.concatenate([none, *runs])])


def _end_each_group(codes: Ints, runs: list[Ints]) -> bool:
    """Whether every run of rows has the same labels, each once, below a block of data."""
    labels = codes[runs[-1]].tolist()
    alike = all(codes[run].tolist() == labels for run in runs)
    blocks = all(len({*codes[max(0, run[0] - 3) : run[0]]}) in (1, 3) for run in runs)
    spaced = (np.diff([-1, *(run[0] for run in runs)]) > 2).all()
    return len({*labels}) == len(labels) and (len(runs) == 1 or bool(alike and blocks and spaced))
