"""A tree as text."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

from treeviz.api.loading import Members, as_tree
from treeviz.errors import OptionError, listing
from treeviz.options.style import make_style
from treeviz.wording.nodes import Wording

FORMS = ("tree", "rules", "list", "dict", "python", "sql", "mermaid")


def show(
    source: Any,
    as_: str = "tree",
    *,
    node: int | None = None,
    max_depth: int | None = None,
    labels: bool = True,
    lang: str | None = None,
    digits: int | None = None,
    stats: str | Sequence[str] | None = None,
    percentages: bool = False,
    rename: Mapping[str, str] | Sequence[str] | None = None,
    tree: Members = None,
    **names: Any,
) -> str:
    """A tree as text, with no line end after the last line.

    Args:
        source: A tree, a model's path or a fitted estimator.
        as_: "tree", "rules", "list", "dict", "python", "sql" or "mermaid".
        node: Only this node's rule; in the other forms, only its subtree.
        max_depth: Folds what lies deeper, in "tree" and "mermaid".
        labels: False leaves the branch labels out of "list".
        lang: "en" or "zh"; by default that of the tree's names.
        digits, stats, percentages, rename: As for a figure. Code and data forms keep the real names.
        tree: The member of an ensemble.
        **names: Names for an imported model's features, classes and categories, as for `from_model`.
    """
    form = str(as_).lower()
    if form not in FORMS:
        raise OptionError(f"a tree cannot be shown as {as_!r}; choose from {listing(FORMS)}")
    if max_depth is not None and form not in ("tree", "mermaid"):
        raise OptionError(f"--max-depth folds the tree and mermaid forms; for a smaller {form} form, use --node")
    model = as_tree(source, tree, **names).model
    if node is not None and not (isinstance(node, Integral) and 0 <= int(node) < len(model.nodes)):
        raise OptionError(f"there is no node {node!r}; the nodes are numbered from 0 to {len(model.nodes) - 1}")
    root = 0 if form == "rules" else node
    style = make_style(
        root=root, max_depth=max_depth, lang=lang, digits=digits, stats=stats, percentages=percentages, rename=rename
    )
    return written(Wording(model, style), form, node, labels)


def written(wording: Wording, form: str, node: int | None, labels: bool) -> str:
    # Imported one by one, since generated code needs NumPy and `print(tree)` should not wait for it.
    if form == "tree":
        from treeviz.exporters.text.indented import indented

        return indented(wording)
    if form == "rules":
        from treeviz.exporters.text.rules import rules_text

        return rules_text(wording, node)
    if form == "mermaid":
        from treeviz.exporters.text.mermaid import mermaid

        return mermaid(wording)
    if form in ("list", "dict"):
        from treeviz.exporters.text.nested import nested_dict, nested_list

        return nested_list(wording, labels) if form == "list" else nested_dict(wording)
    from treeviz.exporters.text.python import python_function
    from treeviz.exporters.text.sql import sql_case

    return (python_function if form == "python" else sql_case)(wording.tree, wording.style.root)
