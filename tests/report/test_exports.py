import io
import json
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from divcore import compare
from divcore.examples.real import example
from divcore.examples.simulated import simulate
from divcore.io import from_columns, from_tables, load_table
from divcore.pairs import logarithms, pair_of, swap
from divcore.report import compare as exports
from divcore.report.formats import csv_bytes, json_text
from divcore.report.snippet import File, call, snippet
from divcore.studies.distributions import Distribution

NAMES = ("</script><img src=x>", "'\"\\ {{7*7}}")


def test_text_that_looks_like_a_formula_stays_text_and_numbers_stay_numbers():
    table = pd.DataFrame({"=name": ["=1+1", " @x", "-a", "plain"], "value": [-1.5, 2, 3, 4]})
    back = pd.read_csv(io.BytesIO(csv_bytes(table)))
    assert back.to_dict("list") == {
        "'=name": ["'=1+1", "' @x", "'-a", "plain"],
        "value": [-1.5, 2, 3, 4],
    }


def test_json_is_strict():
    text = json_text({"a": np.array([1, np.nan]), "b": (np.inf, np.int64(2))})
    assert (
        json.loads(text, parse_constant=pytest.fail).items()
        >= {"a": [1, None], "b": [None, 2]}.items()
    )


def test_the_report_holds_everything_and_names_stay_text():
    result = compare(
        *(pd.Series(np.arange(30.0) + 20 * i, name=n) for i, n in enumerate(NAMES)), rng=5
    )
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed(exports.html(result, "<b>mm</b>"))
    assert not {"img", "b", "link"} & set(tags)
    assert (tags.count("script"), tags.count("figure")) == (2, 5)
    assert {result.verdict(), exports.methods(result), exports.WORNOWIZKI_FRIED, *NAMES} <= set(
        texts
    )
    assert "999 random permutations of the labels (seed 5)" in exports.methods(result)


CONTENT = b"a;b\n1,5;4\n2;6,5\n2,5;7\n9;3\n"
SOURCES = [
    call(simulate, Distribution("t", shape=3.0), Distribution(scale=2.0), 30, 40, seed=2),
    call(logarithms, call(swap, call(example, "bills"))),
    call(from_columns, call(load_table, File("it's.csv", "key", CONTENT), decimal=","), "a", "b"),
    call(from_columns, call(load_table, CONTENT, name="Pasted"), "b", "a"),
    call(pair_of, (1.0, 2.0, 5.0), (0.1, 0.7), NAMES, "mm"),
]


@pytest.mark.parametrize("source", SOURCES, ids=range(len(SOURCES)))
def test_a_snippet_gives_the_numbers_of_the_call_that_it_describes(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "it's.csv").write_bytes(CONTENT)
    options, scope, pair = {"divergence": "kl", "rng": 3}, {}, source.run()
    exec(snippet(compare, source, options), scope)
    assert repr(scope["result"]) == repr(compare(pair.x, pair.y, **options))


def test_a_snippet_tells_apart_two_files_with_one_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    contents = {"first": b"mm\n1\n2\n4\n7\n", "second": b"mm\n11\n15\n16\n19\n"}
    for folder, content in contents.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "data.csv").write_bytes(content)
    tables = (
        call(load_table, File("data.csv", *each), name="data.csv") for each in contents.items()
    )
    source, scope = call(swap, call(from_tables, *tables)), {}
    exec(snippet(compare, source, {"rng": 0}), scope)
    assert repr(scope["result"]) == repr(compare(source.run().x, source.run().y, rng=0))
