"""Tries options on commands, gallery entries and Sphinx directives: each must change the output or be reported.

`python -m tests.options.audit [WORD ...]` tries every option on every target whose name has one of the words, and
lists what is wrong. All of them take several minutes, so the tests try a part.
"""

import io
import json
import logging
import re
import sys
from collections.abc import Callable
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import treeviz
from treeviz.charts.kinds import KINDS
from treeviz.cli.commands import COMMANDS
from treeviz.cli.main import run
from treeviz.exporters.formats import FORMS
from treeviz.options.spelling import flag
from treeviz.publish.entries import EVERY_OPTION
from treeviz.publish.gallery import build

CART, VALIDATED = {"algorithm": "cart"}, {"validation": "test.csv"}
# For each option, a value that shows wherever it is applied, and the other options without which it would not.
# A value that the table or the model cannot bear, such as the sheet of a CSV file, shows as an error.
TRIALS = {
    "algorithm": ("id3", {}),
    "alpha": (0.2, CART),
    "bins": (3, {}),
    "refits": (7, {}),
    "template": ("deck.pptx", {}),
    "at": (30, {}),
    "cut": ([0], {}),
    "exposure": ("age", {}),
    "grow": ([1], {}),
    "significance": (1e-30, {}),
    "split": ({0: "town"}, {}),
    "time": ("age", {}),
    "blank": (True, {}),
    "captions": (dict.fromkeys(["samples", "gain", "gain_ratio", "accuracy", "prediction", "missing"], "Word"), {}),
    "cards": ("plain", {}),
    "categorical": (["size"], {}),
    "categories": ({"size": ["a", "b"]}, {}),
    "class_names": (["Nay", "Aye"], {}),
    "class_weight": ({"no": 9}, {}),
    "colors": ({"no": "red"}, {}),
    "confidence": (1e-9, {}),
    "criterion": ("entropy", CART),
    "cv": (3, {}),
    "data": ("test.csv", {}),
    "date_order": ("mdy", {"TABLE": "dates.csv"}),
    "decimal": (",", {}),
    "delimiter": (";", {}),
    "digits": (6, {}),
    "dpi": (40, {}),
    "encoding": ("utf-16", {}),
    "engine": ("graphviz", {}),
    "event": ("no", {}),
    "feature": (["size"], {}),
    "feature_names": (["a", "b"], {}),
    "font": ("DejaVu Sans", {}),
    "font_size": (12, {}),
    "header": (False, {}),
    "height": ("60mm", {}),
    "highlight": ([1], {}),
    "ignore": (["size"], {}),
    "keep": (["town"], {}),
    "keep_ties": (True, {"validation": "tied.csv"}),
    "labels": (["One", "Other"], {}),
    "lang": ("zh", {}),
    "layout": ("right", {"cards": "plain"}),
    "leaf_name": ({1: "Low risk"}, {}),
    "leaves": ("cards", {}),
    "legend": (False, {}),
    "max_candidates": (1, {}),
    "max_depth": (1, {}),
    "max_leaves": (2, {}),
    "max_nodes": (1, {}),
    "merge": (True, {"MODEL": "bushy.json", "prune": False}),
    "mimic": ("stump.json", {}),
    "sort": (True, {}),
    "min_gain": (0.9, {}),
    "min_leaf": (30, {}),
    "min_share": (0.4, {}),
    "missing": (["Ely", "1.5", "2.5"], {}),
    "names": (["a", "b"], {}),
    "node": (2, {}),
    "node_ids": (True, {}),
    "note": ({1: "Look"}, {}),
    "numeric": (["town"], {}),
    "ordered": ({"town": ["Ely", "Nowhere"]}, {}),
    "orientation": ("landscape", {}),
    "output_index": (3, {}),
    "page": ("letter", {}),
    "pages": (False, {"width": "60mm", "height": "50mm"}),
    "path_only": (True, {"row": ["size=1"]}),
    "percentages": (True, {}),
    "prefer": (["nothing"], {}),
    "prune": (False, {}),
    "pruning": ("pre", {}),
    "ragged": ("skip", {"TABLE": "ragged.csv"}),
    "rename": ({"no": "Nay", "size": "Bulk"}, {}),
    "root": (2, {}),
    "root_split": ("town", {}),
    "row": (["size=1"], {}),
    "rows": (2, {}),
    "seed": (5, {}),
    "sheet": ("Second", {}),
    "skip": (3, {}),
    "stats": (["gini"], {}),
    "steps": (True, {}),
    "style": ("absent.toml", {}),
    "target": ("town", {}),
    "task": ("regression", {}),
    "test": ("test.csv", {}),
    "theme": ("dark", {}),
    "tidy": (False, {"TABLE": "untidy.csv"}),
    "title": ("Heading", {}),
    "top": (1, {}),
    "transparent": (True, {}),
    "tree": (3, {}),
    "unit": ({"size": "cm"}, {}),
    "values": (False, {"max_depth": 1}),
    "frequency": ("size", {}),
    "validation": ("tied.csv", {}),
    "weights": ("age", {}),
    "width": ("120mm", {}),
}
# Other values, which take another way through the code.
VARIANTS = [
    ("colors", ["red", "green"], {}),
    ("stats", ["gain_ratio"], {"MODEL": "id3.json", "algorithm": "id3"}),
    ("page", "slide", {}),
    ("layout", "outline", {}),
    ("steps", True, {"pages": False}),
    ("steps", True, {"engine": "graphviz"}),
    ("prune", True, {"algorithm": "id3"}),
    ("note", {1: "Look"}, {"row": ["age=60"], "path_only": True}),
    ("highlight", [1], {"row": ["age=60"], "path_only": True}),
]
# These choose the output itself, or are documented to leave it as it is.
UNTRIED = {"as_", "format", "output", "threads", "trust_pickle"}
IDLE = re.compile(r"(.*?) ha(?:s|ve) no effect")


