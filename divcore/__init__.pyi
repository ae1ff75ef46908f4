from . import ims
from .density.bandwidth import sheather_jones
from .divergences import DIVERGENCES, Divergence
from .errors import InputError
from .estimators import ESTIMATORS
from .inference.compare import compare
from .inference.comparison import Comparison
from .inference.divergence import (
    DivergenceTest,
    Estimate,
    divergence_test,
    estimate_divergence,
)
from .inference.kanamori import KanamoriTest, kanamori_test
from .inference.multivariate.compare import compare_multivariate
from .inference.multivariate.comparison import TableComparison
from .io import read_table
from .ratios.catalogue import TABLE_METHODS
from .ratios.density_ratio import RatioFit, density_ratio
from .ratios.registry import RATIOS
from .version import __version__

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
    "ims",
    "kanamori_test",
    "read_table",
    "sheather_jones",
]
