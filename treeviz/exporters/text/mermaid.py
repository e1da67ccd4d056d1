"""The tree as a Mermaid flowchart, which GitHub and many wikis draw."""

import re

from treeviz.exporters.text.shown_nodes import remarks, shown_nodes
from treeviz.notes import warn
from treeviz.options.spelling import option
from treeviz.wording.counts import class_counts
from treeviz.wording.footnotes import text_footnotes
from treeviz.wording.nodes import Wording

# Mermaid's default maxEdges and maxTextSize.
MOST_EDGES, MOST_CHARACTERS = 500, 50_000

# What Mermaid, Markdown or HTML would act on: punctuation anywhere, and the start of a list item.
_ACTIVE = re.compile(r"""["#$%&*;<>@\[\\\]_`{|}~]|:(?! )|^[-+=]|(?<=\d)[.)](?=\s|$)""")


def mermaid(wording: Wording, is_numbered: bool = False) -> str:
    lines, edges = ["flowchart TD"], 0
    for node, depth, _, hidden in shown_nodes(wording):
        texts = [fact.phrase for fact in wording.facts(node)]
        texts.insert(
            sum(fact.key in ("samples", "weight") for fact in wording.facts(node)), class_counts(wording, node)
        )
        texts += [*remarks(wording, node), wording.folded(hidden) if hidden else ""]
        title = wording.title(node)
        if not node.split and wording.outcome.answer_note:
            title = wording.of_target(title)
        number = _escaped(f"#{node.id} ") if is_numbered else ""
        label = "<br/>".join([f"{number}<b>{_escaped(title)}</b>", *map(_escaped, filter(None, texts))])
        lines.append(f'    n{node.id}["{label}"]' if node.split else f'    n{node.id}(["{label}"])')
        if depth:
            edges += 1
            lines.append(
                f'    n{wording.parents[node.id]} -->|"{_escaped(wording.branch(node.id)) or " "}"| n{node.id}'
            )
    facts = (fact for one in shown_nodes(wording) for fact in wording.facts(one.node))
    if notes := text_footnotes(wording, facts):
        lines += [f'    notes["{"<br/>".join(map(_escaped, notes))}"]', "    style notes fill:none,stroke:none"]
    text = "\n".join(lines)
    if edges > MOST_EDGES or len(text) > MOST_CHARACTERS:
        part = f"{option('max_depth', ...)} or {option('node', ...)}"
        warn(
            f"Mermaid draws at most {MOST_EDGES} edges and {MOST_CHARACTERS:,} characters by default, "
            f"and this chart is larger; {part} gives a part of it"
        )
    return text


def _escaped(text: str) -> str:
    return _ACTIVE.sub(lambda match: f"#{ord(match[0])};", text)
