"""Why a test of significance won, or why none did."""

from treeviz.analysis.significance import ColumnTest
from treeviz.analysis.working import Step
from treeviz.learn.ctree import LOG_INDISTINCT
from treeviz.learn.significance import Significance
from treeviz.model.tree import Node
from treeviz.reports.document import Inline, Strong
from treeviz.reports.sections.verdicts import Sentences, Verdicts
from treeviz.wording import numbers
from treeviz.wording.p_values import precise_p


class SignificanceVerdicts(Verdicts):
    def _forced(self, step: Step) -> Sentences:
        tests, working = _by_name(step), step.working
        yield self.prose.say("p forced", **self._said(tests[working.winner or ""], True))
        if working.unforced == working.winner:
            yield self.prose.say("forced anyway")
        elif working.unforced:
            yield self.prose.say("p forced over", **self._said(tests[working.unforced]))

    def _winner(self, step: Step) -> Sentences:
        prose, tests, working = self.prose, _by_name(step), step.working
        first, *_ = tests.values()
        best = tests[working.winner or ""]
        said = self._said(best, True)
        indistinct = [one for one in tests.values() if one.log_p < LOG_INDISTINCT]
        if best is not first:
            yield prose.say("p undivided", least=self._least_branch(step), **self._said(first))
            yield prose.say("p wins next", **said)
        elif working.ties:
            key = "preferred" if best.feature in self.training.prefer else self.training.algorithm
            yield prose.say(f"p tie {key}", names=prose.names([best.feature, *working.ties]), **said)
        elif self.training.algorithm == "ctree" and indistinct[1:]:
            yield prose.say("p indistinct", names=prose.names([one.feature for one in indistinct]), **said)
        else:
            yield prose.say("p wins", **said)

    def _losers(self, step: Step, rival: str | None) -> Sentences:
        tests = _by_name(step)
        if rival and rival not in tests:
            yield self.prose.say("loses absent", name=self.prose.name(rival))
        elif rival and rival not in (step.working.winner, *step.working.ties):
            yield self.prose.say("p loses", **self._said(tests[rival]))

    def _would_win(self, step: Step) -> list[Inline]:
        return self.prose.say("p would win", **self._said(_by_name(step)[step.working.winner or ""], True))

    def _own_fall(self, node: Node) -> None:
        return None

    def _majority(self) -> str:
        # The counts that the working shows are without the class weights.
        return "heaviest" if self.training.class_weight else "majority"

    def _stopped(self, step: Step) -> list[Inline]:
        prose, stop, rules = self.prose, step.working.stop, self.audit.scorer.rules
        assert isinstance(rules, Significance)
        if stop == "small":
            return prose.say("p small", least=prose.rows(rules.smallest_split / rules.data.scale))
        if stop in ("not-significant", "no-test") and (tests := list(_by_name(step).values())):
            return prose.say(f"p {stop}", least=self._least_branch(step), **self._said(tests[0]))
        return super()._stopped(step)

    def _least_branch(self, step: Step) -> str:
        assert step.working.tests is not None
        return self.prose.rows(step.working.tests.least_branch / self.audit.scorer.rules.data.scale)

    def _said(self, one: ColumnTest, is_strong: bool = False) -> dict[str, Inline]:
        name = self.prose.name(one.feature)
        return {
            **self.terms,
            "name": Strong(name) if is_strong else name,
            "p": precise_p(one.p_value, self.prose.style.digits),
            "level": numbers.exact(self.training.significance or 0),
        }


def _by_name(step: Step) -> dict[str, ColumnTest]:
    """The tested columns, the best first."""
    return {one.feature: one for one in step.working.tests.columns} if step.working.tests else {}
