import numpy as np
import pandas as pd
import pytest
import scipy.stats

from divcore.layouts.evidence import copies_note, resemblance
from tests.layouts.reading import design, long, matched


def test_the_resemblance_of_pairs_is_their_rank_correlation():
    x, y = matched(40, 0.3)
    found = resemblance(np.append(x, y), np.repeat([0, 1], 40), np.tile(np.arange(40), 2))
    expected = scipy.stats.spearmanr(x, y, alternative="greater")
    assert found.correlation == pytest.approx(expected.statistic)
    assert found.pvalue == pytest.approx(expected.pvalue, abs=0.01)


def test_one_coincidence_of_rare_events_is_no_evidence():
    values = np.zeros(100)
    values[[0, 1, 50, 52]] = 1
    found = resemblance(values, np.repeat([0, 1], 50), np.tile(np.arange(50), 2))
    assert found.pvalue == pytest.approx(scipy.stats.hypergeom.sf(0, 50, 2, 2), abs=0.03)


def test_copies_are_counted_with_or_without_an_id():
    rows = long(matched(30, 0))
    assert "20 rows are exact copies" in design(pd.concat([rows, rows.iloc[::3]])).notes[-1]
    stars = pd.DataFrame({"order": np.arange(60), "stars": np.arange(60) ** 2 % 7})
    assert copies_note(pd.concat([stars, stars.iloc[:8]]), "stars").startswith("8 rows")


def test_copies_are_found_in_a_large_table():
    rows = pd.DataFrame({"ms": np.random.default_rng(0).normal(size=200_000), "arm": "a"})
    assert copies_note(rows, "ms") is None
    assert copies_note(pd.concat([rows, rows]), "ms").startswith("At least")


@pytest.mark.parametrize("n", [10, 30, 100, 3000])
def test_ties_that_chance_explains_are_not_called_copies(n):
    rng = np.random.default_rng(n)
    for values in (
        rng.integers(1, 6, n),
        rng.poisson(40, n),
        rng.normal(5, 1, n).round(1),
        rng.choice([4.99, 9.99, 24.5, 99], n),
        (rng.lognormal(5, 1, n) * (rng.random(n) < 0.5)).round(2),
    ):
        assert (
            copies_note(pd.DataFrame({"arm": rng.choice(["a", "b"], n), "v": values}), "v") is None
        )
