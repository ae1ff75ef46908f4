"""Tables of counts, buckets and words."""

import numpy as np
import pytest

from divcore.errors import InputError
from divcore.layouts.choices import Question
from divcore.layouts.levels import bucket_order
from tests.layouts.reading import propose

WIDE = "stars,a,b\n1,3,1\n2,12,6\n3,30,41\n"
SPELLINGS = {
    "wide": [WIDE],
    "with totals": ["stars,a,b,Total,% a\n1,3,1,4,6.7\n2,12,6,18,26.7\n3,30,41,71,66.7\n"],
    "values last": ["a,b,stars,remark\n12,6,2,\n3,1,1,ok\n30,41,3,\n"],
    "long": ["value,shop,count\n3,a,30\n1,a,3\n2,a,12\n1,b,1\n2,b,6\n3,b,41\n"],
    "counts first": ["Freq,shop,x\n3,a,1\n12,a,2\n30,a,3\n1,b,1\n6,b,2\n41,b,3\n"],
    "two files": ["stars,n\n1,3\n2,12\n3,30\n", "stars,n\n1,1\n2,6\n3,41\n"],
}


def tallies(data):
    samples = getattr(data, "samples", None) or (data.x, data.y)
    return {
        one.name: {
            one.units.text(value): count
            for value, count in zip(one.values, one.identity.roles["count"], strict=True)
            if count
        }
        for one in samples
    }


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_form_of_a_frequency_table_gives_its_counts(name):
    selection, _, data = propose(*SPELLINGS[name])
    assert tallies(data) == {"a": {"1": 3, "2": 12, "3": 30}, "b": {"1": 1, "2": 6, "3": 41}}
    assert "as counts of each" in selection.reason


@pytest.mark.parametrize(
    "order",
    [
        ["<10", "10-20", "20 - 60", "60+"],
        ["0", "1", "2", "3 or more"],
        ["under 18", "18–64 years", "65 and over"],
        ["(-inf, -0.5]", "(-0.5, 0.0]", "(0.0,2.5]", "(2.5, inf]"],
        ["≤ 5 ms", "5 ms to 50 ms", ">50 ms"],
        ["$0-$9,999", "10-20k", "20k-50k", "$50,000+"],
        ["0,5-1,5", "1,5-10"],
    ],
)
def test_buckets_are_put_in_order(order):
    assert bucket_order(sorted(order, reverse=True)) == order


@pytest.mark.parametrize("labels", [["1", "2"], ["1-5", "3-9"], ["<5", "<9"], ["2024-01", "9-10"]])
def test_other_text_is_not_buckets(labels):
    assert bucket_order(labels) is None


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        ("years,a,b\n10-20,5,\n60+,4,4\n<10,3,4\n", ("<10", "10-20", "60+")),
        ("kids,a,b\n0,3,4\n1,5,6\n2,9,1\n3,4,4\n4,1,1\n5+,2,2\n", ("0", "1", "2", "3", "4", "5+")),
        (
            "n,a,b\n<1,3,4\n1,5,6\n2,9,1\n3,4,4\n4,1,1\n5-9,2,2\n10+,1,3\n",
            ("<1", *"1234", "5-9", "10+"),
        ),
        ("age,a,b\n<10,3,4\n10-20,5,6\n>20,1,2\n", ("<10", "10-20", ">20")),
        ("view,a,b\nagree,3,4\nneutral,5,6\ndisagree,9,1\n", ("agree", "neutral", "disagree")),
        ("arm,exam,n\na,passed,9\na,failed,3\nb,passed,4\nb,failed,8\n", ("failed", "passed")),
    ],
)
def test_buckets_and_words_are_ordered_levels_without_a_mean(text, levels):
    data = propose(text)[2]
    assert (data.samples[0].units.levels, data.samples[0].units.have_means) == (levels, False)
    assert not any("Could not" in note or "limit" in note for note in data.notes)


def test_an_order_by_one_samples_counts_is_not_kept():
    data = propose("answer,a,b\nred,52,40\ntan,51,70\nblue,50,55\ngrey,49,30\n")[2]
    assert data.samples[0].units.levels == ("tan", "blue", "red", "grey")


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("kids,a,b\n0,30,40\n1,50,60\n2,90,100\n3,40,40\n4,10,10\n5,2,2\n", ("a", "b")),
        ("stars,g,n\n" + "1,a,5\n2,a,9\n1,b,7\n2,b,1\n" * 2, ("n",)),
        ("x,g,n\n1,a,5\n2,a,9\n3,a,2\n1,b,7\n2,b,1\n3,b,12\n", ("n",)),
    ],
)
def test_a_doubtful_table_is_asked_about_and_either_answer_settles_it(text, counts):
    with pytest.raises(Question) as asked:
        propose(text)
    for answer, expected in zip(asked.value.answers.values(), (counts, ()), strict=True):
        assert propose(text, **answer, independent=True)[0].counts == expected


@pytest.mark.parametrize(
    "text",
    [
        "plot,spray,count\n1,a,5\n2,a,9\n3,a,2\n1,b,7\n2,b,1\n3,b,12\n",
        "spray,count\na,5\na,9\na,2\nb,7\nb,1\nb,12\n",
        "name,before,after\nAnn,3,14\nBo,15,6\nCy,9,30\n",
        "name,age,before,after\nAnn,30,3,14\nBo,31,15,6\nCy,32,9,30\n",
        "age,u,v\n21,120,118\n25,131,140\n34,118,125\n50,142,120\n",
    ],
)
def test_measurements_that_are_whole_numbers_are_not_counts(text):
    assert propose(text)[0].counts == ()


