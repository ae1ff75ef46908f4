"""Words in place of values that were too low or too high to measure."""

import numpy as np
import pandas as pd
import pytest
import scipy
from click.testing import CliRunner

from divcore import InputError, compare, compare_multivariate
from divcore.cli.compare import command
from divcore.data.units import Units
from divcore.io import from_columns, from_groups, from_tables, load_table, read_table
from divcore.table_pairs import split_rows
from tests.io.reading import contents, load, proposed_pair

X, Y = [5.1, 6.4, 5.8, 7.2, 9.5], [1.5, 2.25, 6.0, 3.5, 8.0, 2.5]


def column(name, cells):
    return "\n".join(map(str, [name, *cells]))


def long(x, y):
    return column("g,v", [*(f"a,{v}" for v in x), *(f"b,{v}" for v in y)])


def wide(x, y):
    return pd.DataFrame({"a": pd.Series(x), "b": pd.Series(y)}).to_csv(index=False)


def pairs(x, y, **options):
    """The same two samples from each layout."""
    yield from_groups(load(long(x, y), **options), "v", "g")
    yield from_columns(load(wide(x, y), **options), "a", "b")
    yield from_tables(*(load(column("v", cells), **options) for cells in (x, y)))


def ranks(x, y):
    return scipy.stats.rankdata([*x, *y]).tolist()


@pytest.mark.parametrize(
    ("word", "value", "options"),
    [
        ("<LOD", -99, {}),
        ("< LLOQ", -99, {}),
        ("≤DL", -99, {}),
        (">ULOQ", 99, {}),
        ("BDL", -99, {"below": ["bdl"]}),
        ("ND", -99, {"below": ["ND"]}),
        ("Undetermined", 99, {"above": ["Undetermined"]}),
    ],
)
@pytest.mark.parametrize(("in_x", "in_y"), [(2, 0), (2, 1), (12, 3)])
def test_a_word_is_one_tie_beyond_both_samples(word, value, options, in_x, in_y):
    for pair in pairs([word] * in_x + X, Y + [word] * in_y, **options):
        expected = ranks([value] * in_x + X, Y + [value] * in_y)
        assert ranks(pair.x.values, pair.y.values) == expected
        assert not pair.x.units.have_means
        assert f"Kept {in_x + in_y} values with no stated limit" in pair.y.notes[-1]


def test_a_sample_may_have_no_detected_value():
    for pair in pairs(["<LOD"] * 4, Y):
        assert ranks(pair.x.values, pair.y.values) == ranks([0] * 4, Y)


def test_a_stated_limit_takes_in_the_unstated_ones():
    for pair in pairs(["<LOD", *X], ["<2", *Y]):
        assert ranks(pair.x.values, pair.y.values) == ranks([0, *X], [0, 0, *Y[1:]])
        assert pair.x.units == Units(below=2)


def test_a_stated_limit_holds_though_another_column_starts_at_that_number():
    pair = from_columns(load("a,b,c\n<LOD,<3,1\n3,4,2.5\n5,6,7"), "b", "c")
    assert ranks(pair.x.values, pair.y.values) == ranks([0, 4, 6], [0, 0, 7])


def test_frames_of_two_files_keep_the_measured_values_apart():
    x, y = (read_table(wide(cells, range(len(cells))).encode()) for cells in (["<LOD", *X], Y))
    for notes in (compare(x.a, y.a).notes, compare_multivariate(x, y).notes):
        assert "Kept 1 value with no stated limit below all the others" in " ".join(notes)
        assert "That includes" not in " ".join(notes)


@pytest.mark.parametrize(
    "words", [["BDL"], ["ND"], ["Undetermined"], ["n.d."] * 2, ["trace"] * 2, ["bdl"] * 20]
)
def test_a_word_that_does_not_say_its_side_is_asked_about(words):
    text, question = long(words + X, Y), f"“v” has “{words[0]}” in place of a number"
    for read in (
        lambda: proposed_pair(load(text)),
        lambda: split_rows(load(text, suspects="drop"), "g"),
        lambda: read_table(text.encode()),
    ):
        with pytest.raises(InputError, match=question):
            read()
    pair = proposed_pair(load(text, missing=words))
    assert (pair.x.values.tolist(), sum(pair.x.dropped.values())) == (X, len(words))


