"""An evaluation's methods that estimate any measure, or compare scores, samples and groups."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

from scorecheck.core.estimate import Estimate
from scorecheck.errors import InputError
from scorecheck.evaluation.base import Questions, check_threshold
from scorecheck.measures.counts import of_user
from scorecheck.measures.measure import Measure, Subject, estimate
from scorecheck.measures.ranking import Area, PartialArea, RecallAtRate
from scorecheck.measures.shape import Comparison
from scorecheck.questions.catalogue import MEASURES, Undefined, key_of
from scorecheck.questions.comparison.overlap import first_rows, line_up, share_rows
from scorecheck.questions.comparison.scores import compare, compare_samples, sample
from scorecheck.questions.thresholds import net_benefit

Named: TypeAlias = str | Callable[[float, float, float, float], float]


class MeasureQuestions(Questions):
    def measure(
        self, measure: Named, score: str | None = None, *, threshold: float | None = None
    ) -> Estimate:
        """One measure of one score.

        For a difference use :meth:`compare`, and for a table :meth:`measures`.

        Parameters
        ----------
        threshold
            For a measure of the counts. It may be left out if ``evaluate`` was given one.

        Returns
        -------
        Estimate

        Examples
        --------
        >>> import scorecheck
        >>> found = scorecheck.evaluate([1, 1, 0, 1, 0], [0.9, 0.8, 0.7, 0.4, 0.1])
        >>> found.measure("f1", threshold=0.75).value
        0.8
        >>> found.measure(lambda tp, fp, fn, tn: 40 * tp - fp, threshold=0.5).value
        79.0
        """
        chosen, (subject,) = self._asked(measure, [score], threshold)
        return self._answer(estimate(self._view, chosen, subject))

    def compare(
        self,
        score: str,
        baseline: str,
        *,
        measure: Named = "auc",
        threshold: float | Mapping[str, float] | None = None,
        margin: float | None = None,
        max_fpr: float | None = None,
        method: Literal["pseudo-event", "delong", "bootstrap"] | None = None,
    ) -> Comparison:
        """A score's measure minus the baseline's on the same rows, with a test and a verdict.

        More of your own measure counts as better.

        Parameters
        ----------
        score
            The name of the challenger.
        threshold
            For a measure of the counts. It may be left out if ``evaluate`` was given one. A mapping
            gives each score its own.
        margin
            The difference within which the two count as equivalent.
        method
            Of the AUC's interval, as in :meth:`auc`. "delong" gives DeLong's test.

        Returns
        -------
        Comparison
            Its ``p_value`` agrees with the interval. Only the report adjusts it for the number of
            challengers.

        Examples
        --------
        >>> import scorecheck
        >>> scores = {"old": [6, 3, 8, 2, 3, 7, 5, 2, 4], "new": [9, 7, 5, 5, 5, 4, 7, 2, 1]}
        >>> both = scorecheck.evaluate([1] * 4 + [0] * 5, scores)
        >>> found = both.compare("new", "old", method="delong")
        >>> round(found.difference.value, 3), round(found.p_value, 3), found.verdict
        (0.275, 0.298, 'cannot_tell')
        """
        chosen, subjects = self._asked(measure, [score, baseline], threshold)
        if max_fpr is not None and not isinstance(chosen, RecallAtRate | PartialArea):
            raise InputError(
                "max_fpr= applies only to measure='recall_at_fpr' and the partial AUC."
            )
        if method is not None and not isinstance(chosen, Area):
            raise InputError("method= applies only to measure='auc'.")
        view = self._view.with_interval(method, None).with_options(margin=margin, max_fpr=max_fpr)
        return self._answer(compare(view, chosen, *subjects))

    def _asked(
        self, measure: Named, scores: Sequence[str | None], threshold: Any
    ) -> tuple[Measure, list[Subject]]:
        names = [self._score(each) for each in scores]
        found = of_user(measure) if callable(measure) else MEASURES.get(key_of(measure))
        if measure == "cost":
            self._need_costs()
        if found and not found.needs_threshold:
            if threshold is not None:
                raise InputError(f"threshold= does not apply to {measure!r}, which uses none.")
            return found, [Subject(each) for each in names]
        thresholds = self._thresholds(names, threshold)
        return found or self._benefit(names, thresholds), list(map(Subject, names, thresholds))

    def _thresholds(self, names: list[str], threshold: Any) -> list[float]:
        if threshold is None and len(given := set(self._view.options.threshold)) == 1:
            (threshold,) = given
        by_name = threshold if isinstance(threshold, Mapping) else dict.fromkeys(names, threshold)
        for name in [*map(self._score, by_name), *names]:
            if by_name.get(name) is None:
                raise InputError(f"This measure needs a threshold for {name!r}: pass threshold=.")
            check_threshold(by_name[name])
        return [by_name[each] for each in names]

    def _benefit(self, names: list[str], thresholds: list[float]) -> Measure:
        if len(set(thresholds)) > 1:
            raise InputError("Net benefit is compared at one threshold, which sets its prices.")
        for name in names:
            if reason := self._view.axis(name).not_probability:
                said = f"{name!r} is not a probability: {reason}"
                return Undefined("net_benefit", "Net benefit", said)
            net_benefit.check(self._view, name, thresholds)
        return net_benefit.benefit_at(self._view, thresholds[0])

    def compare_samples(
        self, baseline: Questions, score: str | None = None, baseline_score: str | None = None
    ) -> Comparison:
        """This AUC minus that of another evaluation, which shares no row or cluster with it.

        Parameters
        ----------
        baseline
            The other evaluation.
        baseline_score
            Its score. By default the one named as ``score`` is, or its only one.

        Returns
        -------
        Comparison
        """
        if not isinstance(baseline, Questions):
            raise InputError("The baseline must be another evaluation. For scores use compare().")
        if baseline_score is None and len(baseline._view.scores) > 1:
            baseline_score = self._score(score)
        score, baseline_score = self._score(score), baseline._score(baseline_score)
        same_data = self._view.dataset.fingerprint == baseline._view.dataset.fingerprint or line_up(
            self._answer(first_rows(self._view, score)),
            baseline._answer(first_rows(baseline._view, baseline_score)),
        )
        if same_data and self._answer(share_rows(self._view, baseline._view)):
            raise InputError(
                "Both evaluations hold the same rows, or some of them, so they are no independent "
                "samples. To compare two scores on the same rows, evaluate them together and "
                "use compare()."
            )
        options = self._view.options
        other = baseline._view.with_interval(options.method, options.resamples)
        other = other.with_options(confidence_level=options.confidence_level)
        ours = self._answer(sample(self._view, score))
        theirs = baseline._answer(sample(other, baseline_score))
        return compare_samples(self._view, ours, theirs)
