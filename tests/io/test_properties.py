"""Seeded tables with known values: clutter never changes them, and clean ones lose nothing."""

import numpy as np
import pytest

from divcore.errors import InputError
from divcore.io import read_table

TITLES = [
    ["Plant heights"],
    ["2024"],
    ["17"],
    ["2024-03-05"],
    ["Trial 7, batch 2"],
    ["# exported by the logger"],
    ["Operator", "Ann"],
    ["Rate", "100"],
    ["Gain", "2.5"],
    ["Date", "2024-03-05"],
    [],
]
KINDS = {
    "binary": lambda rng, n: (rng.random(n) < rng.choice([0.02, 0.2, 0.5])).astype(int),
    "counts": lambda rng, n: rng.poisson(rng.choice([0.3, 2, 30]), n),
    "sorted counts": lambda rng, n: np.sort(rng.poisson(rng.choice([0.3, 2, 30]), n)),
    "ratings": lambda rng, n: rng.integers(1, 6, n),
    "sorted ratings": lambda rng, n: np.sort(rng.integers(1, 8, n))[:: rng.choice([-1, 1])],
    "rounded": lambda rng, n: rng.normal(20, 3, n).round(rng.integers(3)),
    "centred": lambda rng, n: rng.normal(0, 1, n).round(rng.integers(1, 3)),
    "skewed": lambda rng, n: rng.lognormal(1, 1, n).round(2),
}


def saved(rng, rows):
    separator, width = rng.choice([",", ";", "\t"]), max(map(len, rows)) * rng.integers(2)
    quoted = ([f'"{c}"' if separator in str(c) else str(c) for c in row] for row in rows)
    return "\n".join(separator.join(row + [""] * (width - len(row))) for row in quoted).encode()


def cluttered(rng):
    """A file, and the values in the last columns of its table."""
    layout, n = rng.choice(["wide", "ids", "long"]), rng.integers(8, 30)
    values = rng.normal(20, 3, (n, 1 if layout == "long" else rng.integers(1, 5))).round(1)
    names = ["Control", "Low", "High", "Highest"][: values.shape[1]]
    if layout == "wide" and values.shape[1] > 1 and rng.random() < 0.3:
        names = [0, 10, 50, 100][: values.shape[1]]
    labels = {
        "wide": [[]] * (n + 1),
        "ids": [["id"], *([f"{'S' * (n % 2)}{i + 1}"] for i in range(n))],
        "long": [["group"], *(["a" if i < n // 2 else "b"] for i in range(n))],
    }[layout]
    rows = [TITLES[i] for i in rng.permutation(len(TITLES))[: rng.integers(5)]]
    rows.append([*labels[0], *names])
    if rng.random() < 0.4:
        rows.append([""] * len(labels[0]) + [rng.choice(["cm", "(mg)", "Height"])] * len(names))
    summaries = rng.choice([0, 0, 1, 2])
    blocks = [(0, n // 2), (n // 2, n)] if layout != "wide" and rng.random() < 0.4 else [(0, n)]
    for start, end in blocks:
        block = values[start:end]
        rows += [[*labels[i + 1], *values[i]] for i in range(start, end)]
        first = ("Mean", block.mean(0)) if n % 3 else ("Total", block.sum(0))
        rows += [[]] * rng.integers(2)
        for label, numbers in [first, ("SD", block.std(0, ddof=1))][:summaries]:
            rows.append([label] * len(labels[0]) + [f"{number:.10g}" for number in numbers])
    rows += [["Source: our own measurements"]] * (rng.random() < 0.2)
    return saved(rng, rows), values


def test_a_table_under_any_clutter_is_read_rightly_or_asked_about():
    cases, questions = 400, []
    for seed in range(cases):
        data, values = cluttered(np.random.default_rng(seed))
        try:
            frame = read_table(data)
        except InputError as error:
            questions.append(str(error).lower())
            continue
        assert frame.iloc[:, -values.shape[1] :].to_numpy().tolist() == values.tolist(), seed
    assert all("set " in question for question in questions)
    assert len(questions) < cases / 5


def clean(rng, kind):
    n, header = rng.choice([5, 8, 12, 30, 200]), rng.random() < 0.8
    values = np.column_stack([KINDS[kind](rng, n) for _ in range(rng.integers(1, 4))])
    rows = [["old", "new", "other"][: values.shape[1]]] * header + values.tolist()
    return "\n".join(map("\t".join, (map(str, row) for row in rows))).encode(), values


@pytest.mark.parametrize("kind", KINDS)
def test_clean_samples_are_never_refused_and_lose_no_row(kind):
    for seed in range(60):
        data, values = clean(np.random.default_rng(seed), kind)
        assert read_table(data).to_numpy().tolist() == values.tolist(), seed
