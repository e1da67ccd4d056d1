"""What a reader must know to take the numbers rightly. Figures and the text forms carry the same notes."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from treeviz.model.origin import Mimicry
from treeviz.model.stats import has_row_weights
from treeviz.wording.facts import Fact
from treeviz.wording.nodes import Wording
from treeviz.wording.numbers import DOES_NOT_HOLD


def footnotes(wording: Wording, about_row: Sequence[str] = (), only: Collection[int] | None = None) -> list[str]:
    """`about_row` are the notes on a row whose path is shown, and `only` its nodes if no others are drawn."""
    tree, words, notes = wording.tree, wording.words, []
    if root := wording.style.root:
        notes.append(words["subtree"].format(node=root, path=wording.path(root)))
    notes += about_row
    if only is not None:
        notes.append(words["path only"].format(shown=len(only), total=len(tree.nodes)))
    if tree.mimics:
        notes += _of_mimicry(wording, tree.mimics)
    elif tree.recounted:
        notes.append(words["recounted"])
    notes.append(edits(wording))
    if wording.outcome.caveat:
        notes.append(words[f"{wording.outcome.caveat} values"])
    if tree.origin and tree.origin.is_honest:
        notes.append(words["honest"])
    if tree.task == "policy" and len(tree.classes) > 2:
        notes.append(words["best treatment"].format(wording.classes[0]))
    if tree.nodes[0].weight is not None and tree.nodes[0].counts:
        notes.append(words["weighted" if not wording.measured or has_row_weights(tree) else "class weighted"])
    if wording.measured:
        notes += wording.measured.footnotes()
    nodes = tree.nodes if only is None else [tree.nodes[node] for node in only]
    # An imported tree may hold the fractions without saying at which split they arose.
    if any(node.unknown or (node.samples or 0) % 1 for node in nodes):
        notes.append(words["fractions"])
    if wording.rounded and any(node.split in wording.rounded for node in nodes):
        notes.append(words["rounded"])
    if any(node.truncated for node in nodes):
        notes.append(words["truncated"])
    if tree.origin and tree.has_hidden_rules():
        notes.append(words["hidden rules"])
    return list(filter(None, notes))


def mark_note(wording: Wording, shown: Iterable[Fact]) -> list[str]:
    """What the mark after a test figure means, if one of the facts that are `shown` has it."""
    if not wording.measured or not wording.measured.measure.test:
        return []
    note = wording.words["does not hold"].format(DOES_NOT_HOLD)
    is_marked = any(fact.key == "test" and fact.text.endswith(DOES_NOT_HOLD) for fact in shown)
    return [note] if note and is_marked else []


def edits(wording: Wording) -> str:
    """A sentence on what was done to the tree by hand; empty if nothing was."""
    words = wording.words
    edited = [node for node in wording.tree.nodes if node.edit]
    parts = []
    if names := dict.fromkeys(node.split.feature for node in edited if node.split and node.edit != "grown"):
        count = sum(node.edit in ("test", "column") for node in edited)
        listed = words["list comma"].join(map(wording.name, names))
        parts.append(words["splits set" if count > 1 else "split set"].format(count=count, names=listed))
    for edit in ("cut", "grown"):
        if count := sum(node.edit == edit for node in edited):
            parts.append(words[f"branches {edit}" if count > 1 else f"branch {edit}"].format(count=count))
    return words["edited by hand"].format(words["semicolon"].join(parts)) if parts else ""


def _of_mimicry(wording: Wording, mimics: Mimicry) -> Iterator[str]:
    words = wording.words
    yield words["mimic recounted" if wording.tree.recounted else "mimicked counts"]
    if mimics.by_probability:
        yield words["mimicked probabilities"]
    if wording.measured and wording.measured.measure.test:
        yield words["mimic tested"]
    if mimics.agreement is not None and mimics.folds and mimics.rows:
        yield words["mimicked folds"].format(folds=mimics.folds, rows=mimics.rows)


def text_footnotes(wording: Wording, shown: Iterable[Fact]) -> list[str]:
    """A text form has no heading, so its notes also say which tree of an ensemble it is."""
    member = wording.member()
    key = wording.outcome.answer_note
    notes = [member, key and wording.phrases("text")[key], *footnotes(wording), *mark_note(wording, shown)]
    return list(filter(None, notes))


def with_footnotes(wording: Wording, lines: Sequence[str], shown: Iterable[Fact]) -> str:
    notes = text_footnotes(wording, shown)
    return "\n".join([*lines, "", *notes] if notes else lines)
