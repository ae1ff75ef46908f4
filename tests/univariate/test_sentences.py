"""A seeded sweep: every claim in the sentences is worked out again from the raw values."""

import re

import numpy as np
import pytest

from divcore import compare
from divcore.data.samples import Pair, as_samples
from divcore.pairs import compare_pair, logarithms

# Each draws n values, with a difference of the size d.
DRAWS = {
    "shift": lambda r, n, d: r.normal(d, 1, n),
    "far apart": lambda r, n, d: r.normal(1000 * d, 1, n),
    "spread": lambda r, n, d: r.normal(0, 1 + 2 * d, n),
    "latency": lambda r, n, d: r.lognormal(3 - d / 5 + 3 * (r.random(n) < d / 20), 0.5),
    "revenue": lambda r, n, d: r.lognormal(3 - d, 1, n) * (r.random(n) < 0.1 + d / 10),
    "rate": lambda r, n, d: 1.0 * (r.random(n) < 0.01 + d / 20),
    "rating": lambda r, n, d: 1.0 + r.binomial(4, 0.5 + d / 8, n),
    "tenths": lambda r, n, d: r.poisson(3 + d, n) / 10,
    "losses": lambda r, n, d: -r.lognormal(d, 1.5, n),
    "outlier": lambda r, n, d: np.append(r.normal(-d, 1, n - 1), 1e6 * d),
    "near 1e9": lambda r, n, d: 1e9 + r.normal(d, 1, n) / 100,
}
SIZES = [(3, 4), (8, 600), (25, 25), (150, 60), (1200, 1200)]
N = r"-?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?"
GAP = rf"({N}) (higher|lower)(?: than “.”)?(?: \((?:95% interval )?([^)]*)\))?"
CLAIMS = {
    r"is typically |median of “.” is ": np.median,
    r"is on average |mean of “.” is |Its mean is |in the mean, where “.” is ": np.mean,
    **{rf"top {p}% are ": lambda v, p=p: np.percentile(v, 100 - p) for p in (0.1, 1, 5, 10)},
    **{
        rf"bottom {p}% are |the {p}th percentile, where “.” is ": lambda v, p=p: np.percentile(v, p)
        for p in (0.1, 1, 5, 10, 25, 75, 90)
    },
}


def value(text):
    return float(text.replace(",", ""))


def check_gaps(said, own, other):
    found = 0
    for words, measure in CLAIMS.items():
        for size, way, limits in re.findall(f"(?:{words}){GAP}", said):
            found += 1
            sign, true = (1 if way == "higher" else -1), measure(own) - measure(other)
            assert sign * value(size) == pytest.approx(true, rel=0.006, abs=1e-6)
            if limits:
                first, second = (
                    value(end) * {"higher": 1, "lower": -1, "": sign}[side]
                    for end, side in re.findall(rf"({N}) ?(higher|lower)?", limits)
                )
                assert first != second
                assert min(first, second) <= sign * value(size) <= max(first, second)
    assert found == len(re.findall(rf"(?:is|are|typically|average) {N} (?:higher|lower)", said))


def check_shares(said, own, other):
    for how, at, *shares in re.findall(
        rf"a (\w+) share of values at ({N}): ({N})% against ({N})%", said
    ):
        true = [100 * np.mean(values == value(at)) for values in (own, other)]
        assert list(map(value, shares)) == pytest.approx(true, rel=0.05)
        assert (how == "larger") == (true[0] > true[1])
        there = np.append(own, other) == value(at)
        assert min(there.sum(), (~there).sum()) >= 10
    draws = rf"in ({N})% of random draws of one value from each, and lower in ({N})%"
    for shares in re.findall(draws, said):
        true = [100 * np.mean(side(own[:, None], other)) for side in (np.greater, np.less)]
        assert list(map(value, shares)) == pytest.approx(true, rel=0.05, abs=0)
    for how, *spans in re.findall(
        rf"is (\w+) spread out: its middle 80% span ({N}), against ({N})", said
    ):
        true = [np.ptp(np.percentile(values, [10, 90])) for values in (own, other)]
        assert list(map(value, spans)) == pytest.approx(true, rel=0.006)
        assert (how == "more") == (true[0] > true[1])
        assert min(len(own), len(other)) >= 10


def check(result, x, y):
    said, samples = " ".join(result.direction()), {"x": x, "y": y}
    if named := re.search("“(.)”", said):
        own, other = (x, y) if named[1] == "x" else (y, x)
        assert own.mean() >= other.mean() - 1e-6
        check_gaps(said, own, other)
        check_shares(said, own, other)
        if re.search(rf"typically {N} lower", said):
            assert "Its mean is" in said
    assert re.search("mean|median|typically|on average", said)
    if not result.significant:
        assert said.startswith("In these samples")
        assert ("leaves out 0" in said) == bool(re.search(rf"interval (?!0 ){N} to {N}\)", said))
    for name, places in re.findall(
        "“(.)” has more of its values ([^“]*)", " ".join(result.where())
    ):
        for share, against in re.findall(rf"\(({N})% against ({N})%\)", places):
            assert value(share) > value(against)
            assert value(share) / 100 * len(samples[name]) > 9.4
    shown = " ".join([*result.sentences()[:-1], result.tables()["Differences"].to_string()])
    assert not re.search(r"\b(nan|inf|infinite|undefined)\b|e-1\d", shown)
    assert not re.search(rf"(?<![\d.,-])({N}) to \1(?![\d.,])", shown)


@pytest.mark.parametrize("kind", DRAWS)
def test_every_sentence_agrees_with_the_values(kind):
    rng = np.random.default_rng(list(DRAWS).index(kind))
    for sizes in SIZES:
        for size in (0, 0.4, 1):
            x, y = (
                DRAWS[kind](rng, n, d)
                for n, d in zip(sizes, rng.permutation([0, size]), strict=True)
            )
            pair = Pair(*as_samples(x, y), kind)
            if kind == "latency" and size:
                pair = logarithms(pair)
            margin = np.std(x) / 4 or None
            check(compare_pair(pair, n_resamples=39, margin=margin, rng=0, workers=1), x, y)


def test_equal_means_are_equal_despite_rounding():
    result = compare([0.1, 0.2, 0.3] * 7, [0.0, 0.2, 0.4] * 5, n_resamples=39, rng=0)
    assert result.differences["difference"]["mean"] == 0
