"""The tests that a study can run, gathered from the library's registries."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from divcore.divergences import DIVERGENCES, Divergence
from divcore.inference.battery import COMBINED, RANK_STATISTICS, TESTS, Evidence
from divcore.inference.classical import exponential_f
from divcore.inference.kanamori import MODELS, kanamori
from divcore.inference.statistic import Method
from divcore.permutation.pvalues import pvalue
from divcore.studies.methods import METHODS, RECOMMENDED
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


@dataclass(frozen=True)
class Procedure:
    """A test in a study. ``shuffles`` names the statistics whose permutations it reads."""

    name: str
    label: str
    pvalue: Callable[[Evidence], float]
    shuffles: tuple[str, ...] = ()


def _short(name: str) -> str:
    return _SHORT.get(name) or capitalised(name.replace("_", " "))


def _permutation(name: str, label: str) -> Procedure:
    return Procedure(name, label, lambda evidence: pvalue(evidence.shuffled[name]), (name,))


def _of_battery(name: str) -> Procedure:
    """A row of the comparison table, run as ``compare`` runs it."""
    parts = COMBINED if name == "combined" else (name,) if name in RANK_STATISTICS else ()
    shuffles = tuple(RECOMMENDED if part == "divergence" else part for part in parts)
    test = TESTS[name]
    return Procedure(name, test.label, lambda evidence: test.run(evidence)[1], shuffles)


def _kanamori(divergence: Divergence, model: str) -> Procedure:
    reduced = model == "linear"
    return Procedure(
        f"kanamori_{divergence.name}" + "_reduced" * reduced,
        f"Kanamori ({_short(divergence.name)}{', linear model' * reduced})",
        lambda evidence: kanamori(evidence.statistic.pooled, divergence, MODELS[model])[1],
    )


def _method_label(method: Method) -> str:
    ratio = f"; {method.ratio.label}" if method.ratio.prepare else ""
    return f"{_short(method.divergence.name)} ({method.estimator.name}{ratio})"


def _procedures() -> Iterator[Procedure]:
    # These two rows of the table depend on the chosen divergence, so they come by full name.
    yield from (_of_battery(name) for name in TESTS if name not in ("divergence", "kanamori"))
    yield from (_permutation(name, _short(name)) for name in RANK_STATISTICS if name not in TESTS)
    yield Procedure(
        "exponential", "F for exponentials", lambda evidence: exponential_f(*evidence.samples)[1]
    )
    smooth = [divergence for divergence in DIVERGENCES.values() if divergence.curvature]
    yield from (_kanamori(divergence, model) for divergence in smooth for model in MODELS)
    yield from (_permutation(name, _method_label(method)) for name, method in METHODS.items())


PROCEDURES = {procedure.name: procedure for procedure in _procedures()}