class Outcome(NamedTuple):
    # None if the target failed.
    output: object
    messages: list[str]


class Target(NamedTuple):
    name: str
    options: dict
    # From several sets of options to the outcome of each.
    try_all: Callable[[list[dict]], list[Outcome]]


def prepare():
    """Write the tables and models that the trials name, in the current folder."""
    chance = np.random.default_rng(3)
    rows = []
    for _ in range(200):
        size, age, town = chance.integers(1, 10) + 0.5, chance.integers(20, 70), chance.choice(["Ely", "Ayr", "Rye"])
        is_yes = age > 40 if size > 5 else town == "Ely"
        rows.append(f"{size},{age},{town},{'yes' if is_yes != (chance.random() < 0.12) else 'no'}")
    head, rows, test = "size,age,town,answer", rows[:120], rows[120:]
    days = [f"{1 + at % 12:02}/{1 + at // 12:02}/2020,{row}" for at, row in enumerate(sorted(rows))]
    tables = {
        "table": [head, *rows],
        "test": [head, *test],
        "tied": [head, *test[:3]],
        "ragged": [head, *rows, "1.5,30"],
        "untidy": [head, *rows, *(row.replace("Ely", "ELY") for row in test)],
        "dates": [f"day,{head}", *days],
    }
    for name, lines in tables.items():
        Path(f"{name}.csv").write_text("\n".join(lines) + "\n")
    models = {"model": {}, "bushy": {"prune": False}, "stump": {"max_depth": 1}, "id3": {"algorithm": "id3"}}
    for name, options in models.items():
        treeviz.fit("table.csv", **options).save(f"{name}.json")
    treeviz.render("stump.json", "deck.pptx")


def filled(text, options):
    """The text with the files of this trial in place of MODEL and TABLE."""
    return text.replace("MODEL", options.get("MODEL", "model.json")).replace("TABLE", options.get("TABLE", "table.csv"))