def test_counts_that_are_split_further_are_asked_about():
    rows = zip(
        np.tile(["yes", "no"], 6), np.tile(list("ffmm"), 3), np.repeat(list("ABC"), 4), strict=True
    )
    text = "hired,sex,unit,Freq\n" + "".join(
        f"{','.join(row)},{i + 2}\n" for i, row in enumerate(rows)
    )
    with pytest.raises(Question, match="split by “unit”"):
        propose(text)
    selection, design, _ = propose(text, strata="unit")
    assert (selection.columns, selection.group, design.strata) == (("hired",), "sex", "unit")


@pytest.mark.parametrize("cell", ["2.5", "-1", "<5", "many"])
def test_a_count_that_is_none_is_refused_with_its_line(cell):
    text = "stars,a,b\n" + "".join(f"{i},{i + 3},{cell if i == 4 else 7}\n" for i in range(9))
    with pytest.raises(InputError, match=r"“b” has .* on line 6"):
        propose(text, counts=("a", "b"))


@pytest.mark.parametrize(
    "text",
    [
        "from,to,a,b\n0,10,5,9\n10,20,40,31\n20,30,8,60\n",
        "lo,hi,shop,n\n0,9,a,5\n10,19,a,40\n20,29,a,8\n0,9,b,9\n10,19,b,31\n20,29,b,60\n",
        "bucket,a,b\n0,5,9\n10,40,31\n20,8,60\n",
    ],
)
def test_the_lower_ends_of_buckets_are_levels_and_the_upper_ends_no_sample(text):
    data = propose(text)[2]
    assert tallies(data) == {"a": {"0": 5, "10": 40, "20": 8}, "b": {"0": 9, "10": 31, "20": 60}}
    assert not data.samples[0].units.have_means


def test_an_unknown_bucket_is_missing_and_not_the_highest():
    first = propose("age,a,b\n<10,12,20\n10-20,50,31\n20+,8,4\nUnknown,3,9\n")[2].samples[0]
    assert (first.units.levels[-1], first.dropped) == ("20+", {"missing": 3})


@pytest.mark.parametrize(
    ("rows", "error"),
    [
        ("<10,12.5,20\n10-20,50,30.5\n20+,37.5,49.5", "shares"),
        ("<10,12,20\n10-20,50,31\n20+,38,49", "Which are they"),
        ("20-29,121,112\n30-39,123,116\n40-49,127,122", "Which are they"),
    ],
)
def test_percentages_and_means_by_bucket_are_not_taken_for_counts(rows, error):
    with pytest.raises(InputError, match=error):
        propose(f"age,a,b\n{rows}\n")


def test_counts_for_each_subject_keep_both_roles():
    rows = (f"m{i // 3},{'ab'[i // 12]},{i % 3},{i * 5 % 7}\n" for i in range(24))
    selection, design, _ = propose("mouse,arm,score,count\n" + "".join(rows))
    assert (selection.columns, selection.counts, design.subject) == (
        ("score",),
        ("count",),
        "mouse",
    )


def test_two_files_of_counts_by_site_are_asked_about():
    text = "site,stars,n\n" + "".join(f"{'xy'[i // 3]},{i % 3},{i + 4}\n" for i in range(6))
    with pytest.raises(Question, match="split by “site”"):
        propose(text, text)


def test_words_without_counts_are_compared_if_they_have_an_order():
    pair = propose({"cured": ["yes", "no", "no"] * 6, "arm": list("ab") * 9})[2]
    assert (pair.variable, pair.samples[0].units.levels) == ("cured", ("no", "yes"))
    pair = propose({"a": ["<5", "5-9", "10+"] * 4, "b": ["10+", "10+", "5-9", "5-9"] * 3})[2]
    assert pair.y.values.tolist() == [2, 2, 1, 1] * 3


@pytest.mark.parametrize("first", ["<10", "0"])
def test_a_blank_line_among_buckets_does_not_make_remarks_of_the_rest(first):
    text = f"age,a,b\n{first},30,40\n\n10-19,35,30\n20-29,20,25\n30+,5,9\n"
    samples = propose(text)[2]
    assert [sample.size for sample in samples.samples] == [90, 104]


@pytest.mark.parametrize(
    ("header", "lowest"),
    [
        ("shop,1,2,3,4,5", 0),
        ("shop,5 stars,4 stars,3 stars,2 stars,1 star", 4),
        ("shop,poor,fair,good,excellent", 0),
        ("shop,<10,10-19,20+", 0),
        ("arm,yes,no", 1),
    ],
)
@pytest.mark.parametrize("groups", [4, 12])
def test_counts_with_a_row_for_each_group_are_asked_about_and_then_read(header, lowest, groups):
    counts = np.random.default_rng(0).integers(2, 90, (groups, header.count(",")))
    rows = [",".join([f"{chr(97 + g)}x", *map(str, row)]) for g, row in enumerate(counts)]
    text = "\n".join([header, *rows])
    with pytest.raises(Question) as asked:
        propose(text)
    samples = propose(text, **asked.value.answers["They count the levels"])[2].samples
    assert [sample.size for sample in samples] == counts.sum(axis=1).tolist()
    assert [s.counts[s.values == 0].sum() for s in samples] == counts[:, lowest].tolist()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("diet,mean,sd,n\na,5.1,1.2,30\nb,6.3,1.1,28\nc,6,1.4,31\nd,5.5,1,25\n", "sum up a group"),
        ("variant,visitors,conversions\nA,1000,100\nB,1010,150\nC,990,120\n", "sum up a group"),
        ("before,after,n\nno,no,40\nno,yes,15\nyes,no,3\nyes,yes,42\n", "count pairs"),
    ],
)
def test_summaries_and_counted_pairs_get_no_verdict_on_another_question(text, reason):
    with pytest.raises(InputError, match=reason):
        propose(text)
