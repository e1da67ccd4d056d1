"""Every benchmark, one after another: python benchmarks/run.py. Each can also be run alone."""

import subprocess
import sys
from pathlib import Path

NAMES = (
    "interfaces",
    "drawing",
    "importing",
    "reading",
    "predicting",
    "gallery",
    "learning",
    "stability",
    "sklearn_calls",
    "exploring",
    "exporting",
    "significance",
    "other_programs",
    "outcomes",
)

if __name__ == "__main__":
    for name in NAMES:
        print(f"\n## {name}\n", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