def typed(options, known):
    """Each flag, without its dashes, and its texts."""
    for name, value in options.items():
        if name in known:
            is_switch = isinstance(value, bool)
            yield (flag(name, value), []) if is_switch else (flag(name), known[name].value.typed(value))


@contextmanager
def warnings():
    said = []
    handler = logging.Handler(logging.WARNING)
    handler.emit = lambda record: said.append(record.getMessage())
    logging.getLogger("treeviz").addHandler(handler)
    try:
        yield said
    finally:
        logging.getLogger("treeviz").removeHandler(handler)


def run_commands(line, trials):
    return [run_command(line, options) for options in trials]


def run_command(line, options):
    words = filled(line, options).split()
    if "data" in options and "--data" in words:
        del words[words.index("--data") : words.index("--data") + 2]
    for name, texts in typed(options, COMMANDS[words[0]].options):
        words += [f"--{name}={text}" for text in texts] or [f"--{name}"]
    with warnings() as said, redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        code = run(words)
    files = []
    for path in Path().glob("out.*"):
        files.append(path.read_bytes())
        path.unlink()
    return Outcome(None, err.getvalue().splitlines()[-1:]) if code else Outcome((out.getvalue(), files), said)


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {toml(own)}' for key, own in value.items()) + "}"
    return json.dumps(value)


def build_entries(keys, trials):
    """An entry's output is what it offers to download."""
    text = ""
    for number, options in enumerate(trials):
        own = {name: value for name, value in options.items() if name in EVERY_OPTION}
        text += f'[[entry]]\nname = "e{number}"\n{filled(keys, options)}\n'
        text += "".join(f"{'figure_title' if key == 'title' else key} = {toml(value)}\n" for key, value in own.items())
    Path("gallery.toml").write_text(text)
    with TemporaryDirectory() as site, warnings() as said:
        failed = build(".", site).failed
        outcomes = []
        for name in (f"e{number}" for number in range(len(trials))):
            files = [path.read_bytes() for path in sorted(Path(site, name).glob(f"{name}.*"))]
            own = [line.partition(": ")[2] for line in said if re.match(rf"{name}\b", line)]
            outcomes.append(Outcome(None if name in failed else files, own))
    return outcomes


def build_directives(directive, known, trials):
    from sphinx.application import Sphinx
    from sphinx.util.docutils import docutils_namespace

    Path("conf.py").write_text('extensions = ["treeviz.sphinx"]')
    Path("index.rst").write_text("Index\n=====\n")
    pages = [Path(f"p{number}.rst") for number in range(len(trials))]
    for page, options in zip(pages, trials, strict=True):
        fields = [f":{name}: " + "\n      ".join(texts) for name, texts in typed(options, known)]
        page.write_text("\n   ".join([f":orphan:\n\n.. treeviz:: {filled(directive, options)}", *fields]) + "\n")
    with TemporaryDirectory() as out, docutils_namespace():
        app = Sphinx(".", ".", out, Path(out, "trees"), "dummy", status=None, warning=(log := io.StringIO()))
        app.build()
        outcomes = []
        for page in pages:
            said = re.findall(rf"/{page.name}:\d+: \w+: (.*)", log.getvalue())
            shown = app.env.get_doctree(page.stem).pformat().partition("\n")[2]
            outcomes.append(Outcome(shown if 'classes="treeviz' in shown else None, said))
            page.unlink()
    return outcomes


