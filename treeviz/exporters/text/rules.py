"""If-then rules."""

from functools import cache

from msgspec.structs import replace

from treeviz.analysis.rules import Condition, Rule, rule_for, rules
from treeviz.exporters.text.outline import footnotes
from treeviz.exporters.text.words import WORDS
from treeviz.wording import numbers
from treeviz.wording.conditions import printed_bound
from treeviz.wording.nodes import Wording


class RuleWriter:
    def __init__(self, wording: Wording) -> None:
        self.wording, self.words = wording, WORDS[wording.lang]
        self._features = wording.tree.features_by_name()
        self.condition = cache(self._condition)

    def rule(self, rule: Rule) -> str:
        conditions = self.words["and"].join(map(self.condition, rule.conditions))
        form = self.words["rule" if conditions else "root rule"]
        text = form.format(node=rule.node.id, conditions=conditions, answer=self._answer(rule))
        figures = self._figures(rule)
        return self.words["aside"].format(text, self.wording.words["comma"].join(figures)) if figures else text

    def _answer(self, rule: Rule) -> str:
        wording, node, tree = self.wording, rule.node, self.wording.tree
        if node.label is None and node.value is None:
            return wording.words["question"].format(wording.title(node))
        if tree.target and tree.task != "score":
            name = wording.name(tree.target)
        else:
            name = wording.words[{"classification": "class", "regression": "value", "score": "score"}[tree.task]]
        return f"{name} = {wording.title(replace(node, split=None))}"

    def _figures(self, rule: Rule) -> list[str]:
        node, figures = rule.node, []
        shares = {
            "support": (node.total, self.wording.tree.nodes[0].total, rule.support),
            "confidence": (rule.correct, node.total, rule.confidence),
        }
        for key, (part, whole, share) in shares.items():
            if part is not None and whole and share is not None:
                fraction = f"{numbers.amount(part)}/{numbers.amount(whole)}"
                figures.append(f"{self.words[key]} {fraction} = {numbers.percent(share)}")
        # Where the fractions are of weights, the rows are counted beside them.
        extra = ("sd", "samples", "weight") if node.weight is not None else ("sd",)
        return figures + [f"{fact.caption} {fact.text}" for fact in self.wording.facts(node) if fact.key in extra]

    def _condition(self, condition: Condition) -> str:
        words, name = self.words, self.wording.name(condition.feature)
        if not condition.present and condition.missing:
            return words["is missing"].format(name)
        if condition.above or condition.below:
            text = self._range(condition, name)
        elif condition.among is not None or condition.excluded:
            text = self._categories(condition, name)
        else:
            return words["is present"].format(name)
        if condition.missing and condition.learned_missing:
            return words["or zero" if condition.zero_is_missing else "or missing"].format(text)
        above, below = condition.above, condition.below
        holds_zero = (not above or not above.takes_first(0)) and (not below or below.takes_first(0))
        return words["not zero"].format(text) if condition.zero_is_missing and holds_zero else text

    def _range(self, condition: Condition, name: str) -> str:
        feature = self._features[condition.feature]
        low, high = (printed_bound(split) if split else None for split in (condition.above, condition.below))
        if high is None:
            assert low is not None
            return f"{name} {'>' if low.inclusive else '≥'} {low.text(feature)}"
        text = f"{name} {'≤' if high.inclusive else '<'} {high.text(feature)}"
        return f"{low.text(feature)} {'<' if low.inclusive else '≤'} {text}" if low else text

    def _categories(self, condition: Condition, name: str) -> str:
        among, excluded = condition.among, condition.excluded
        if among is None:
            barred = set(excluded)
            others = tuple(own for own in self._features[condition.feature].categories if own not in barred)
            among = others if 0 < len(others) <= len(excluded) else None
        names = [self.wording.name(own) for own in (excluded if among is None else among)]
        if len(names) == 1:
            return f"{name} {'≠' if among is None else '='} {names[0]}"
        return self.words["not in" if among is None else "in"].format(name, self.wording.words["comma"].join(names))


def rules_text(wording: Wording, node: int | None = None) -> str:
    """The rule of each leaf, or of one node."""
    found = rules(wording.tree) if node is None else [rule_for(wording.tree, node)]
    lines, notes = list(map(RuleWriter(wording).rule, found)), footnotes(wording)
    return "\n".join([*lines, "", *notes] if notes else lines)
