"""What a user may ask of the learner, checked, and turned into the record that a tree keeps."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from math import isfinite
from numbers import Real
from typing import Any, Literal

from treeviz.errors import OptionError, listing
from treeviz.model.training import Algorithm, Criterion, Pruning, Training

NAMES: dict[Algorithm, str] = {"id3": "ID3", "c45": "C4.5", "cart": "CART"}
# For each algorithm, its own name for each criterion that it takes. The first is its default.
CRITERIA: dict[Algorithm, dict[str, Criterion]] = {
    "id3": {"gain": "gain", "gain-ratio": "gain-ratio", "entropy": "gain"},
    "c45": {"gain-ratio": "gain-ratio", "gain": "gain", "entropy": "gain"},
    "cart": {"gini": "gini", "entropy": "entropy", "gain": "entropy", "squared-error": "squared-error"},
}
CONFIDENCE, C45_MIN_LEAF, FOLDS = 0.25, 2.0, 10
LIMITS = ("max_depth", "max_leaves", "min_leaf", "min_share", "min_gain")
# The least value of each whole-number option.
WHOLE = {"max_depth": 0, "max_leaves": 1, "cv": 2, "seed": 0, "threads": 1}


@dataclass(frozen=True)
class Options:
    """None leaves the matter to the algorithm. Make one with `options`, which checks the values."""

    algorithm: Algorithm | None = None
    criterion: Criterion | None = None
    max_depth: int | None = None
    min_leaf: float | None = None
    min_share: float | None = None
    min_gain: float | None = None
    max_leaves: int | None = None
    prune: bool = True
    confidence: float | None = None
    alpha: float | Literal["cv"] | None = None
    class_weight: Literal["balanced"] | tuple[tuple[str, float], ...] | None = None
    cv: int | None = None  # folds, wherever there is cross-validation
    seed: int = 0
    threads: int | None = None

    @classmethod
    def of(cls, training: Training) -> "Options":
        """The options that learn a tree like this one; reduced-error pruning needs its table again too."""
        alike = ("algorithm", "criterion", "confidence", *LIMITS)
        return cls(
            **{name: getattr(training, name) for name in alike},
            prune=training.pruning != "none",
            alpha="cv" if training.folds else training.alpha,
            class_weight=training.class_weight,
            cv=training.folds,
            seed=training.seed or 0,
        )


KEYWORDS = tuple(field.name for field in fields(Options))


def options(**keywords: Any) -> Options:
    """Checked options from a caller's keywords."""
    given = {key: value for key, value in keywords.items() if value is not None}
    if "algorithm" in given:
        given["algorithm"] = _choice("algorithm", given["algorithm"], list(NAMES))
    if "criterion" in given:
        given["criterion"] = _choice("criterion", given["criterion"], [*CRITERIA["cart"], "gain-ratio"])
    for key in given.keys() & WHOLE:
        if _number(key, given[key], WHOLE[key]) % 1:
            raise OptionError(f"{key} is {given[key]!r}; it must be a whole number")
        given[key] = int(given[key])
    for key in given.keys() & {"min_leaf", "min_share", "min_gain", "confidence"}:
        given[key] = _number(key, given[key], 0)
    if not 1e-9 <= given.get("confidence", CONFIDENCE) <= 0.5:
        raise OptionError(f"confidence is {given['confidence']:g}; it must be above 0 and at most 0.5")
    if given.get("min_share", 0) > 0.5:
        raise OptionError(f"min_share is {given['min_share']:g}; it must be a share of the weight, from 0 to 0.5")
    if 0 < given.get("min_leaf", 1) < 1:
        raise OptionError(f"min_leaf is {given['min_leaf']:g}; it is a number of rows, and min_share takes a share")
    if given.get("alpha", "cv") != "cv":
        given["alpha"] = _number("alpha", given["alpha"], 0, ", or 'cv'")
    if given.get("prune", True) not in (True, False):
        raise OptionError(f"prune is {given['prune']!r}; it must be True or False")
    if "class_weight" in given:
        given["class_weight"] = _class_weight(given["class_weight"])
    return Options(**given)


