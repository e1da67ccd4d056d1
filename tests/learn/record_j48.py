"""Write tests/learn/j48.json from the installed Weka.

    python -m tests.learn.record_j48

Each entry is the tree that J48 prints for one of the seeded tables of `support.mixed`.
"""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from tests.learn.support import mixed

WEKA = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
FLAGS = {
    "prune": lambda _: ["-U"],
    "confidence": lambda value: ["-C", str(value)],
    "min_leaf": lambda value: ["-M", str(value)],
}
OPTIONS = [{}, {"prune": False}, {"confidence": 0.125}, {"min_leaf": 5}, {"confidence": 0.5, "min_leaf": 1}, {}]


def j48(table, options):
    """A line for each branch, as J48 prints it, without the indentation."""
    head = "@relation r\n"
    for name, cells in table.items():
        names = [cell for cell in dict.fromkeys(cells) if isinstance(cell, str)]
        head += f"@attribute {name} {'{' + ','.join(names) + '}' if names else 'real'}\n"
    rows = (",".join("?" if cell is None else str(cell) for cell in row) for row in zip(*table.values(), strict=True))
    flags = [flag for key, value in options.items() for flag in FLAGS[key](value)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.arff")
        path.write_text(head + "@data\n" + "\n".join(rows))
        command = ["java", "-cp", WEKA, "weka.classifiers.trees.J48", "-no-cv", "-t", path, *flags]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    text = re.search(r"-----\n(.*?)Number of Leaves", output, re.DOTALL)[1]
    return [line.lstrip("| ") for line in text.strip().splitlines()]


def main():
    entries = []
    for seed in range(18):
        table = {"seed": seed, "rows": 120, "classes": 2 + seed % 4, "gaps": (0, 0.1, 0.3)[seed // 6]}
        options = OPTIONS[seed % 6]
        entries.append(json.dumps({"table": table, "options": options, "tree": j48(mixed(**table), options)}))
    Path(__file__).with_name("j48.json").write_text("[\n" + ",\n".join(entries) + "\n]\n")


if __name__ == "__main__":
    main()
