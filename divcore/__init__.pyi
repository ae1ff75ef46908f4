from . import ims
from .density.bandwidth import sheather_jones
from .divergences.estimators import ESTIMATORS
from .divergences.functions import DIVERGENCES, Divergence
from .errors import InputError
from .io import read_table
from .multivariate.compare_tables import compare_multivariate
from .multivariate.table_comparison import TableComparison
from .ratios.density_ratio import RatioFit, density_ratio
from .ratios.registry import RATIOS, TABLE_METHODS
from .univariate.compare_samples import compare
from .univariate.divergence import (
    DivergenceTest,
    Estimate,
    divergence_test,
    estimate_divergence,
)
from .univariate.groups.compare_groups import compare_groups
from .univariate.groups.group_comparison import GroupComparison
from .univariate.kanamori import KanamoriTest, kanamori_test
from .univariate.sample_comparison import Comparison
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
    "GroupComparison",
    "InputError",
    "KanamoriTest",
    "RatioFit",
    "TableComparison",
    "__version__",
    "compare",
    "compare_groups",
    "compare_multivariate",
    "density_ratio",
    "divergence_test",
    "estimate_divergence",
    "ims",
    "kanamori_test",
    "read_table",
    "sheather_jones",
]
