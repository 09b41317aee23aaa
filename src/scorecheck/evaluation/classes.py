"""``evaluate_classes`` and the evaluations that it returns."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scorecheck.core.estimate import Estimate, undefined
from scorecheck.core.values import name_of
from scorecheck.core.wording import listing, some
from scorecheck.engine.classes import ClassDataset
from scorecheck.engine.planner import gather_all
from scorecheck.engine.view import View
from scorecheck.errors import InputError, one_of, spell_option, suggest
from scorecheck.evaluation import Evaluation, open_rows
from scorecheck.evaluation.arguments import Arguments, with_every_option
from scorecheck.evaluation.class_arguments import check_labels, class_flags, lay_out
from scorecheck.evaluation.earlier import measured, open_earlier
from scorecheck.evaluation.frames import frame, stacked
from scorecheck.evaluation.groups import warned
from scorecheck.evaluation.measure_table import MeasureTable
from scorecheck.evaluation.reporting import Reporting
from scorecheck.measures.catalogue import CATALOGUE
from scorecheck.measures.macro import Classes, macro
from scorecheck.measures.micro import micro
from scorecheck.measures.ranking import RankingMeasure
from scorecheck.measures.shape import Comparison
from scorecheck.options import make_options
from scorecheck.options.command import flags_of
from scorecheck.questions.catalogue import key_of
from scorecheck.questions.classes.highest import confusion
from scorecheck.questions.classes.summary import AVERAGED, compare
from scorecheck.questions.periods.maturity import judged_rows
from scorecheck.summary.gates import with_gates

if TYPE_CHECKING:
    import polars as pl

    from scorecheck.evaluation.measures import Named
    from scorecheck.questions.classes.shape import ClassSummary


class ClassEvaluations(MeasureTable, Reporting, Mapping[str, Evaluation]):
    """Each class's evaluation against the rest, by its name, and what can be said of them all.

    Make one with :func:`evaluate_classes`. The methods for the report are as in ``Evaluation``.
    """

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __init__(
        self, whole: View, models: list[str], inputs: list[Path], flags: Mapping[str, Any] | None
    ) -> None:
        self._whole, self._flags, dataset = whole, flags, whole.dataset
        parts = [ClassDataset(dataset, own) for own in dataset.layout.classes]
        views = {each.own: View(each, each.layout.options) for each in parts}
        judged = self._answer(gather_all(map(judged_rows, views.values())))
        self._classes = Classes(whole, dict(zip(views, judged, strict=True)), models)
        earlier = zip(views.items(), open_earlier(whole, [*views.values()]), strict=True)
        self._each = {own.name: Evaluation(view, inputs, e) for (own, view), e in earlier}
        self._inputs = next(iter(self._each.values()))._inputs

    def __getitem__(self, name: object) -> Evaluation:
        return self._each[name_of(name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._each)

    def __len__(self) -> int:
        return len(self._each)

    def macro(
        self, measure: "Named" = "auc", model: str | None = None, *, threshold: float | None = None
    ) -> Estimate:
        """The plain mean of a measure over the classes, with an interval that allows for the rows
        that they share.

        Parameters
        ----------
        model
            The name of a model. It may be left out where there is only one.
        threshold
            For a measure of the counts. It may be left out if ``evaluate`` was given one.

        Returns
        -------
        Estimate
            A class in which the measure is undefined is left out, and ``reason`` names it.
        """
        return self._mean(measure, model, threshold, weighted=False)

    def weighted(
        self, measure: "Named" = "auc", model: str | None = None, *, threshold: float | None = None
    ) -> Estimate:
        """The mean of a measure over the classes, in which each weighs as much as its events.

        Parameters
        ----------
        model
            The name of a model. It may be left out where there is only one.
        threshold
            For a measure of the counts. It may be left out if ``evaluate`` was given one.

        Returns
        -------
        Estimate
        """
        return self._mean(measure, model, threshold, weighted=True)

    def micro(self, measure: str = "auc", model: str | None = None) -> Estimate:
        """A measure of all classes' scores in one ranking, where a row stands once for each class.

        Parameters
        ----------
        measure
            "auc" or "average_precision".
        model
            The name of a model. It may be left out where there is only one.

        Returns
        -------
        Estimate
            Its interval allows for each row standing several times.
        """
        pooled = {each.key: each for each in AVERAGED}
        if (key := key_of(measure)) not in pooled:
            raise InputError(f"The micro average is of {listing(list(pooled))}, not {measure!r}.")
        return self._answer(micro(self._classes, pooled[key], self._model(model)))

    def confusion(self, model: str | None = None) -> "pl.DataFrame":
        """The confusion matrix by the highest score, where the classes exclude each other.

        Parameters
        ----------
        model
            The name of a model. It may be left out where there is only one.

        Returns
        -------
        polars.DataFrame
            The true ``class``, which is null for the rows of none, and a column for each highest
            score. A row whose highest scores tie is shared equally among them.
        """
        found, reason = self._answer(confusion(self._classes, self._model(model)))
        if found is None:
            raise InputError(f"There is no confusion matrix, as {reason}.")
        key = "class"
        while key in found.classes:
            key += "_"
        rows: dict[str | None, dict[str, Any]] = {}
        for true, highest, count in found.cells():
            rows.setdefault(true, {key: true})[highest] = count
        types = dict.fromkeys(found.classes, type(found.counts[0][0])) | {key: str}
        return frame(rows.values(), [key, *found.classes], **types)

    def _mean(
        self, measure: "Named", model: str | None, threshold: float | None, *, weighted: bool
    ) -> Estimate:
        model, first = self._model(model), next(iter(self._each.values()))
        if measure in ("ks", "net_benefit"):
            return undefined(f"{measure} has no mean with an interval; ask each class for its own")
        chosen, (subject,) = first._asked(measure, [self._score_in(first, model)], threshold)
        return self._answer(
            macro(self._classes, chosen, model, subject.threshold, weighted=weighted)
        )

    def compare(self, model: str, baseline: str, *, measure: str = "auc") -> Comparison:
        """A model's mean over the classes minus the baseline's.

        For one class, ask its own evaluation; the report adjusts those tests for the number of
        classes.

        Parameters
        ----------
        model
            The name of the challenger.
        baseline
            The name of the model that is subtracted.
        measure
            A measure of ranking.

        Returns
        -------
        Comparison
        """
        if self._model(model) == self._model(baseline):
            raise InputError(f"{model!r} cannot be compared with itself; name two models.")
        ranking = {key: each for key, each in CATALOGUE.items() if isinstance(each, RankingMeasure)}
        if (key := key_of(measure)) not in ranking:
            raise InputError(
                f"Means over classes are compared by ranking, not by {measure!r}. "
                + suggest(str(measure), ranking)
            )
        return self._answer(compare(self._classes, ranking[key], model, baseline))

    def errors(self, model: str | None = None, *, rows: int = 100) -> "pl.DataFrame":
        """The worst misses and false alarms of each class in turn.

        Parameters
        ----------
        model
            The name of a model. By default all.

        Returns
        -------
        polars.DataFrame
            As ``Evaluation.errors``, after the column ``class``.
        """
        return warned(*self._errors(model, rows))

    def _errors(self, model: str | None = None, rows: int = 100) -> tuple["pl.DataFrame", str]:
        found = {
            name: each._errors(model and self._score_in(each, model), rows)
            for name, each in self.items()
        }
        unlisted = (f"In class {name!r}: {said}" for name, (_, said) in found.items() if said)
        return stacked({name: e for name, (e, _) in found.items()}, "class"), " ".join(unlisted)

    def __repr__(self) -> str:
        return f"<Evaluations of {len(self):,} classes: {some(list(map(repr, self)))}>"

    def _score_in(self, one_class: Evaluation, model: str) -> str:
        return one_class._view.scores[self._classes.models.index(self._model(model))]

    def _model(self, model: str | None) -> str:
        return one_of("model", model, self._classes.models)

    @cached_property
    def _summary(self) -> "ClassSummary":
        from scorecheck.summary.build import summarize_classes

        self._backlog.expect(
            next(iter(self.values()))._whole, len(self), "classes", are_classes=True
        )
        earlier = dict(zip(self, measured([each._opened for each in self.values()]), strict=True))
        found = with_gates(summarize_classes(self._classes, earlier, self._backlog, self._flags))
        for name, each in self._each.items():
            vars(each).update(
                _summary=found.classes[name], _earlier=earlier[name], _backlog=self._backlog
            )
        return found


@with_every_option(Arguments)
def evaluate_classes(
    label: Any, score: Any, *, data: Any = None, **options: Any
) -> ClassEvaluations:
    """Judge each of several classes against the rest, in readings that they share.

    Parameters
    ----------
    label
        Each row's class. Where a row can be in several, a mapping of each class to 0/1 labels, or
        None if the classes are named for their 0/1 columns in ``data``.
    score
        A mapping of each class to its scores: an array or, with ``data``, a column's name. For
        several models, map each class to ``{"old": ..., "new": ...}``; the first is the baseline.
    data
        As in :func:`evaluate`, whose options follow below.

    Returns
    -------
    ClassEvaluations

    Examples
    --------
    >>> kind = ["spam", "fine", "abuse", "spam", "fine", "abuse"]
    >>> spam, abuse = [0.9, 0.2, 0.1, 0.4, 0.5, 0.3], [0.1, 0.3, 0.8, 0.2, 0.1, 0.7]
    >>> classes = evaluate_classes(kind, {"spam": spam, "abuse": abuse})
    >>> classes["spam"].auc().value, classes.macro("auc").value
    (0.875, 0.9375)
    """
    if options.get("policy") is not None:
        raise InputError(f"{spell_option('policy')} is for one event. Judge that class alone.")
    layout, models, data = lay_out(label, score, data, options)
    whole, inputs = open_rows(data, layout)
    check_labels(whole.dataset, strict=options.get("others") == "error")
    columns = class_flags(layout, models)
    flags = columns and flags_of(data, columns, make_options(options))
    return ClassEvaluations(whole, models, inputs, flags)
