"""Is it as good as before? The gravest change leads."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from scorecheck.core.answer import VERDICTS, Answer, NextStep, State
from scorecheck.core.error_rate import Share
from scorecheck.core.estimate import Estimate, round_figures
from scorecheck.core.growth import growth_until
from scorecheck.core.wording import brief, capital, listing, number, percent, some
from scorecheck.questions.earlier.shape import Earlier, LevelChange, Moved, SampleChange
from scorecheck.questions.periods.shape import LARGE_FALL, PSI_THAT_MATTERS
from scorecheck.questions.shape import Summary
from scorecheck.report.comparison.standing import standing
from scorecheck.report.earlier import findings, naming
from scorecheck.report.earlier.naming import OF_CALIBRATION
from scorecheck.report.more_events import WOULD_SETTLE
from scorecheck.report.periods import checks

QUESTION = "Is it as good as before?"

_IN_WORDS = {
    "auc": "It puts an event above a non-event in {} of pairs, against {}",
    "observed_over_expected": "Events are {} times those predicted, against {} times",
    "slope": "Its calibration slope, which should be one, is {}, against {}",
}
_P_OF_A_MOVE = 0.01  # in calibration, from too low to too high or back


def answers(summary: Summary) -> list[Answer]:
    """The first is the gravest of all, and stands on the first screen."""
    samples = naming.samples(summary)
    cases = [_Case(summary, *sample, score) for sample in samples for score in summary.scores]
    advised = standing(summary).advised
    cases.sort(key=lambda each: each.score != advised)
    found = sorted(
        ((case, case.answer()) for case in cases),
        key=lambda each: (list(VERDICTS).index(each[1].state), -each[0].gravity),
    )
    (case, gravest), *others = found
    if len(summary.scores) > 1:
        gravest = replace(case, is_named=True).answer()
        alike = dict.fromkeys(e.score for e, answer in others if answer.state == gravest.state)
        said, names = [gravest.detail], [each for each in alike if each != case.score]
        if names:
            is_all = 2 < len(names) + 1 == len(summary.scores)
            whom = "every other score" if is_all else some(names, 3)
            said.append(f"The verdict is the same for {whom}.")
        faulted = {e.score for e, answer in found if answer.state in ("no", "doubtful")}
        if faulted and advised not in faulted:
            said.append(f"No fall that matters is shown for {advised}.")
        gravest = replace(gravest, detail=" ".join(said))
    lead = replace(gravest, score=None, first_screen=True)
    return [lead, *(answer for _, answer in others), *(e for case in cases for e in case.held())]


def has_moved(summary: Summary, psi: Moved) -> bool:
    """Beyond chance, whether or not it matters."""
    share = Share(summary.options.confidence_level).among(len(summary.scores))
    return share.rejects(psi.p_value)


@dataclass(frozen=True)
class _Case:
    """One score against one earlier sample."""

    summary: Summary
    name: str
    earlier: Earlier
    score: str
    is_named: bool = False  # in its headline, where it speaks for several scores

    @property
    def changes(self) -> dict[str, SampleChange]:
        return {e.measure: e for e in self.earlier.changes if e.score == self.score and not e.rule}

    @property
    def losses(self) -> list[SampleChange]:
        """With the rates of the checks that failed, the gravest first."""
        failed, since = findings.failures(self.summary, self.earlier, self.score)
        subjects = {(self.score, e.rule, e.threshold, e.measure) for e in failed if e.worsened}
        rates = findings.levels(self.earlier, self.score) if since else self.earlier.changes
        lost = [e for e in rates if (e.score, e.rule, e.threshold, e.measure) in subjects]
        lost += findings.losses(self.earlier, self.score)
        return sorted(lost, key=findings.gravity, reverse=True)

    @property
    def gravity(self) -> float:
        return max(map(findings.gravity, self.losses), default=0.0)

    def _headline(self, state: State, why: str) -> str:
        whose = f", for {brief(self.score)}" if self.is_named else ""
        return f"{VERDICTS[state]}{whose}. {capital(why)}"

    def _said(self, state: State, why: str, detail: str, step: NextStep | None = None) -> Answer:
        if naming.unverified(self.summary, self.earlier):
            detail += " That is on recorded labels."
        words = "changes", QUESTION, state, self._headline(state, why), detail, step
        return Answer(*words, score=self.score, first_screen=False, qualified=True)

    def answer(self) -> Answer:
        if not self.changes:
            return self._without_labels()
        if losses := self.losses:
            return self._worse(losses)
        if self.score in self.earlier.same_rows:
            rows = self.summary.terms.rows
            return self._said(
                "cannot_tell",
                f"these are the same {rows} as in {self.name}.",
                "Nothing in them has changed, so they say nothing new.",
                NextStep(f"If they should be newer {rows}, check the input."),
            )
        levels = (e for e in findings.levels(self.earlier, self.score) if e.measure == "auc")
        if math.isnan((auc := next(levels, self.changes["auc"])).difference.low):
            return self._not_compared(auc)
        if auc.verdict == "worse":
            return self._possibly(_fault(auc), self._figures(auc))
        found = self._crossed() or self._no_loss(auc)
        moved = "The scores moved, so a fixed threshold flags another share than it did."
        return replace(found, detail=f"{found.detail} {moved}") if self._scores_moved else found

    def _without_labels(self) -> Answer:
        psi = self.earlier.psi[self.score]
        detail = f"No move that matters is shown in the scores: PSI is {number(psi.value)}."
        if self._scores_moved:
            detail = f"The scores moved: PSI is {number(psi.value)}."
        return self._said(
            "cannot_tell",
            f"{self.name} has no labels, so only the scores are compared.",
            detail,
            NextStep(f"Add the column {self.summary.data.label!r} to {self.name}."),
        )

    @property
    def _scores_moved(self) -> bool:
        psi = self.earlier.psi[self.score]
        return has_moved(self.summary, psi) and psi.value >= PSI_THAT_MATTERS

    def _worse(self, losses: Sequence[SampleChange]) -> Answer:
        grave = [each for each in losses if each.rule or findings.matters(each)]
        first, named = (grave or losses)[0], grave or losses
        faults = listing(list(dict.fromkeys(map(_fault, named)))[:3])
        detail = self._figures(first)
        if not grave:
            return self._said("roughly", f"{faults}, but by too little to matter.", detail)
        if not any(
            each.code in ("worse-than-before", "threshold-failed")
            and (each.score, each.severity) == (self.score, "warning")
            for each in self.summary.findings
        ):
            return self._possibly(faults, detail)
        lasting = isinstance(first, LevelChange)
        stays = isinstance(first, LevelChange) and first.since < len(self.summary.history)
        ranking = any(not each.rule and each.measure not in OF_CALIBRATION for each in grave)
        step = findings.remedy(ranking=ranking, lasting=lasting)
        if all(each.rule for each in grave):
            step = NextStep("Find out why the scores moved, then set the threshold anew.")
        start = "The fall has lasted: " if stays else ""
        return self._said("no", f"{start}{faults}.", detail, step)

    def _possibly(self, faults: str, detail: str) -> Answer:
        step = NextStep(f"Run it on the next {self.summary.terms.rows}, with this as --previous.")
        return self._said("doubtful", f"{faults}, but that could be chance.", detail, step)

    def _figures(self, change: SampleChange) -> str:
        share = change.measure == "auc" or naming.writer(change.measure) is percent
        before, now = (
            _like(change.difference, each, share) for each in (change.before, change.now)
        )
        said = f"Its {naming.title(self.summary, change.measure)} is {now}, against {before}"
        if change.measure in _IN_WORDS:
            said = _IN_WORDS[change.measure].format(now, before)
        if isinstance(change, LevelChange) and change.since < len(self.summary.history):
            return f"{said} before run {change.since:,}. That is the average of the runs since."
        then = "at its last good level" if isinstance(change, LevelChange) else f"in {self.name}"
        return f"{said} {then}."

    def _not_compared(self, auc: SampleChange) -> Answer:
        barring = [e for e in self.earlier.unlike if "auc" in e.figures and self.score in e.scores]
        if barring:
            names = naming.option_names(barring)
            differ = (
                f"option {names[0]} differs"
                if len(names) == 1
                else f"options {some(names, 3)} differ"
            )
            detail = f"The {differ}, so the two cannot be tested against each other."
            if not math.isnan(auc.before + auc.now):
                detail += f" As they stand, AUC was {auc.before:.2f} and is {auc.now:.2f}."
            headline = f"{self.name} was made with other options."
            step = findings.to_compare(self.summary, self.earlier)
            return self._said("cannot_tell", headline, detail, step)
        return self._said(
            "cannot_tell",
            "one of the two runs holds too little to compare by.",
            f"AUC cannot be compared, as {auc.reason}.",
            NextStep("Compare two runs of this score that each hold events and non-events."),
        )

    def _crossed(self) -> Answer | None:
        """A clear move is no loss if it may have ended nearer to the ideal. It is still news."""
        for each in filter(None, map(self.changes.get, OF_CALIBRATION)):
            is_clear = each.p_value < _P_OF_A_MOVE and findings.matters(each)
            if is_clear and each.verdict != "better" and abs(each.now - 1) > abs(each.before - 1):
                headline = "its probabilities moved, and may be further off."
                step = findings.remedy(ranking=False, lasting=False)
                return self._said("doubtful", headline, self._figures(each), step)
        return None

    def _no_loss(self, auc: SampleChange) -> Answer:
        found = checks.demanded(self.summary, self.earlier.thresholds[self.score].checks)
        if any(each.verdict == "failed" for each in found):
            held = replace(next(self.held()), question=QUESTION)
            named = self._headline("no", "its alerts did not hold up.")
            return replace(held, headline=named) if self.is_named else held
        detail, is_open = self._figures(auc), any(each.verdict != "held" for each in found)
        if self._scores_moved:
            detail += " The scores themselves moved, so check the inputs."
        if is_open:
            detail += " Whether its alerts held up is still open."
        state: State = "roughly" if is_open else "yes"
        if auc.verdict in ("better", "equivalent"):
            how = "better" if auc.verdict == "better" else "as well"
            headline = f"It ranks {how}, and nothing is shown to be worse."
            return self._said(state, headline, detail)
        if naming.unverified(self.summary, self.earlier):
            step = NextStep(f"Verify a random sample of the unverified {self.summary.terms.rows}.")
            headline = "no fall was found, but unverified labels could hide one."
            return self._said("cannot_tell", headline, detail, step)
        if auc.difference.low > -LARGE_FALL:
            headline = "No fall was found, and it cannot rank much worse than before."
            return self._said("roughly", headline, detail)
        headline = "no fall is shown, but there are too few events to rule one out."
        step = _to_settle(auc.difference, self.summary.options.confidence_level)
        return self._said("cannot_tell", headline, detail, step)

    def held(self) -> Iterator[Answer]:
        failed, since = findings.failures(self.summary, self.earlier, self.score)
        found = checks.demanded(self.summary, self.earlier.thresholds[self.score].checks)
        is_barred = any("recall" in each.figures for each in self.earlier.unlike)
        if since or (found and not is_barred and self.score not in self.earlier.same_rows):
            then = naming.GOOD_LEVEL if since else self.name
            answer = checks.held(
                self.summary,
                failed if since else found,
                topic="changes",
                question=f"Did its alerts hold up since {then}?",
                score=self.score,
                events=self.summary.data.events,
                unverified=naming.unverified(self.summary, self.earlier),
            )
            yield replace(answer, first_screen=False)


def _fault(change: SampleChange) -> str:
    if change.rule:
        worse = {"recall": "it catches fewer events", "cost_per_row": "it costs more"}
        return worse.get(change.measure, "it has more false alarms")
    return "its probabilities are worse" if change.measure in OF_CALIBRATION else "it ranks worse"


def _like(gap: Estimate, value: float, share: bool) -> str:
    """With the digits that the difference's interval bears out."""
    shift = value - gap.value
    moved = replace(gap, value=value, low=gap.low + shift, high=gap.high + shift)
    return round_figures(moved, share=share)[0]


def _to_settle(gap: Estimate, level: float) -> NextStep:
    """Either a large fall is ruled out, or the fall is shown, whichever takes less."""
    ruled_out = growth_until(gap.value - gap.low, gap.value + LARGE_FALL, level)
    shown = growth_until(gap.high - gap.value, -gap.value, level)
    growth = min((e.factor for e in (ruled_out, shown) if e.factor > 0), default=2)
    times = f"{math.ceil(growth):,} times" if growth > 2 else "twice"
    return NextStep(f"About {times} the events, both before and now, {WOULD_SETTLE}")
