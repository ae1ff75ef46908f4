"""The ratio methods that can estimate and test a divergence in one dimension."""

from divcore.ratios.base import RatioMethod

RATIOS = {
    method.name: method
    for method in (
        RatioMethod(
            "kde",
            "Kernel density ratio",
            "Divides one kernel density estimate by the other. Assumes nothing about the shape.",
            None,
        ),
    )
}
