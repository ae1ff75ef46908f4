from decimal import Decimal

import pandas as pd
import pytest

from divcore.errors import InputError
from divcore.io import limits, load_table, read_table
from tests.io.reading import FILES, assert_control_and_treated, contents, load, proposed_pair

FRAME = read_table(FILES / "clean.csv")


def test_a_categorical_group_and_a_stored_index():
    frame = FRAME.astype({"group": "category"}).set_axis([i * i for i in range(21)])
    assert_control_and_treated(proposed_pair(load_table(frame.to_parquet())))


def test_decimals_are_numbers_and_bytes_and_lists_are_skipped():
    frame = pd.DataFrame(
        {"v": [Decimal("0.10"), Decimal("1.15")], "raw": [b"\xff", b"a"], "many": [[1], []]}
    )
    table = load_table(frame.to_parquet())
    assert (contents(table), table.group_columns) == ({"v": [0.1, 1.15]}, ())
    assert table.notes[0].startswith("Skipped “raw” and “many”")


def test_a_truncated_or_oversized_file_is_refused(monkeypatch):
    with pytest.raises(InputError, match="Parquet file is truncated"):
        load_table(FRAME.to_parquet()[:-30])
    monkeypatch.setattr(limits, "MAX_ROWS", 20)
    with pytest.raises(InputError, match="21 rows"):
        load_table(FRAME.to_parquet())


def test_text_may_start_with_the_signature():
    assert contents(load("PAR1,PAR2\n1,2")) == {"PAR1": [1], "PAR2": [2]}
