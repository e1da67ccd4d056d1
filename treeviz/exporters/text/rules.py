"""If-then rules."""

from functools import cache

from msgspec.structs import replace

from treeviz.analysis.groups import Groups
from treeviz.analysis.rules import Condition, Rule, rule_for, rules
from treeviz.exporters.text.shown_nodes import remarks
from treeviz.outcomes.statistics import about
from treeviz.wording import numbers
from treeviz.wording.footnotes import with_footnotes
from treeviz.wording.names import printable
from treeviz.wording.nodes import Wording

MOST_CASES = 8
MEASURED = ("mean", "median", *about("measure", "test"))


class RuleWriter:
    def __init__(self, wording: Wording) -> None:
        self.wording, self.words = wording, wording.phrases("text")
        self.condition = cache(self._condition)

    def rule(self, rule: Rule) -> str:
        node = rule.node
        if not rule.conditions and self.wording.outcome.answer(node) is None and 0 < len(node.children) <= MOST_CASES:
            # With nothing asked and nothing answered, the root's rule is its own test.
            cases = (self.words["case"].format(condition=self.wording.step(at), child=at) for at in node.children)
            return self.words["first test"].format(node=node.id, cases=self.words["semicolon"].join(cases))
        conditions = self.words["and"].join(map(self.condition, rule.conditions))
        unconditional = "rule of all rows" if node.split else "root rule"
        form = self.words["rule" if conditions else unconditional]
        text = form.format(node=rule.node.id, conditions=conditions, answer=self._answer(rule))
        name = self.wording.style.leaf_name.get(node.id)
        figures = [*([printable(name)] if name else ()), *self._figures(rule)]
        return self.words["aside"].format(text, self.words["comma"].join(figures)) if figures else text

    def _answer(self, rule: Rule) -> str:
        wording, node = self.wording, rule.node
        if node.split and wording.outcome.answer(node) is None:
            return self.words["split on"].format(wording.title(node))
        return f"{wording.answer_name} = {wording.title(replace(node, split=None))}"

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
        extra: tuple[str, ...] = ("sd", "samples", "weight") if node.weight is not None else ("sd",)
        if self.wording.measured:
            extra += MEASURED
        figures += remarks(self.wording, node)
        return figures + [fact.phrase for fact in self.wording.pooled_facts(node, rule.members) if fact.key in extra]

    def _condition(self, condition: Condition) -> str:
        return self.wording.conditions.clause(condition, self.wording.features[condition.feature])


def rules_text(wording: Wording, groups: Groups, node: int | None = None) -> str:
    """The rule of each leaf, or of one node."""
    found = rules(groups) if node is None else [rule_for(wording.tree, node)]
    facts = (fact for rule in found for fact in wording.pooled_facts(rule.node, rule.members))
    return with_footnotes(wording, list(map(RuleWriter(wording).rule, found)), facts)
