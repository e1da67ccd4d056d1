"""A row for each leaf, as data or as a table to print."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from msgspec.structs import replace

from treeviz.analysis.leaves import Record, leaf_record
from treeviz.analysis.rules import rules
from treeviz.drawing.idle import warn_named_splits
from treeviz.drawing.request import request
from treeviz.exporters.formats import LEAF_TABLES, TABLES, Format, Outputs, extensions, formats_of
from treeviz.exporters.text.leaves import usual_statistics, worded_leaves
from treeviz.figure.content import StyledTree
from treeviz.importers.opening import inputs_of
from treeviz.notes import note
from treeviz.options.declarations import warn_unused
from treeviz.options.given import Options
from treeviz.reports.report import DocumentReport, Report
from treeviz.reports.writers import leaf_tables
from treeviz.wording.nodes import Wording


class LeafTable(DocumentReport):
    """A tree's leaves. It prints as text, and saves as .csv, .xlsx, .docx, .pptx, .md, .tex, .html or .txt.

    `rows` has a dict for each leaf, with the CSV's column names, and `notes` what a reader must know about them.
    """

    formats: ClassVar[Mapping[str, Format]] = LEAF_TABLES

    def __init__(self, styled: StyledTree, inputs: Sequence[str]) -> None:
        tree = styled.tree
        style = styled.style
        measure = styled.measure
        shown = usual_statistics(styled.wording) if style.stats is None else style.stats
        # A style file may name a root for its figures, and this table is of the whole tree.
        self._wording = Wording(tree, replace(style, stats=shown, root=0), None, measure)
        warn_named_splits(styled)
        found = rules(styled.groups, style.max_depth)
        self._labels = [rule.node.label for rule in found]
        self._worded = worded_leaves(self._wording, found)
        super().__init__(leaf_tables.document(self._worded, self._wording.script, style), inputs)
        # Every format of the table applies these, though plain text of a tree does not.
        self._style = style.without(["leaf_name", "merge", "sort"])
        self.notes = list(self._worded.notes)
        texts = zip(found, self._worded.rule.cells, strict=True)
        self.rows: list[dict[str, Any]] = [leaf_record(tree, rule, text, measure) for rule, text in texts]
        if style.leaf_name:
            self.rows = [{"node": row["node"], "name": style.leaf_name.get(row["node"]), **row} for row in self.rows]

    def save(self, output: Outputs, format: str | None = None) -> None:
        names = dict.fromkeys(name for _, name in formats_of(output, format, self.formats))
        if all(name in TABLES for name in names):
            unused = [name for name in ("stats", "percentages", "digits") if name in self._style.explicit]
            warn_unused(unused, f"on {extensions(names)}")
        super().save(output, format)
        if "csv" in names:
            # A CSV has no place for them.
            for text in self.notes:
                note(text)

    save.__doc__ = Report.save.__doc__

    def _named_rows(self) -> list[Record]:
        """A class goes by the name that the figure gives it."""
        names = self._wording.classes
        return [
            row if label is None or names[label] == str(row["prediction"]) else row | {"prediction": names[label]}
            for row, label in zip(self.rows, self._labels, strict=True)
        ]

    def _export(self, name: str) -> bytes:
        if name == "csv":
            text = leaf_tables.csv(self._named_rows())
            # Without the mark, Excel reads UTF-8 in the local code page.
            return text.encode("utf-8" if text.isascii() else "utf-8-sig")
        if name == "xlsx":
            from treeviz.reports.writers.workbook import workbook

            words = self._wording.phrases("leaves")
            return workbook(self._named_rows(), words["leaf title"], self.notes, words["notes sheet"])
        if name == "pptx":
            from treeviz.reports.writers.slide_table import table_slides

            return table_slides(self._document)
        if name == "tex":
            from treeviz.reports.writers.booktabs import table_to_input

            return table_to_input(self._document).encode()
        return super()._export(name)

    def __str__(self) -> str:
        return leaf_tables.terminal(self._worded)


def leaves(source: object, options: Options) -> LeafTable:
    return LeafTable(request(source, options).only(), inputs_of(options, source))
