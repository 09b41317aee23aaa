"""``Calibrator``: turns scores into probabilities that can be believed."""

import math
import os
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.errors import InputError
from scorecheck.options.checks import check_choice, check_range
from scorecheck.questions.recalibration import stored
from scorecheck.questions.recalibration.maps import Curve, Map, Method, Reading
from scorecheck.version import __version__


class Calibrator:
    """A fitted map from a score to a probability.

    Make one with :meth:`fit`, :meth:`for_downsampling`, :meth:`for_prevalence` or :meth:`load`.
    ``Evaluation.recalibrate`` also makes one, and measures what it gains.

    >>> calibrator = Calibrator.fit([0, 0, 0, 1], [0.5, 0.5, 0.5, 0.5], method="odds-shift")
    >>> calibrator.predict([0.5, 0.75]).round(6).tolist()
    [0.25, 0.5]
    """

    def __init__(
        self, found: Map, score: str | None, origin: Mapping[str, Any], inputs: Sequence[Path] = ()
    ) -> None:
        self._inputs = inputs  # the files that it was fitted to, which it may not replace
        self._map, self._score = found, score
        self._origin = {"scorecheck": __version__, **origin}

    @classmethod
    def fit(
        cls, label: Any, score: Any, *, method: Method = "logistic", **options: Any
    ) -> "Calibrator":
        """Fit to outcomes and one score.

        With z the score's log-odds and p its probability, the new log-odds are:

        - ``odds-shift``: intercept + z.
        - ``logistic``: intercept + slope * z (Cox 1958). A score that is not a probability takes
          the place of z (Platt 1999).
        - ``beta``: intercept + a ln p - b ln(1 - p), with a, b >= 0 (Kull et al. 2017).

        ``isotonic`` is the closest rising function of any score (Zadrozny and Elkan 2002). The
        first three leave probabilities of exactly 0 or 1 out of the fit, and as they are.

        Parameters
        ----------
        label, score
            As in ``evaluate``.
        method
            One of the four above.
        **options
            Those of ``evaluate``, with ``data``.

        Returns
        -------
        Calibrator
        """
        from scorecheck.evaluation import evaluate
        from scorecheck.questions.recalibration.cross_fit import fit

        evaluation = evaluate(label, score, **options)
        if len(evaluation._view.scores) > 1:
            raise InputError("A calibrator is fitted to one score; give only one.")
        name = evaluation._score(None)
        found, origin = evaluation._fitted(fit, method, name)
        return Calibrator(found, name, origin, evaluation._inputs)

    @classmethod
    def for_downsampling(cls, nonevents_kept: float, *, scale: str | None = None) -> "Calibrator":
        """Undo training on every event and this share of the non-events.

        The odds are multiplied by that share (Elkan 2001). No labels are needed.

        Parameters
        ----------
        nonevents_kept
            Above 0, and at most 1.
        scale
            What it will take: "probability" (the default), "percent" or "logit".

        Returns
        -------
        Calibrator

        Examples
        --------
        >>> Calibrator.for_downsampling(0.25).predict([0.5]).round(6).tolist()
        [0.2]
        """
        check_range("nonevents_kept", _given(nonevents_kept), 0, 1, "(]")
        return cls._shifted(math.log(nonevents_kept), scale, nonevents_kept=nonevents_kept)

    @classmethod
    def for_prevalence(
        cls, old_prevalence: float, new_prevalence: float, *, scale: str | None = None
    ) -> "Calibrator":
        """Carry a model that is calibrated at one event rate over to another.

        The odds are multiplied by the ratio of the new odds to the old (Elkan 2001). That holds
        if only the rate changed, and events and non-events each score as they did.

        Parameters
        ----------
        old_prevalence, new_prevalence
            The event rate at which it is calibrated, and that at which it will be used.
        scale
            What it will take: "probability" (the default), "percent" or "logit".

        Returns
        -------
        Calibrator

        Examples
        --------
        >>> Calibrator.for_prevalence(0.5, 0.1).predict([0.9]).round(6).tolist()
        [0.5]
        """
        rates = {"old_prevalence": old_prevalence, "new_prevalence": new_prevalence}
        for name, rate in rates.items():
            check_range(name, _given(rate), 0, 1)
        old, new = (math.log(rate) - math.log1p(-rate) for rate in rates.values())
        return cls._shifted(new - old, scale, **rates)

    @classmethod
    def _shifted(cls, intercept: float, scale: str | None, **origin: float) -> "Calibrator":
        check_choice("scale", scale, ("probability", "percent", "logit"))
        found = Curve("odds-shift", Reading(scale or "probability"), intercept)
        return cls(found, None, {name: float(each) for name, each in origin.items()})

    def predict(self, score: Any) -> Floats:
        """Turn scores into probabilities.

        Parameters
        ----------
        score
            An array of scores on the calibrator's ``scale``.

        Returns
        -------
        numpy.ndarray
            Probabilities from 0 to 1. NaN stays NaN.
        """
        scores = _as_numbers(score)
        reading = self._map.reading
        if (bad := reading.out_of_range(scores).ravel()).any():
            position = int(bad.argmax())
            raise InputError(
                f"The score at position {position} is {scores.flat[position]:g}, but this "
                f"calibrator takes scores from 0 to {reading.top}."
            )
        return self._map.predict(scores)

    @property
    def method(self) -> Method:
        """ "odds-shift", "logistic", "beta" or "isotonic"."""
        return self._map.method

    @property
    def scale(self) -> str:
        """What it takes: "probability", "percent", "logit", or "raw" for any other score."""
        return self._map.reading.scale

    @property
    def lower_is_positive(self) -> bool:
        """Whether a lower raw score means an event. A slope then applies to minus the score."""
        return self._map.reading.lower_is_positive

    @property
    def parameters(self) -> dict[str, Any]:
        """The numbers that :meth:`fit` names; for isotonic, ``scores`` and ``probabilities``."""
        return dict(self._map.parameters)

    @property
    def origin(self) -> dict[str, Any]:
        """What it was made from: the rows and events of a fit, or the rates that were given."""
        return deepcopy(self._origin)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as versioned JSON, whole or not at all.

        Parameters
        ----------
        path
            The file to write.

        Returns
        -------
        None
        """
        contents = stored.written(self._map, self._score, self._origin)
        stored.CALIBRATOR.save(path, contents, self._inputs)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Calibrator":
        """Read what :meth:`save` wrote. A damaged or newer file is an ``InputError``.

        Parameters
        ----------
        path
            The file to read.

        Returns
        -------
        Calibrator
        """
        return cls(*stored.CALIBRATOR.load(path, stored.read))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Calibrator) and self._map == other._map

    def __hash__(self) -> int:
        return hash(self._map)

    def __repr__(self) -> str:
        found = self._map
        if isinstance(found, Curve):
            described = ", ".join(f"{name}={each:.6g}" for name, each in found.parameters.items())
        else:
            described = f"{len(found.scores)} points"
        return f"<Calibrator {self.method} on {self.scale} scores: {described}>"


def _given(value: float | None) -> float:
    return math.nan if value is None else value


def _as_numbers(score: Any) -> Floats:
    try:
        given = np.ma.asanyarray(score)
        if given.dtype.kind not in "biufO":
            raise TypeError(given.dtype)
        scores: Floats = np.asarray(given.astype(np.float64).filled(np.nan))
    except (TypeError, ValueError):
        raise InputError("Scores must be numbers, with NaN for a missing one.") from None
    if scores.ndim == 2 and scores.shape[1] == 1:
        return scores[:, 0]
    if scores.ndim > 1:
        raise InputError(
            f"The scores have shape {scores.shape}; give one for each row. From predict_proba, "
            "take the event's column, [:, 1]."
        )
    return scores
