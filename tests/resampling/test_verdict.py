import pytest

from divcore import compare, compare_multivariate, divergence_test


@pytest.mark.parametrize("function", [compare, compare_multivariate])
def test_three_against_three_say_that_nothing_could_be_significant(function):
    result = function([1, 2, 3], [101, 102, 103])
    assert result.pvalue == result.smallest_pvalue == 0.1
    assert result.verdict() == (
        "With so few observations, no difference between “x” and “y” could be significant, "
        "however large (p = 0.1, the resolution limit)."
    )
    assert "too small" not in str(result)
    assert function([1, 2, 3], [101, 102, 103], alpha=0.1).significant


def test_too_few_shuffles_are_named_as_the_cause():
    assert "so few shuffles" in compare(range(30), range(99, 130), n_resamples=9, rng=0).verdict()


def test_a_test_that_could_have_been_significant_leaves_a_small_difference_open():
    result = compare([1, 3, 5, 7], [2, 4, 6, 8])
    assert result.verdict().startswith("No significant difference")
    assert "too small" in result.where()[0]


def test_a_statistic_that_tells_x_from_y_has_no_tie_with_its_mirror():
    test = divergence_test([1, 2, 4], [3, 9, 30], divergence="pearson")
    assert test.smallest_pvalue == 0.05
