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
from divcore.inference.multivariate.compare import compare_multivariate
from divcore.inference.multivariate.comparison import TableComparison
from divcore.io import read_table
from divcore.ratios.catalogue import TABLE_METHODS
from divcore.ratios.density_ratio import RatioFit, density_ratio
from divcore.ratios.registry import RATIOS
from divcore.version import __version__

__all__ = [
    "DIVERGENCES",
    "ESTIMATORS",
    "RATIOS",
    "TABLE_METHODS",
    "Comparison",
    "Divergence",
    "DivergenceTest",
    "Estimate",
    "InputError",
    "KanamoriTest",
    "RatioFit",
    "TableComparison",
    "__version__",
    "compare",
    "compare_multivariate",
    "density_ratio",
    "divergence_test",
    "estimate_divergence",
    "kanamori_test",
    "read_table",
    "sheather_jones",
]


def __getattr__(name: str) -> ModuleType:
    """Load ``divcore.ims`` when it is first used, so that ``import divcore`` stays quick."""
    if name != "ims":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module("divcore.ims")
