"""Telling which program printed a tree, whatever pasting has put round it."""

import re

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel
from treeviz.importers.handmade.printed import (
    c50,
    export_text,
    own_list,
    own_table,
    partykit,
    quinlan,
    rpart,
    rpart_summary,
    spark,
    weka,
)
from treeviz.importers.handmade.printed.pasted import versions

MAX_CHARACTERS = 64 << 20
# The programs whose printouts no other's can be taken for. A tree and its summary are one tree.
PROGRAMS = {"rpart": (rpart, rpart_summary), "partykit": (partykit,), "C5.0": (c50,), "Spark": (spark,)}
# Printouts of trees that cannot be read, each with what to do.
UNREADABLE = {
    r"Conditional inference tree with \d+ terminal nodes": (
        "the package party printed it, with no answer in any leaf; fit it with partykit::ctree, and print that"
    ),
    r"Rule \d+(?:/\d+)?: \([\d./]+, lift ": (
        "it is a set of C5.0's rules, which make no tree; fit the model without rules = TRUE"
    ),
    r"(?:Classification Tree|Rule-Based Model)\s++Number of samples: ": (
        "it says only how large a C5.0 model is; paste what summary(model) prints"
    ),
    r"CP ++nsplit ++rel error": "it is rpart's table of complexities, without the tree; paste what print(fit) prints",
    r"(?:DecisionTree|RandomForest|GBT)(?:Classification|Regression)Model(?:: uid| \(uid)": (
        "it says only how large a Spark model is; paste what print(model.toDebugString) prints"
    ),
    r"Type of random forest: |Ranger result": (
        "it describes a forest, and holds none of its trees; export the forest as PMML, with the R package r2pmml"
    ),
}


def read(text: str) -> OpenedModel | None:
    """The tree in a printout, or None if the text is no printout of one."""
    # Of a longer text, the start is enough to tell a table from a tree that is past the limit.
    is_long = len(text) > MAX_CHARACTERS
    texts = list(versions(text[: MAX_CHARACTERS // 4] if is_long else text))
    for own in texts:
        found = {
            name: reader for name, readers in PROGRAMS.items() for reader in readers[::-1] if reader.START.search(own)
        }
        if found and is_long:
            raise ModelError(f"it is longer than the limit of {MAX_CHARACTERS:,} characters for a printed tree")
        if len(found) > 1:
            raise ModelError(f"it holds trees that {' and '.join(found)} printed; give each a file of its own")
        for reader in found.values():
            opened: OpenedModel | None = reader.read(own)
            return opened
    if ours := own_table.read(text) or own_list.read(text):
        return ours
    if is_long:
        texts = [text]
    for own in texts:
        if opened := export_text.read(own) or quinlan.read(own) or weka.read(own):
            return opened
    for pattern, advice in UNREADABLE.items():
        if re.search(pattern, texts[-1][:MAX_CHARACTERS]):
            raise ModelError(advice)
    return None
