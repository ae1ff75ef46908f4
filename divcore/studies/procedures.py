"""The tests that a study can run, gathered from the library's registries."""

from collections.abc import Iterator
from dataclasses import replace

from divcore.data.study import StudyDesign
from divcore.divergences.functions import DIVERGENCES, Divergence
from divcore.studies.methods import METHODS
from divcore.univariate import hypothesis_tests as tests
from divcore.univariate.classical import exponential_f
from divcore.univariate.kanamori import MODELS
from divcore.wording import capitalised

_SHORT = {
    "hellinger": "Hellinger",
    "kl": "KL",
    "kl_asymmetric": "Asymmetric KL",
    "jensen_shannon": "Jensen-Shannon",
    "za": "Zhang's ZA",
    "shape": "Skewness-kurtosis ranks",
    "location_scale": "Location-scale ranks",
}


def _short(name: str) -> str:
    return _SHORT.get(name) or capitalised(name.replace("_", " "))


def _kanamori(divergence: Divergence, model: str) -> tests.TwoSampleTest:
    suffix, remark = ("_reduced", ", linear model") if model == "linear" else ("", "")
    name, label = divergence.name + suffix, _short(divergence.name) + remark
    test = tests.kanamori_row(divergence, model)
    return replace(test, name=f"kanamori_{name}", label=f"Kanamori ({label})")


def _procedures() -> Iterator[tests.TwoSampleTest]:
    # The divergence test depends on the chosen method, so it comes by its full names, last.
    # No scenario has strata, which van Elteren's test needs.
    yield from (t for name, t in tests.TESTS.items() if name not in ("divergence", "van_elteren"))
    rivals = (name for name in tests.RANK_STATISTICS if name not in tests.TESTS)
    yield from (tests.permutation_test(name, _short(name)) for name in rivals)
    yield tests.closed_form("exponential", "F for exponentials", exponential_f)
    smooth = [divergence for divergence in DIVERGENCES.values() if divergence.curvature]
    yield from (_kanamori(divergence, model) for divergence in smooth for model in MODELS)
    for name, method in METHODS.items():
        ratio = "" if method.ratio_option == "kde" else f"; {method.ratio.label}"
        label = f"{_short(method.divergence.name)} ({method.estimator.name}{ratio})"
        yield replace(tests.permutation_test(name, label), suits=tests.TESTS["divergence"].suits)


PROCEDURES = {procedure.name: procedure for procedure in _procedures()}


def procedures_for(design: StudyDesign) -> dict[str, tests.TwoSampleTest]:
    """Those that are valid for a design."""
    return {test.name: test for test in tests.suited(PROCEDURES.values(), design)}
