"""Do two samples come from the same distribution, and if not, where do they differ?"""

import importlib
from types import ModuleType

from divcore.density.bandwidth import sheather_jones
from divcore.divergences import DIVERGENCES, Divergence
from divcore.errors import InputError
from divcore.estimators import ESTIMATORS
from divcore.inference.compare import compare
from divcore.inference.comparison import Comparison
from divcore.inference.divergence import (
    DivergenceTest,
    Estimate,
    divergence_test,
    estimate_divergence,
)
from divcore.inference.kanamori import KanamoriTest, kanamori_test
from divcore.ratios.registry import RATIOS
from divcore.version import __version__

__all__ = [
    "DIVERGENCES",
    "ESTIMATORS",
    "RATIOS",
    "Comparison",
    "Divergence",
    "DivergenceTest",
    "Estimate",
    "InputError",
    "KanamoriTest",
    "__version__",
    "compare",
    "divergence_test",
    "estimate_divergence",
    "kanamori_test",
    "sheather_jones",
]


def __getattr__(name: str) -> ModuleType:
    """Load ``divcore.ims`` when it is first used, so that ``import divcore`` stays quick."""
    if name != "ims":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module("divcore.ims")
