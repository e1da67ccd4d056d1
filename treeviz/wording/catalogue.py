"""The fixed words. Each language is one TOML file in this folder, with the same sections and keys as the others."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from treeviz.outcomes.statistics import STATISTICS

Words = Mapping[str, str]

FOLDER = Path(__file__).parent
SCORE_TERMS = {
    "gain": "gain",
    "entropy": "gain",
    "gain-ratio": "gain_ratio",
    "gini": "gini_gain",
    "squared-error": "error_reduction",
    "absolute-error": "absolute_reduction",
    "poisson": "deviance_reduction",
    "log-rank": "log_rank",
    "p-value": "p_value",
}


def language_for(script: str) -> str:
    """The language that goes with names in this script, or English if there are no words in it."""
    return script if (FOLDER / f"{script}.toml").exists() else "en"


@cache
def words(lang: str, *sections: str) -> Words:
    """The words of these sections by key. Only they are parsed, since a whole file would slow every start."""
    parts = re.split(r"(?m)^\[(\w+)\]$", (FOLDER / f"{lang}.toml").read_text("utf-8"))
    texts = dict(zip(parts[1::2], parts[2::2], strict=True))
    return {key: text for section in sections for key, text in tomllib.loads(texts.get(section, "")).items()}


def score_term(criterion: str, net: bool = False) -> str:
    """The key of a criterion's score. A `net` one, after C4.5's deduction, is another quantity with its own name."""
    return f"net {SCORE_TERMS[criterion]}" if net else SCORE_TERMS[criterion]


def has_units(criterion: str) -> bool:
    """Whether a criterion's scores are in the target's units, and so need significant digits and not decimals."""
    return STATISTICS[SCORE_TERMS[criterion]].form == "digits"


def capitalised(term: str) -> str:
    """Unlike `str.capitalize`, this keeps the capitals of "fall in MSE"."""
    return term[:1].upper() + term[1:]
