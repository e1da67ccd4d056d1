"""The `graphviz.Digraph` that users restyle."""

import re
from collections.abc import Iterator

import graphviz
from graphviz.quoting import attr_list

HEADING = ("label", "labelloc", "labeljust")
# A cluster's lines have a second tab.
OWN_LABEL = re.compile(r'\t(?:graph \[)?(?:\w+=(?:"[^"]*"|[^" ]+) )*label=')


class TreeDigraph(graphviz.Digraph):  # type: ignore[misc]
    """It writes its label last. A cluster inherits what is set before it, and would repeat the legend."""

    def __iter__(self, subgraph: bool = False) -> Iterator[str]:
        early = graphviz.Digraph.copy(self)
        heading = {key: early.graph_attr.pop(key) for key in HEADING if key in early.graph_attr}
        # A label that the user sets with `attr` has the last word.
        if any(map(OWN_LABEL.match, self.body)):
            heading.pop("label", None)
        *lines, end = graphviz.Digraph.__iter__(early, subgraph=subgraph)
        yield from lines
        if heading:
            yield f"\tgraph{attr_list(kwargs=heading)}\n"
        yield end
