"""Imports point down the layers only, and the library starts without the dashboard's packages."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import divcore

PACKAGE = Path(divcore.__file__).parent
SUBJECTS = {"lessons", "studies", "ims", "examples"}
LAYERS = [
    {"__main__", "cli", "ui"},
    {"report"},
    {"figures"},
    SUBJECTS,
    {"__init__", "pairs", "table_pairs", "layouts"},
    {"univariate", "multivariate"},
    {"divergences", "ratios", "density"},
    {"resampling", "parallel"},
    {"data", "io"},
    {"arrays", "errors", "options", "results", "version", "wording"},
]
# What a study is and what it gives. Nothing else of one subject may be used by another.
OF_STUDIES = {"Distribution", "true_divergence", "Setting", "SCENARIOS", "RECOMMENDED"}
OF_STUDIES |= {"plan_power", "Study", "Outcomes", "Power", "level_with_best", "Z_95"}
OF_STUDIES |= {"Subjects", "with_design_ignored"}
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
ONLY_FOR = {
    "streamlit": {"ui", "cli"},
    "plotly": {"figures", "report", "examples", "ui"},
    "joblib": {"parallel"},
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("part", sorted({path.stem for path in PACKAGE.glob("[a-z]*")} - {"py"}))
def test_imports_point_down(part):
    for path in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        for top, *rest in imports(path):
            assert part in ONLY_FOR.get(top, {part}), f"{path.name} imports {top}"
            if top == "divcore":
                target = rest[0] if rest and rest[0] in DEPTH else "__init__"
                assert DEPTH[target] >= DEPTH[part], f"{path.name} imports {target}"
                if target != part and {target, part} <= SUBJECTS:
                    assert (target, rest[-1] in OF_STUDIES) == ("studies", True), path.name


def test_the_library_loads_nothing_heavy():
    heavy = ["streamlit", "plotly", "joblib", "scipy.stats"]
    code = f"import sys; from divcore import *; print([m for m in {heavy} if m in sys.modules])"
    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=PACKAGE.parent).strip() == b"[]"
    )
