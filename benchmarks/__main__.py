"""Every timing, each in a fresh process: python -m benchmarks [NAME ...]."""

import subprocess
import sys

TIMINGS = (
    "speed",
    "shapes",
    "design_speed",
    "multivariate",
    "ims",
    "studies",
    "reading",
    "commands",
    "dashboard",
    "pages",
    "classroom",
)

failed = []
for name in sys.argv[1:] or TIMINGS:
    print(f"## {name}\n", flush=True)
    if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]):
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