def commands():
    lines = [f"data TABLE -o out.{kind}" for kind in ("txt", "html", "pdf")]
    lines += ["fit TABLE", "fit TABLE -o out.json", "fit TABLE -o out.svg"]
    lines += ["edit MODEL --data TABLE --cut 1"]
    lines += [f"render MODEL -o out.{kind}" for kind in ("pdf", "png", "svg", "html", "dot", "json", "txt")]
    lines += ["render MODEL --data TABLE -o out.svg"]
    lines += [f"show MODEL --as {form}" for form in FORMS]
    lines += [f"leaves MODEL -o out.{kind}" for kind in ("txt", "csv", "html", "tex")]
    lines += ["predict MODEL TABLE", "predict MODEL --row size=1.5 --row town=Ely"]
    lines += ["score MODEL TABLE", "score MODEL TABLE -o out.svg"]
    lines += [f"explain MODEL --data TABLE -o out.{kind}" for kind in ("txt", "tex", "html", "pdf")]
    lines += [f"compare MODEL id3.json -o out.{kind}" for kind in ("txt", "html", "svg")]
    lines += ["compare MODEL id3.json --data TABLE -o out.svg", "chart importances MODEL -o out.svg"]
    lines += [f"chart {kind} MODEL --data TABLE -o out.svg" for kind in KINDS]
    return [Target(line, COMMANDS[line.split()[0]].options, partial(run_commands, line)) for line in lines]


def entries():
    table, model = 'table = "TABLE"', 'model = "MODEL"'
    kinds = [table, model, f"{table}\nexplain = true", f"{table}\nexplain = true\nblank = true"]
    kinds += [f"{table}\nleaf_table = true", f"{model}\nleaf_table = true", f'{model}\nchart = "importances"']
    kinds += [f'{table}\ncompare = [{{}}, "stump.json"]', f'{table}\ncompare = ["MODEL", "stump.json"]']
    kinds += [f'{table}\nchart = "{kind}"' for kind in KINDS]
    return [
        Target(
            "entry " + keys.replace("\n", ", "),
            {name: about for name, about in EVERY_OPTION.items() if f"\n{name} = " not in keys},
            partial(build_entries, keys),
        )
        for keys in kinds
    ]


def directives():
    from treeviz.publish.sphinx import OPTIONS

    known = {name: EVERY_OPTION[name] for name in OPTIONS}
    kinds = ["TABLE", "MODEL", "TABLE :leaf-table:", "MODEL :leaf-table:", "MODEL :chart: importances"]
    kinds += [f"TABLE :chart: {kind}" for kind in KINDS]
    return [
        Target(f"directive {kind}", known, partial(build_directives, kind.replace(" :", "\n   :"), known))
        for kind in kinds
    ]


def targets():
    return {target.name: target for target in [*commands(), *entries(), *directives()]}


def faults(target, names=None):
    """For each trial of these options, or of all, that the target gets wrong: the option, and how."""
    trials = [*((name, *trial) for name, trial in TRIALS.items()), *VARIANTS]
    trials = [trial for trial in trials if trial[0] in target.options and (names is None or trial[0] in names)]
    if "model" in target.name.lower():  # an option for learning would be refused, and hide the one that is tried
        learning = EVERY_OPTION.keys() - COMMANDS["render"].options.keys() - {"validation"}
        trials = [(name, value, {k: v for k, v in needs.items() if k not in learning}) for name, value, needs in trials]
    pairs = [(needs, needs | {name: value}) for name, value, needs in trials]
    distinct = {repr(options): options for pair in pairs for options in pair}
    outcomes = dict(zip(distinct, target.try_all(list(distinct.values())), strict=True))
    found = []
    for (name, value, needs), pair in zip(trials, pairs, strict=True):
        if fault := _fault(name, *(outcomes[repr(options)] for options in pair)):
            found.append((name, fault, value, needs))
    return found


def _fault(name, before, after):
    if after.output is None:
        return None
    news = [line for line in after.messages if line not in before.messages]
    if after.output == before.output:
        return None if news else "ignored"
    idle = " ".join(found[1] for found in map(IDLE.match, news) if found)
    return "applied, but reported" if flag(name) in re.findall(r"\w[\w-]*", idle.replace("_", "-")) else None


def main(words):
    with TemporaryDirectory() as folder, chdir(folder):
        prepare()
        for name, target in targets().items():
            if not words or any(word in name for word in words):
                print(name, flush=True)
                for option, fault, value, needs in faults(target):
                    print(f"    {option}={value!r}{f' with {needs}' if needs else ''}: {fault}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