def plan(asked: Options, target: str, regression: bool, validated: bool = False) -> Training:
    """The options with every default filled in, except an alpha that depends on the rows."""
    algorithm = asked.algorithm or _implied_algorithm(asked, regression)
    criterion = _criterion(asked.criterion, algorithm, target, regression)
    if regression and asked.class_weight is not None:
        raise OptionError(f"the target {target!r} is continuous, so it has no classes for class_weight; use weights")
    pruning = _pruning(asked, algorithm, validated)
    by_folds = asked.alpha == "cv"
    return Training(
        algorithm,
        criterion,
        max_depth=asked.max_depth,
        min_leaf=C45_MIN_LEAF if asked.min_leaf is None and algorithm == "c45" else asked.min_leaf,
        min_share=asked.min_share,
        min_gain=asked.min_gain,
        max_leaves=asked.max_leaves,
        pruning=pruning,
        confidence=(asked.confidence or CONFIDENCE) if pruning == "pessimistic" else None,
        alpha=None if isinstance(asked.alpha, str) else asked.alpha,
        folds=(asked.cv or FOLDS) if by_folds else None,
        seed=asked.seed if by_folds else None,
        class_weight=asked.class_weight,
    )


def _implied_algorithm(asked: Options, regression: bool) -> Algorithm:
    only_cart = regression or asked.alpha is not None or asked.criterion in ("gini", "entropy", "squared-error")
    return "cart" if only_cart else "c45"


def _criterion(asked: str | None, algorithm: Algorithm, target: str, regression: bool) -> Criterion:
    if regression:
        mend = "task classification to make each value a class"
        if algorithm != "cart":
            raise OptionError(
                f"the target {target!r} is continuous, and {NAMES[algorithm]} learns only classes; "
                f"use algorithm cart for a regression tree, or {mend}"
            )
        if asked not in (None, "squared-error"):
            raise OptionError(
                f"the target {target!r} is continuous, and {asked} is for classes; leave it out, or use {mend}"
            )
        return "squared-error"
    if asked == "squared-error":
        raise OptionError(f"squared-error is for regression, and the target {target!r} holds classes")
    own = CRITERIA[algorithm]
    if asked is not None and asked not in own:
        first, second, *_ = own
        raise OptionError(f"{NAMES[algorithm]} has no criterion {asked!r}; use {first} or {second}")
    return own[asked or next(iter(own))]


def _pruning(asked: Options, algorithm: Algorithm, validated: bool) -> Pruning:
    wishes = {
        "confidence": asked.confidence is not None,
        "alpha": asked.alpha is not None,
        "validation": validated,
        "no pruning": not asked.prune,
    }
    if len(named := [name for name, given in wishes.items() if given]) > 1:
        raise OptionError(f"{named[0]} and {named[1]} ask for different pruning; give only one of them")
    for name, owner in (("confidence", "c45"), ("alpha", "cart")):
        if wishes[name] and algorithm != owner:
            raise OptionError(f"{name} does not apply to {NAMES[algorithm]}; leave it out, or use algorithm {owner}")
    if validated:
        return "reduced-error"
    if not asked.prune or algorithm == "id3":
        return "none"
    return "pessimistic" if algorithm == "c45" else "cost-complexity"


def _choice(key: str, value: object, choices: list[Any]) -> str:
    name = str(value).lower().replace("_", "-").replace(".", "")
    if name not in choices:
        raise OptionError(f"{key} is {value!r}; it must be one of {listing(choices)}")
    return name


def _number(key: str, value: Any, least: float, otherwise: str = "") -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not isfinite(value) or float(value) < least:
        raise OptionError(f"{key} is {value!r}; it must be a number, {least} or more{otherwise}")
    return float(value)


def _class_weight(value: object) -> str | tuple[tuple[str, float], ...]:
    if isinstance(value, Mapping):
        return tuple((str(name), _number(f"the weight of class {name!r}", factor, 0)) for name, factor in value.items())
    if value != "balanced":
        raise OptionError(f"class_weight is {value!r}; it must be 'balanced', or a weight for each class")
    return "balanced"