@pytest.mark.parametrize(
    "text",
    [
        "a,b/BDL,BDL/1.5,2/2.5,3/4,7",
        "a,b/1.5,2/2.5,3/4,7/Undetermined,",
        "id,a/m1,BDL/m2,1.5/m3,2/m4,7",
        "a/low/low/1.5/2",
    ],
)
def test_a_word_in_the_first_or_last_row_is_no_heading_or_remark(text):
    table = load(text.replace("/", "\n"))
    assert (len(table.frame), "a" in table.doubts) == (4, True)


def test_each_word_needs_its_own_answer():
    text = long(["BDL", "lost", "lost", *X], Y)
    with pytest.raises(InputError, match="has “lost” in place"):
        proposed_pair(load(text, below=["BDL"]))
    assert len(proposed_pair(load(text, below=["BDL"], missing=["lost"])).x) == 6


def test_too_few_words_to_matter_are_dropped_and_counted():
    many = np.random.default_rng(0).normal(size=2000).round(3).tolist()
    assert proposed_pair(load(long(["LOW"] * 4 + many, Y))).x.dropped == {"not a number": 4}
    assert proposed_pair(load(long(["lost", *X], Y))).x.dropped == {"not a number": 1}


def test_a_word_among_doses_is_a_label():
    text = column("dose,v", [f"{dose},{v}" for dose in ("placebo", 10, 20) for v in Y])
    assert read_table(text.encode())["dose"].unique().tolist() == ["placebo", "10", "20"]
    assert len(from_groups(load(text), "v", "dose", "placebo").y) == 12


def test_the_guess_can_be_overruled_in_a_file_of_any_size(monkeypatch):
    assert contents(load(column("v", ["<LOD", *X]), missing=["<LOD"]))["v"] == [None, *X]
    monkeypatch.setattr("divcore.io.text.LARGE_BYTES", 0)
    values = np.random.default_rng(0).normal(size=50).tolist()
    table = load_table(column("v", [*values, "NA"]).encode(), below=["NA"])
    assert table.frame["v"].idxmin() == 50


def test_a_code_for_missing_is_told_from_a_limit():
    with pytest.raises(InputError, match="-999 in “v”"):
        proposed_pair(load(long(["<LOD", -999, *X], Y)))
    assert proposed_pair(load(long([">999", *X], Y))).x.units.above == 999


@pytest.mark.parametrize(
    ("cell", "words"),
    [("≤2", "at or below 2"), ("<2", "below 2"), ("≥9", "at or above 9"), ("≤0", "at or below 0")],
)
def test_a_limit_is_shown_with_its_own_sign(cell, words):
    pair = proposed_pair(load(long([cell, *X], Y)))
    units, value = pair.x.units, pair.x.values[0]
    assert (units.text(value), units.span(value, value)) == (cell, words)
    assert f"{words[:-2]} the limit of {cell[1:]} " in pair.y.notes[0]


def test_the_command_line_takes_the_words(tmp_path):
    (path := tmp_path / "ct.csv").write_text(long(["Undetermined", "lost", "lost", *X], Y))
    words = ["--above", "Undetermined", "--missing", "lost"]
    assert "above all the others" in CliRunner().invoke(command, [str(path), *words]).output


@pytest.mark.parametrize("time", ["1:{}:05", "26:{}:05", "2024-03-{}"])
def test_words_among_times_are_asked_about_and_can_rank_last(time):
    def file(name, first, words):
        cells = [time.format(first + i) for i in range(10)] + ["DNF"] * words
        return "\n".join([name, *cells]).encode()

    files = file("time", 10, 8), file("time", 15, 1)
    with pytest.raises(InputError, match="“DNF” in place of a date or time"):
        from_tables(*map(load_table, files))
    pair = from_tables(*(load_table(one, missing=["DNF"]) for one in files))
    assert len(pair.x) == 10
    pair = from_tables(*(load_table(one, above=["DNF"]) for one in files))
    assert len({*pair.x.values[10:], pair.y.values[10]}) == 1
    assert pair.x.values[-1] > pair.y.values[:10].max()
    result = compare(pair.x, pair.y, rng=1)
    assert "mean" not in " ".join(result.sentences())
    assert "Kept 9 values with no stated limit above" in str(result)


def test_a_word_in_the_first_row_is_kept_above_a_blank_row():
    file = b"team,s\na,DNF\n\nb,7.5\na,6.1\nb,8.2\na,5.9\nb,7.7\n"
    assert read_table(file, above=["DNF"])["s"].rank().tolist() == [6, 3, 2, 5, 1, 4]
