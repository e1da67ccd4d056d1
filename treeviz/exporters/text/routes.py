"""A row's route in words: `Outlook --(Sunny)--> Humidity --(High)--> No`."""

from collections.abc import Sequence
from itertools import islice, pairwise

from msgspec.structs import replace

from treeviz.analysis.paths import Route
from treeviz.analysis.predictions import Predictions, RowAnswers, tree_predictions
from treeviz.model.columns import MISSING, Columns
from treeviz.model.splits import Categories, stops_of
from treeviz.wording import catalogue, numbers
from treeviz.wording.counts import MOST_CLASSES
from treeviz.wording.nodes import Wording

MOST_ROUTES = 40


def route_text(wording: Wording, route: Route, columns: Columns) -> str:
    """A line for each leaf that the row reaches, then the answer. `columns` holds that one row."""
    words, ends = _words(wording), route.ends
    absent = {name for name, values in columns.items() if name not in route.numbers and not values[0] > MISSING}
    found = tree_predictions(wording.tree, columns, 1)
    answered = not found.unanswered()
    lines = [_line(wording, route, line, absent, answered) for line in islice(route.lines(), MOST_ROUTES)]
    if rest := ends[MOST_ROUTES:]:
        lines.append(
            words["more routes"].format(len(rest), numbers.percent(sum(map(route.fractions.__getitem__, rest))))
        )
    lines += _answer(wording, found, ends)
    if wording.measured and len(ends) == 1:
        facts = wording.facts(wording.tree.nodes[ends[0]])
        lines.append(words["comma"].join(fact.phrase for fact in facts))
    return "\n".join([*lines, *filter(None, [wording.member()])])


def _line(wording: Wording, route: Route, line: Sequence[int], absent: set[str], answered: bool) -> str:
    words, nodes = _words(wording), wording.tree.nodes
    parts = [wording.title(nodes[0])]
    for parent, child in pairwise(line):
        branch, split = wording.branch(child, alone=True), nodes[parent].split
        if parent in route.shared:
            share = numbers.percent(route.fractions[child] / route.fractions[parent])
            branch = words["shared out"].format(share=share, branch=branch)
        elif split and split.feature in absent and words["missing"] not in branch:
            branch = words["missing to"].format(branch)
        parts.append(f"--({branch})--> {wording.title(nodes[child])}")
    if (last := nodes[line[-1]]).split:
        is_other = isinstance(last.split, Categories) and last.split.other_stop and last.split.feature not in absent
        answer = wording.title(replace(last, split=None, children=())) if answered else "?"
        why = wording.phrases("conditions")["other"] if is_other else words["missing"]
        parts.append(f"--({why})--> {answer}")
    fraction = route.fractions[line[-1]]
    return " ".join(parts) + (f"  [{numbers.percent(fraction)}]" if fraction < 1 else "")


def _answer(wording: Wording, found: Predictions, ends: Sequence[int]) -> list[str]:
    tree = wording.tree
    words = _words(wording)
    stopped = [node for node in (tree.nodes[end] for end in ends) if node.split]
    if stopped and found.unanswered():
        if any(node.split and stops_of(node.split) for node in stopped):
            return [words["no answer"]]
        return [words["colon"].format(words["no answer"], words["stopped"].format(wording.title(stopped[0])))]
    if any(wording.outcome.answer(tree.nodes[end]) is None for end in ends):
        return [words["colon"].format(words["no answer"], wording.words["left out"])]
    place = words["leaf"].format(ends[0]) if len(ends) == 1 else words["leaf count"].format(len(ends))
    if stopped and len(ends) == 1:
        place = f"{words['node']} {ends[0]}"
    if any(tree.nodes[end].truncated for end in ends):
        place += words["comma"] + wording.words["left out"]
    return answer_lines(wording, found, place)


def answer_lines(wording: Wording, found: RowAnswers, place: str | None = None) -> list[str]:
    """One row's answer, with the `place` where it was found, and its probabilities if the model gives them."""
    words = _words(wording)
    answer = wording.answer(found.row_answers().item())
    caption = words["prediction"] if wording.outcome.is_of_target else wording.answer_name
    lines = [words["colon"].format(caption, words["aside"].format(answer, place) if place else answer)]
    if found.gives_probabilities:
        shares = list(zip(wording.classes, found.proba()[0].tolist(), strict=True))
        if len(shares) > MOST_CLASSES:
            shares = sorted((pair for pair in shares if pair[1]), key=lambda pair: -pair[1])
        texts = (f"P({name}) = {numbers.statistic(share, wording.style.digits)}" for name, share in shares)
        lines.append(words["colon"].format(words["probabilities"], wording.words["comma"].join(texts)))
    return lines


def _words(wording: Wording) -> catalogue.Words:
    return wording.phrases("text")
