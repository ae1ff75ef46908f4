import gzip
import io
import json
import zipfile

import numpy as np
import pytest

from divcore.errors import InputError
from divcore.io import from_tables, limits, load_table, propose, read_table, sheet_names
from tests.io.reading import FILES, assert_control_and_treated, contents, load, proposed_pair

EXPECTED = json.loads((FILES / "expected.json").read_text(encoding="utf-8"))
CLEAN = (FILES / "clean.csv").read_bytes()


@pytest.mark.parametrize("name", [name for name in EXPECTED if "+" not in name])
def test_each_file_gives_the_two_samples_with_no_option(name):
    expected, table = EXPECTED[name], load_table(FILES / name)
    layout, pair = propose(table), proposed_pair(table)
    assert (table.name, table.sheet, layout.kind) == (
        name,
        expected.get("sheet"),
        expected["layout"],
    )
    for field in ("column", "group", "x", "y"):
        assert getattr(layout, field) == expected.get(field)
    assert_control_and_treated(pair)
    assert sum([*pair.x.dropped.values(), *pair.y.dropped.values()]) == expected.get("dropped", 0)


def test_one_file_a_sample():
    names = "control_no_header.txt", "treated_decimal_comma.txt"
    pair = from_tables(*(load_table(FILES / name) for name in names))
    assert_control_and_treated(pair)
    assert (pair.x.name, pair.variable) == ("control_no_header", "value")


def test_read_table_gives_an_editable_frame_with_its_notes():
    frame = read_table(str(FILES / "title_and_blank_rows.csv"))
    assert frame.equals(read_table(CLEAN))
    (note,) = frame.attrs["notes"]
    assert note == "Skipped 1 line above the table, from line 1: “Trial 7 second batch”."
    frame.loc[0, "value"] = 1.0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "word", ["Größe (µm)", "Año", "é", "ação €", "°C", "määrä", "«é»", "µg/m³", "tamaño", "år"]
)
def test_encodings(word, encoding):
    table = load_table((f"{word}\n" + "1.5\n" * 300).encode(encoding))
    assert contents(table) == {word: [1.5] * 300}
    assert bool(table.notes) == (encoding == "cp1252")


@pytest.mark.parametrize("word", ["50 ℃, 77 ㎡, № 79", "Vuta 👨‍🔬 ✅", "значение", "測定値", "Δ"])
def test_utf8_is_never_taken_for_another_encoding(word):
    assert contents(load("g;v\n" + f"{word};1\n" * 20))["g"] == [word] * 20


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("grupa;długość", "cp1250"),
        ("ομάδα;βάρος", "cp1253"),
        ("düşüş;ölçüm", "cp1254"),
        ("그룹;체중", "cp949"),
        ("Пол;Рост", "cp1251"),
        ("id;Доза", "cp1251"),
        ("群;体重", "cp932"),
        ("id;浓度", "gbk"),
    ],
)
def test_other_code_pages_keep_their_numbers_and_need_the_encoding_for_names(names, encoding):
    data = f"{names}\na;1.5\nb;2\n".encode(encoding)
    table = load_table(data)
    assert table.frame.iloc[:, 1].tolist() == [1.5, 2]
    assert table.notes[0].endswith("If names look garbled, set the encoding.")
    assert list(read_table(data, encoding=encoding)) == names.split(";")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("word", ["niño", "5 µM", "37 °C", "Å", "€", "£", "m²", "Été", "hæð", "±"])
@pytest.mark.parametrize("row", [0, 150, 60_000])
def test_a_lone_western_word_is_read_wherever_it_stands(word, encoding, row):
    text = "g,v\n" + "a,1.5\n" * row + f"{word},2.5\n" + "b,3.5\n" * 9
    assert read_table(text.encode(encoding))["g"][row] == word


def test_gzip_is_recognised_by_content():
    assert read_table(gzip.compress(CLEAN)).equals(read_table(CLEAN))


def zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


BAD_FILES = {
    "is empty": b"",
    "blank lines": b"\n , \n",
    "no rows of data": b"group,value\n",
    "no column of numbers": b"g,v\na,4.5 mg\nb,3 mg\n",
    "gzip file is truncated": gzip.compress(CLEAN)[:-20],
    "workbook is truncated": (FILES / "workbook.xlsx").read_bytes()[:3000],
    "workbook is truncated or damaged": (FILES / "workbook.xls").read_bytes()[:1000],
    "zip archive": zipped("table.csv", CLEAN),
    "binary": np.random.default_rng(0).bytes(5000),
    "document": b'[{"a": 1}, {"a": 2}]',
    "HTML": b"<!doctype html>\n<html><td>1</td>",
    "Line 3 opens a quotation mark": b'g,v\na,1\na,"2,5\nb,3\n',
    "Line 2 has a cell of over": b'g,v\na,"2,5\n' + b"b,3\n" * 40_000,
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(cause):
    with pytest.raises(InputError, match=cause):
        load_table(BAD_FILES[cause])


@pytest.mark.parametrize("path", [FILES, FILES / "absent.csv", "no\0name"])
def test_a_bad_path_is_refused(path):
    with pytest.raises(InputError, match="Cannot open"):
        read_table(path)


def test_bad_options_are_refused():
    assert sheet_names(CLEAN) == ()
    with pytest.raises(InputError, match="not a workbook"):
        load_table(CLEAN, sheet="Data")
    with pytest.raises(InputError, match="decimal mark must be"):
        load_table(CLEAN, decimal=";")
    with pytest.raises(InputError, match="not a BytesIO"):
        load_table(io.BytesIO(CLEAN))


@pytest.mark.parametrize(
    ("limit", "value", "source", "message"),
    [
        ("MAX_FILE_BYTES", 100, FILES / "clean.csv", "larger than the limit"),
        ("MAX_FILE_BYTES", 100, CLEAN, "larger than the limit"),
        ("MAX_UNPACKED_BYTES", 100, gzip.compress(CLEAN), "unpacks to more"),
        ("MAX_UNPACKED_BYTES", 100, FILES / "workbook.xlsx", "unpacks to more"),
        ("MAX_ROWS", 20, CLEAN, "21 rows, and the limit is 20"),
        ("MAX_COLUMNS", 1, CLEAN, "2 columns, and the limit is 1"),
        ("MAX_CELLS", 41, CLEAN, "42 cells, and the limit is 41"),
        ("MAX_SHEET_CELLS", 41, FILES / "workbook.ods", "42 cells, and the limit is 41"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(monkeypatch, limit, value, source, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=message):
        load_table(source)


def test_the_limits_admit_real_use():
    limits.check_shape(20_000_000, 5)
    limits.check_shape(1000, 60_000)
