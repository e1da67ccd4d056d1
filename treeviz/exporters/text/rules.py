"""If-then rules."""

from functools import cache

from msgspec.structs import replace

from treeviz.analysis.rules import Condition, Rule, rule_for, rules
from treeviz.wording import catalogue, numbers
from treeviz.wording.conditions import condition_text
from treeviz.wording.footnotes import with_footnotes
from treeviz.wording.nodes import Wording


class RuleWriter:
    def __init__(self, wording: Wording) -> None:
        self.wording, self.words = wording, catalogue.words(wording.lang, "terms", "text")
        self.condition = cache(self._condition)

    def rule(self, rule: Rule) -> str:
        conditions = self.words["and"].join(map(self.condition, rule.conditions))
        form = self.words["rule" if conditions else "root rule"]
        text = form.format(node=rule.node.id, conditions=conditions, answer=self._answer(rule))
        figures = self._figures(rule)
        return self.words["aside"].format(text, self.words["comma"].join(figures)) if figures else text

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
                figures.append(f"{self.words[key]} {numbers.fraction(part, whole)} = {numbers.percent(share)}")
        # Where the fractions are of weights, the rows are counted beside them.
        extra = ("sd", "samples", "weight") if node.weight is not None else ("sd",)
        return figures + [f"{fact.caption} {fact.text}" for fact in self.wording.facts(node) if fact.key in extra]

    def _condition(self, condition: Condition) -> str:
        wording = self.wording
        return condition_text(condition, wording.features[condition.feature], wording.lang, wording.name)


def rules_text(wording: Wording, node: int | None = None) -> str:
    """The rule of each leaf, or of one node."""
    found = rules(wording.tree) if node is None else [rule_for(wording.tree, node)]
    return with_footnotes(wording, list(map(RuleWriter(wording).rule, found)))
