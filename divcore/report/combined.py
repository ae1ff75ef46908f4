"""The combined test in words for a methods section, with its sources."""

from divcore.data.study import INDEPENDENT, StudyDesign
from divcore.univariate.block_ranks import SHIFT_WEIGHT, SIGNED_RANK_WEIGHT
from divcore.univariate.combined_parts import PARTS
from divcore.wording import listing

_DESCRIPTIONS = {
    "shift": "a shift ({}; a blend of the scores of Wilcoxon, 1945, and van der Waerden, 1952)",
    "spread": "a change of spread ({}; a blend of the scores of Mood, 1954, and Klotz, 1962)",
    "shift_and_spread": "both at once ({}; the sum and the difference of those two blends)",
    "skewness": "skewness ({}; a cubic orthogonal polynomial, after Neyman, 1937)",
    "heavy_tails": "heavy tails ({}; a quartic one, less half the scores for spread)",
    "two_peaks": "two peaks ({}; a quartic one, and a dip in the middle)",
    "peaks": "local peaks ({}; Gaussian bumps of two widths)",
    "tails": "a far tail ({}; counts among the most extreme values)",
    "ties": "point masses ({}; counts of the most repeated values, if there are any)",
}
COMBINED_REFERENCES = (
    "Klotz, J. (1962). Nonparametric tests for scale. The Annals of Mathematical Statistics, 33, "
    "498-512.",
    "Mood, A. M. (1954). On the asymptotic efficiency of certain nonparametric two-sample tests. "
    "The Annals of Mathematical Statistics, 25, 514-522.",
    "Neyman, J. (1937). Smooth test for goodness of fit. Skandinavisk Aktuarietidskrift, 20, "
    "149-199.",
    "van der Waerden, B. L. (1952). Order tests for the two-sample problem and their power. "
    "Indagationes Mathematicae, 14, 453-458.",
    "Wilcoxon, F. (1945). Individual comparisons by ranking methods. Biometrics Bulletin, 1, "
    "80-83.",
)


def combined_methods(design: StudyDesign = INDEPENDENT) -> str:
    """Sentences that follow one about the permutation test, and name each part of its statistic."""
    parts = [_DESCRIPTIONS[name].format(f"weight {part.weight:g}%") for name, part in PARTS.items()]
    return (
        "Its statistic is a Bayes factor on the pooled ranks: a weighted mean of likelihood "
        f"ratios of linear rank statistics for {listing(parts)}. The weights, and the parts "
        "without a citation, are divcore's own and were fixed in advance by simulation."
        f"{'' if design == INDEPENDENT else _under(design)}"
    )


def _under(design: StudyDesign) -> str:
    shift = "signed ranks of the differences within subjects" if design.matched else "a shift"
    most = SIGNED_RANK_WEIGHT if design.matched else SHIFT_WEIGHT
    within = " Continuous values were ranked within their strata." if design.strata else ""
    return (
        " Each statistic was centred and scaled under the design, and "
        f"{'about ' if design.kind == 'mixed' else ''}{most:.0%} of the total weight was set "
        f"aside for {shift}.{within}"
    )
