"""The keywords of the public functions, for type checkers. `docs/make_options.py` writes this."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

from treeviz.options.naming import Encoder
from treeviz.options.values import Identified


class NamingKeywords(TypedDict, total=False):
    target: str | None
    feature_names: Iterable[Any] | Mapping[Any, Any] | Encoder | None
    class_names: Iterable[Any] | Mapping[Any, Any] | Encoder | None
    categories: Mapping[Any, Iterable[Any] | Mapping[Any, Any] | Encoder] | str | None
    output_index: int | None
    trust_pickle: bool | None


class ReadingKeywords(TypedDict, total=False):
    categorical: str | int | Sequence[str | int] | None
    numeric: str | int | Sequence[str | int] | None
    ordered: Mapping[str, Sequence[object]] | Sequence[str] | None
    ignore: str | int | Sequence[str | int] | None
    names: Sequence[str] | None
    header: bool | None
    skip: int | None
    sheet: str | int | None
    encoding: str | None
    delimiter: str | None
    missing: str | float | Sequence[str | float] | None
    decimal: Literal[".", ","] | None
    date_order: Literal["dmy", "mdy"] | None
    ragged: Literal["pad", "skip"] | None
    frequency: str | None
    tidy: bool | None


class RecountKeywords(ReadingKeywords, NamingKeywords, total=False):
    time: str | None
    exposure: str | None
    tree: int | str | Sequence[int] | None
    renew: bool | None


class AnswerKeywords(ReadingKeywords, NamingKeywords, total=False):
    time: str | None
    exposure: str | None
    tree: int | str | Sequence[int] | None
    proba: bool | None
    at: float | None


class DescribeKeywords(ReadingKeywords, total=False):
    style: str | PathLike[str] | Mapping[str, Any] | None
    lang: Literal["en", "zh"] | None
    digits: int | None
    rename: Mapping[Any, str | Mapping[Any, str]] | Sequence[str] | None
    unit: Mapping[str, str] | Sequence[str] | None
    captions: Mapping[str, str] | Sequence[str] | None
    title: str | None
    page: Literal["a4", "letter", "slide"] | None
    orientation: Literal["portrait", "landscape"] | None
    theme: Literal["default", "greyscale", "dark"] | None
    font: str | PathLike[str] | None
    target: str | None
    task: Literal["classification", "regression"] | None
    rows: int | None


class ScoreKeywords(ReadingKeywords, NamingKeywords, total=False):
    time: str | None
    exposure: str | None
    tree: int | str | Sequence[int] | None
    style: str | PathLike[str] | Mapping[str, Any] | None
    lang: Literal["en", "zh"] | None
    digits: int | None
    rename: Mapping[Any, str | Mapping[Any, str]] | Sequence[str] | None
    unit: Mapping[str, str] | Sequence[str] | None
    captions: Mapping[str, str] | Sequence[str] | None
    event: str | int | bool | None


class PredictKeywords(ReadingKeywords, NamingKeywords, total=False):
    time: str | None
    exposure: str | None
    tree: int | str | Sequence[int] | None
    style: str | PathLike[str] | Mapping[str, Any] | None
    lang: Literal["en", "zh"] | None
    digits: int | None
    rename: Mapping[Any, str | Mapping[Any, str]] | Sequence[str] | None
    unit: Mapping[str, str] | Sequence[str] | None
    captions: Mapping[str, str] | Sequence[str] | None
    row: object
    keep: str | int | Sequence[str | int] | None
    format: Literal["csv", "text"] | None
    at: float | None


class TrainKeywords(ReadingKeywords, total=False):
    algorithm: Literal["id3", "c45", "cart", "ctree", "chaid", "ID3", "C4.5", "c4.5", "CART", "CHAID"] | None
    criterion: (
        Literal[
            "gain", "gain-ratio", "gini", "entropy", "squared-error", "absolute-error", "poisson", "log-rank", "p-value"
        ]
        | None
    )
    max_depth: int | None
    max_leaves: int | Literal["auto"] | None
    min_leaf: float | None
    min_share: float | None
    min_gain: float | None
    significance: float | None
    prefer: str | int | bool | Sequence[str | int | bool] | None
    root_split: str | None
    prune: bool | None
    confidence: float | None
    alpha: float | Literal["cv"] | None
    pruning: Literal["post", "pre"] | None
    keep_ties: bool | None
    class_weight: Literal["balanced"] | Mapping[Any, float] | None
    cv: int | None
    seed: int | None
    threads: int | None
    target: str | None
    task: Literal["classification", "regression"] | None
    time: str | None
    exposure: str | None
    weights: object
    validation: object


class ShowKeywords(ScoreKeywords, total=False):
    stats: (
        str
        | Sequence[
            Literal[
                "prediction",
                "samples",
                "weight",
                "counts",
                "correct",
                "probability",
                "events",
                "exposure",
                "rate",
                "mean",
                "median",
                "effect",
                "interval",
                "quartiles",
                "survival",
                "survival_interval",
                "sd",
                "lift",
                "entropy",
                "gini",
                "absolute_error",
                "deviance",
                "gain",
                "gain_ratio",
                "gini_gain",
                "error_reduction",
                "absolute_reduction",
                "deviance_reduction",
                "log_rank",
                "p_value",
                "loss_gain",
                "hessian",
                "test_samples",
                "test_events",
                "test",
                "test_interval",
                "test_survival",
            ]
        ]
        | None
    )
    percentages: bool | None
    max_depth: int | None
    at: float | None
    merge: bool | None
    leaf_name: Mapping[int, str] | Sequence[str] | None
    sort: bool | None
    data: object
    y: object
    test: object


class EditKeywords(ReadingKeywords, NamingKeywords, total=False):
    cut: int | Identified | Sequence[int | Identified] | None
    split: Mapping[Any, str] | Sequence[str] | None
    grow: int | Identified | Sequence[int | Identified] | None
    algorithm: Literal["id3", "c45", "cart", "ctree", "chaid", "ID3", "C4.5", "c4.5", "CART", "CHAID"] | None
    criterion: (
        Literal[
            "gain", "gain-ratio", "gini", "entropy", "squared-error", "absolute-error", "poisson", "log-rank", "p-value"
        ]
        | None
    )
    max_depth: int | None
    max_leaves: int | Literal["auto"] | None
    min_leaf: float | None
    min_share: float | None
    min_gain: float | None
    significance: float | None
    prefer: str | int | bool | Sequence[str | int | bool] | None
    prune: bool | None
    confidence: float | None
    alpha: float | Literal["cv"] | None
    class_weight: Literal["balanced"] | Mapping[Any, float] | None
    threads: int | None
    time: str | None
    exposure: str | None
    tree: int | str | Sequence[int] | None
    weights: object


class FitKeywords(TrainKeywords, total=False):
    test: object
    mimic: object
    output_index: int | None
    trust_pickle: bool | None


class LeavesKeywords(ShowKeywords, total=False):
    title: str | None
    page: Literal["a4", "letter", "slide"] | None
    orientation: Literal["portrait", "landscape"] | None
    theme: Literal["default", "greyscale", "dark"] | None
    font: str | PathLike[str] | None
    font_size: float | str | None
    template: str | PathLike[str] | None


class CompareKeywords(ReadingKeywords, NamingKeywords, total=False):
    style: str | PathLike[str] | Mapping[str, Any] | None
    lang: Literal["en", "zh"] | None
    digits: int | None
    rename: Mapping[Any, str | Mapping[Any, str]] | Sequence[str] | None
    unit: Mapping[str, str] | Sequence[str] | None
    captions: Mapping[str, str] | Sequence[str] | None
    title: str | None
    page: Literal["a4", "letter", "slide"] | None
    orientation: Literal["portrait", "landscape"] | None
    theme: Literal["default", "greyscale", "dark"] | None
    font: str | PathLike[str] | None
    colors: object
    font_size: float | str | None
    legend: bool | None
    transparent: bool | None
    stats: (
        str
        | Sequence[
            Literal[
                "prediction",
                "samples",
                "weight",
                "counts",
                "correct",
                "probability",
                "events",
                "exposure",
                "rate",
                "mean",
                "median",
                "effect",
                "interval",
                "quartiles",
                "survival",
                "survival_interval",
                "sd",
                "lift",
                "entropy",
                "gini",
                "absolute_error",
                "deviance",
                "gain",
                "gain_ratio",
                "gini_gain",
                "error_reduction",
                "absolute_reduction",
                "deviance_reduction",
                "log_rank",
                "p_value",
                "loss_gain",
                "hessian",
                "test_samples",
                "test_events",
                "test",
                "test_interval",
                "test_survival",
            ]
        ]
        | None
    )
    percentages: bool | None
    max_depth: int | None
    layout: Literal["auto", "down", "right", "outline"] | None
    cards: Literal["full", "compact", "distribution", "plain"] | None
    leaves: Literal["auto", "cards", "table"] | None
    node_ids: bool | None
    width: str | None
    height: str | None
    dpi: float | None
    template: str | PathLike[str] | None
    time: str | None
    exposure: str | None
    tree: int | str | Sequence[int] | None
    y: object
    test: object
    labels: Sequence[str] | None


class ExplainKeywords(ReadingKeywords, NamingKeywords, total=False):
    style: str | PathLike[str] | Mapping[str, Any] | None
    lang: Literal["en", "zh"] | None
    digits: int | None
    rename: Mapping[Any, str | Mapping[Any, str]] | Sequence[str] | None
    unit: Mapping[str, str] | Sequence[str] | None
    captions: Mapping[str, str] | Sequence[str] | None
    title: str | None
    page: Literal["a4", "letter", "slide"] | None
    orientation: Literal["portrait", "landscape"] | None
    theme: Literal["default", "greyscale", "dark"] | None
    font: str | PathLike[str] | None
    colors: object
    font_size: float | str | None
    legend: bool | None
    transparent: bool | None
    stats: (
        str
        | Sequence[
            Literal[
                "prediction",
                "samples",
                "weight",
                "counts",
                "correct",
                "probability",
                "events",
                "exposure",
                "rate",
                "mean",
                "median",
                "effect",
                "interval",
                "quartiles",
                "survival",
                "survival_interval",
                "sd",
                "lift",
                "entropy",
                "gini",
                "absolute_error",
                "deviance",
                "gain",
                "gain_ratio",
                "gini_gain",
                "error_reduction",
                "absolute_reduction",
                "deviance_reduction",
                "log_rank",
                "p_value",
                "loss_gain",
                "hessian",
                "test_samples",
                "test_events",
                "test",
                "test_interval",
                "test_survival",
            ]
        ]
        | None
    )
    percentages: bool | None
    max_depth: int | None
    layout: Literal["auto", "down", "right", "outline"] | None
    cards: Literal["full", "compact", "distribution", "plain"] | None
    leaves: Literal["auto", "cards", "table"] | None
    node_ids: bool | None
    time: str | None
    exposure: str | None
    tree: int | str | Sequence[int] | None
    y: object
    weights: object
    max_nodes: int | None
    max_candidates: int | None
    validation: object
    values: bool | None
    blank: bool | None
    pruning: Literal["post", "pre"] | None
    keep_ties: bool | None


class ChartKeywords(ScoreKeywords, total=False):
    title: str | None
    page: Literal["a4", "letter", "slide"] | None
    orientation: Literal["portrait", "landscape"] | None
    theme: Literal["default", "greyscale", "dark"] | None
    font: str | PathLike[str] | None
    colors: object
    font_size: float | str | None
    legend: bool | None
    transparent: bool | None
    width: str | None
    height: str | None
    dpi: float | None
    template: str | PathLike[str] | None
    at: float | None
    leaf_name: Mapping[int, str] | Sequence[str] | None
    y: object
    weights: object
    validation: object
    test: object
    cv: int | None
    seed: int | None
    threads: int | None
    node: int | Identified | None
    feature: str | Sequence[str] | None
    top: int | None
    bins: int | None
    refits: int | None
    format: str | None


class RenderKeywords(ReadingKeywords, NamingKeywords, total=False):
    style: str | PathLike[str] | Mapping[str, Any] | None
    lang: Literal["en", "zh"] | None
    digits: int | None
    rename: Mapping[Any, str | Mapping[Any, str]] | Sequence[str] | None
    unit: Mapping[str, str] | Sequence[str] | None
    captions: Mapping[str, str] | Sequence[str] | None
    title: str | None
    page: Literal["a4", "letter", "slide"] | None
    orientation: Literal["portrait", "landscape"] | None
    theme: Literal["default", "greyscale", "dark"] | None
    font: str | PathLike[str] | None
    colors: object
    font_size: float | str | None
    legend: bool | None
    transparent: bool | None
    stats: (
        str
        | Sequence[
            Literal[
                "prediction",
                "samples",
                "weight",
                "counts",
                "correct",
                "probability",
                "events",
                "exposure",
                "rate",
                "mean",
                "median",
                "effect",
                "interval",
                "quartiles",
                "survival",
                "survival_interval",
                "sd",
                "lift",
                "entropy",
                "gini",
                "absolute_error",
                "deviance",
                "gain",
                "gain_ratio",
                "gini_gain",
                "error_reduction",
                "absolute_reduction",
                "deviance_reduction",
                "log_rank",
                "p_value",
                "loss_gain",
                "hessian",
                "test_samples",
                "test_events",
                "test",
                "test_interval",
                "test_survival",
            ]
        ]
        | None
    )
    percentages: bool | None
    max_depth: int | None
    layout: Literal["auto", "down", "right", "outline"] | None
    cards: Literal["full", "compact", "distribution", "plain"] | None
    leaves: Literal["auto", "cards", "table"] | None
    node_ids: bool | None
    width: str | None
    height: str | None
    dpi: float | None
    template: str | PathLike[str] | None
    root: int | None
    event: str | int | bool | None
    at: float | None
    merge: bool | None
    note: Mapping[int, str | Sequence[str]] | Sequence[str] | Callable[[Any], object] | None
    leaf_name: Mapping[int, str] | Sequence[str] | None
    sort: bool | None
    highlight: int | Sequence[int] | None
    path_only: bool | None
    pages: bool | None
    steps: bool | None
    engine: Literal["native", "graphviz"] | None
    time: str | None
    exposure: str | None
    data: object
    y: object
    row: object
    test: object


class DrawKeywords(RenderKeywords, total=False):
    tree: int | str | Sequence[int] | None
