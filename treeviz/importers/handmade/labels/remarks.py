"""What a node says besides its name: statistics under their usual captions, and notes."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from treeviz.importers.common.source import label_of
from treeviz.importers.handmade.labels.conditions import GROUPING, LONGEST, NUMBER
from treeviz.model.tree import Label

CAPTIONS = {
    "samples": "samples sample rows n count size nsamples numsamples numsample samplecount nnodesamples instances "
    "样本 样本数 样本量 样本数量",
    "weight": "weight 权重",
    "counts": "counts classcounts distribution classdistribution dist value values classes weights 类别分布 类别权重",
    "class": "class label prediction predict leaf result decision 类别 分类 预测 结果",
    "correct": "correct 正确",
    "entropy": "entropy ent h 熵 信息熵",
    "gini": "gini giniindex giniimpurity 基尼 基尼值 基尼指数 基尼系数",
    "gain": "gain ig infogain informationgain 增益 信息增益",
    "gain_ratio": "gainratio ratio 增益率 信息增益率 信息增益比",
    "mean": "mean 均值",
    "sd": "sd std stddev 标准差",
    "error_reduction": "fallinmse errorreduction 均方误差下降量",
}
STATISTICS = {caption: key for key, captions in CAPTIONS.items() for caption in captions.split()}
CAPTIONED = re.compile(r"([^=:：]+?) ?[=:：] ?(.+)|(\D+?) (\d.*)")
AMOUNT = re.compile(rf"({NUMBER})(?: \([<>]?[\d.]+%\))?")
CLASS_COUNT = re.compile(rf"['\"]?(.+?)['\"]? ?(?<![<>!])[=:：] ?{AMOUNT.pattern}(?:[,，;] ?|$)")
# What only tells one node from another, such as "Leaf 3", "node_0", "#4" and "Root".
NODE_NAME = re.compile(r"(?i)(?:node|leaf|leaf node|叶?[节结]点)[ _#-]{0,2}\d*|#\d+|root(?: node)?")
SCALARS = (str, bytes, int, float)
# Larger numbers overflow the formulas of entropy and variance.
LARGEST = 1e100


class Remark(NamedTuple):
    # One of CAPTIONS, or "" for a plain note.
    key: str
    value: Any
    # As it is shown if the tree cannot hold it.
    text: str


def plain_note(text: str) -> Remark:
    return Remark("", None, text)


def is_scalar(value: Any) -> bool:
    return isinstance(value, SCALARS) or getattr(value, "shape", None) == ()


def plain_key(caption: object) -> str:
    """A caption without case, spaces or punctuation."""
    return _plain(str(caption))


@lru_cache(maxsize=1024)
def _plain(caption: str) -> str:
    return re.sub(r"[\s_.-]", "", caption).lower()


def remark(caption: str, value: Any, text: str) -> Remark:
    """The statistic that a caption names, or else a plain note. `value` is a number, some numbers, or their text."""
    key = STATISTICS.get(plain_key(caption), "")
    if key == "class" and isinstance(value, str) and ":" not in value.replace("：", ":"):
        return Remark(key, value, text)
    if key in ("counts", "class"):
        if counts := _counts(value):
            return Remark("counts", counts, text)
        if key == "class" and is_scalar(value):
            return Remark(key, value, text)
    if key in ("", "counts", "class") or not is_scalar(value):
        return plain_note(text)
    written = value if isinstance(value, str) else str(label_of(value))
    if "," in written or not written.isascii():
        written = GROUPING.sub("", written).replace("−", "-")
    found = AMOUNT.fullmatch(written.partition("/")[0] if key == "correct" else written)
    if not found or not abs(float(found[1])) < LARGEST:
        return plain_note(text)
    return Remark(key, found[1], text)


def remarks_in(line: str) -> list[Remark]:
    """What a line of a label says: `samples = 9`, `n=9, gain=0.2`, `yes: 6, no: 3`, `[6, 3]`, or anything else."""
    if len(line) > LONGEST:
        return [plain_note(line)]
    for parts in re.split(r"[,，;] ?(?=\D)", line), [line]:
        matches = [CAPTIONED.fullmatch(part) for part in parts]
        found = [remark(one[1] or one[3], one[2] or one[4], one[0]) for one in matches if one]
        # N may be a class, as in "Y: 9, N: 5".
        if len(found) == len(parts) and all(one.key for one in found) and not (parts[1:] and parts[0][1:2] == ":"):
            return found
    return [remark("counts", line, line)]


def _counts(value: Any) -> list[float] | dict[Label, float] | None:
    if isinstance(value, str):
        inner = GROUPING.sub("", value) if ":" in value or "：" in value else value
        inner = inner.strip("[]{} ")
        if value.startswith("[") and re.fullmatch(r"[\d.,\s]+", inner):
            value = inner.replace(",", " ").split()
        elif len(inner) <= LONGEST * 10 and not CLASS_COUNT.sub("", inner):
            pairs = CLASS_COUNT.findall(inner)
            value = dict(pairs) if len(dict(pairs)) == len(pairs) else None
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple) and len(value) == 1 and isinstance(value[0], list):
        value = value[0]
    if not isinstance(value, Mapping | list | tuple) or not all(map(is_scalar, value)):
        return None
    try:
        amounts = list(map(float, value.values() if isinstance(value, Mapping) else value))
    except (TypeError, ValueError, OverflowError):
        return None
    if not all(0 <= amount < LARGEST for amount in amounts):
        return None
    return dict(zip(map(label_of, value), amounts, strict=True)) if isinstance(value, Mapping) else amounts
