"""The text that scikit-learn's `export_text` prints."""

import re

from treeviz.errors import ModelError
from treeviz.importers.common.finishing import without_sharing
from treeviz.importers.common.source import OpenedModel
from treeviz.importers.handmade.labels.conditions import NUMBER
from treeviz.importers.handmade.labels.nodes import TextNode, build, opened, typed_labels
from treeviz.importers.handmade.labels.remarks import remark
from treeviz.importers.handmade.labels.rounding import refuse_lost_digits
from treeviz.importers.handmade.printed.barred import Line, block, linked, refuse_strays
from treeviz.model.origin import Origin

START = re.compile(r"(?m)^ *+\|(-++) (?:.* <= -?(?:\d|inf)|class: |weights: \[|value: \[)")
LINE = re.compile(r"((?:\| ++)*+)\|-++ (.*)")
TEST = re.compile(r"(.*) (<=|> ) ?(\S+)")
LEAF = re.compile(r"(?:weights: (\[[^]]*\]) )?class: (.*)|value: \[(.*)\]")
ORIGIN = Origin("scikit-learn", "export_text")


def read(text: str) -> OpenedModel | None:
    """The tree, or None if the text holds none that export_text printed. Lines round it are passed over."""
    if not (start := START.search(text)):
        return None
    rows, rest = block(text[start.start() :])
    end = next((index for index, row in enumerate(rows) if not row.startswith("|")), len(rows))
    refuse_strays("\n".join([text[: start.start()], *rows[end:], rest]), re.compile(r"(?:\| ++)*+\|-++ \S"))
    written = _nodes(rows[:end])
    if not any(node.task == "regression" for node in written):
        written = typed_labels(written)
    # The text calls them weights, and does not tell whether each row weighed 1.
    tree = build(written, ORIGIN, weighted=True)
    refuse_lost_digits(tree, "export_text", "decimals")
    return opened(without_sharing(tree))


def _nodes(rows: list[str]) -> list[TextNode]:
    lines: list[Line] = []
    for row in rows:
        if not (found := LINE.fullmatch(row)):
            raise ModelError(f"the line {row[:60]!r} is not as export_text writes one")
        depth = found[1].count("|")
        text = found[2]
        if leaf := _leaf(text):
            if len(rows) == 1:
                return [leaf]
            if not lines or lines[-1].leaf or depth != lines[-1].depth + 1:
                raise ModelError(f"the leaf {text[:60]!r} is under no test")
            lines[-1] = lines[-1]._replace(leaf=leaf)
        elif test := TEST.fullmatch(text):
            name = re.sub(r"^feature_(\d+)$", r"X[\1]", test[1])
            condition = f"{test[2].strip()} {test[3]}"
            lines.append(Line(depth, name, {"<= inf": "is present", "> inf": "is missing"}.get(condition, condition)))
        else:
            raise ModelError(f"the line {row[:60]!r} is not as export_text writes one")
    return linked(lines)


def _leaf(text: str) -> TextNode | None:
    if re.fullmatch(r"truncated branch of depth \d+", text):
        return TextNode("", truncated=True)
    if not (leaf := LEAF.fullmatch(text)):
        return None
    weights, label, value = leaf.groups()
    if value is None:
        remarks = [remark("counts", weights, f"weights: {weights}")] if weights else []
        return TextNode(label, remarks=remarks, task="classification")
    if "," in value:
        raise ModelError("its leaves have several outputs; pass the model, or export_graphviz's DOT")
    return TextNode(float(value), task="regression") if re.fullmatch(NUMBER, value) else None
