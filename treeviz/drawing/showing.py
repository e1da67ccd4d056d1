"""A tree in one of its text forms."""

from msgspec.structs import replace

from treeviz.drawing.idle import warn_named_splits
from treeviz.drawing.request import request
from treeviz.errors import OptionError
from treeviz.exporters.formats import FORMS
from treeviz.figure.content import StyledTree
from treeviz.importers.opening import check_node
from treeviz.options.declarations import warn_unused
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.options.style import warn_inapplicable

# The names that each form has no place for.
UNSHOWN = {
    "list": ("target",),
    "mermaid": ("target",),
    **dict.fromkeys(("dict", "python", "sql"), ("target", "class_names")),
}


def show(source: object, form: str, node: int | None, labels: bool | None, options: Options) -> str:
    if "max_depth" in options.given and form not in ("tree", "mermaid"):
        mend = f"for a smaller {form} form, use {option('node', ...)}"
        raise OptionError(f"{option('max_depth')} folds the tree and mermaid forms; {mend}")
    if node is not None or form == "rules":
        root = node if node and form != "rules" else 0
        options = replace(options, style=replace(options.style, root=root))
    styled = request(source, options).only()
    check_node(styled.tree, node or 0)
    warn_inapplicable(styled.style, [FORMS[form]], f"on the {form} form")
    # With a table, the target and the names of the classes also say how to read it.
    idle = options.among(UNSHOWN.get(form, ())) if options.tables.data is None else []
    if FORMS[form] in ("list", "code"):
        idle += options.among(["test"])
    if labels is not None and form != "list":
        idle.append("labels")
    warn_unused(idle, f"on the {form} form")
    return _written(styled, form, node, labels is not False)


def _written(styled: StyledTree, form: str, node: int | None, labels: bool) -> str:
    wording = styled.wording
    # Imported one by one, since generated code needs NumPy and `print(tree)` should not wait for it.
    if form == "tree":
        from treeviz.exporters.text.indented import indented

        return indented(wording)
    if form == "rules":
        from treeviz.exporters.text.rules import rules_text

        if node is None:
            warn_named_splits(styled)
        return rules_text(wording, styled.groups, node)
    if form == "mermaid":
        from treeviz.exporters.text.mermaid import mermaid

        return mermaid(wording)
    if form in ("list", "dict"):
        from treeviz.exporters.text.nested import nested_dict, nested_list

        return nested_list(wording, labels) if form == "list" else nested_dict(wording)
    from treeviz.exporters.text.python import python_function
    from treeviz.exporters.text.sql import sql_case

    return (python_function if form == "python" else sql_case)(wording.tree, wording.style.root)
