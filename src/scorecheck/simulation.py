"""A simulated trade-surveillance desk that keeps the truth beside the recorded labels."""

import math
from collections.abc import Iterable
from datetime import date

import numpy as np
import polars as pl

from scorecheck.core.arrays import Array, Bools, Floats
from scorecheck.system.forks import check_polars

START = date(2025, 1, 1)
DESKS = ("equities", "rates", "credit", "commodities")


def surveillance(
    rows: int = 120_000,
    *,
    seed: int = 0,
    months: int = 12,
    traders: int = 800,
    event_rate: float = 0.005,
    champion_auc: float = 0.85,
    challenger_auc: float = 0.89,
    correlation: float = 0.5,
    trader_effect: float = 0.6,
    investigations: int = 200,
    audit_rate: float = 0.02,
    delay_days: float = 15.0,
    drift_months: Iterable[int] = (),
    auc_drop: float = 0.08,
) -> pl.DataFrame:
    """Trades from 1 January 2025, a few of them abusive, scored by two models.

    Parameters
    ----------
    rows, months, traders
        How many trades there are, over how long, and by how many traders.
    seed
        The same seed gives the same trades.
    event_rate
        The chance that a trade is abusive.
    champion_auc, challenger_auc
        The true AUC of each model. Both are calibrated.
    correlation
        Of the two models' errors.
    trader_effect
        The standard deviation of the traders' log-odds of offending. Unless it is 0, traders also
        differ in how they score.
    investigations, audit_rate
        Each month so many of the champion's top trades are investigated, and so is this random
        share of the others.
    delay_days
        The mean time until a case closes.
    drift_months, auc_drop
        The months, from 1, in which both AUCs are lower, and by how much.

    Returns
    -------
    polars.DataFrame
        ``date``, ``trader``, ``desk``, ``amount``, the probabilities ``champion`` and
        ``challenger``, the true outcome ``abuse``, and what a real desk would hold: ``recorded``
        (null unless investigated), ``closed`` (the day on which the case closed) and ``audited``.

    Examples
    --------
    >>> surveillance(1000).columns[:7]
    ['date', 'trader', 'desk', 'amount', 'champion', 'challenger', 'abuse']
    """
    check_polars()
    rng = np.random.default_rng(seed)
    first = np.datetime64(START, "D")
    span = ((first.astype("datetime64[M]") + months).astype("datetime64[D]") - first).astype(int)
    day = first + np.sort(rng.integers(span, size=rows))
    month = (day.astype("datetime64[M]") - first.astype("datetime64[M]")).astype(int) + 1
    activity = rng.lognormal(0, 0.5, traders)
    trader = rng.choice(traders, size=rows, p=activity / activity.sum())
    proneness = np.exp(trader_effect * rng.standard_normal(traders))[trader]
    abuse = rng.random(rows) < event_rate * proneness / proneness.mean()

    def noise() -> Floats:
        habit = 0.1 if trader_effect else 0.0  # the share of a score's variance that is a trader's
        own = math.sqrt(habit) * rng.standard_normal(traders)[trader]
        return own + math.sqrt(1 - habit) * rng.standard_normal(rows)

    shared, separate = noise(), noise()
    errors = (shared, correlation * shared + np.sqrt(1 - correlation**2) * separate)
    drop = auc_drop * np.isin(month, list(drift_months))
    champion, challenger = (
        _probabilities(error, abuse, auc, drop, event_rate)
        for error, auc in zip(errors, (champion_auc, challenger_auc), strict=True)
    )
    flagged = _monthly_top(champion, month, investigations)
    audited = ~flagged & (rng.random(rows) < audit_rate)
    closed = day + np.round(rng.gamma(3, delay_days / 3, rows)).astype(int)
    frame = pl.DataFrame(
        {
            "date": day,
            "trader": pl.Series([f"T{each:04}" for each in range(traders)]).gather(trader),
            "desk": pl.Series(DESKS).gather(trader % len(DESKS)),
            "amount": np.round(rng.lognormal(9 + 0.5 * abuse, 1), 2),
            "champion": champion,
            "challenger": challenger,
            "abuse": abuse.astype(np.int8),
        }
    )
    investigated = pl.when(pl.Series(flagged | audited))
    return frame.with_columns(
        recorded=investigated.then(pl.col("abuse")),
        closed=investigated.then(pl.Series(closed)),
        audited=pl.Series(audited.astype(np.int8)),
    )


def _probabilities(error: Floats, abuse: Bools, auc: float, drop: Array, rate: float) -> Floats:
    """The true chance of abuse given a normal signal that separates the classes with this AUC."""
    from scipy.special import expit, logit, ndtri

    gap = np.sqrt(2) * ndtri(auc)
    signal = error + abuse * np.sqrt(2) * ndtri(auc - drop)
    chances: Floats = expit(logit(rate) + gap * signal - gap**2 / 2)
    # Six significant digits, as a model's output is usually stored.
    scale = 10.0 ** (5 - np.floor(np.log10(chances)))
    rounded: Floats = np.round(chances * scale) / scale
    return rounded


def _monthly_top(scores: Floats, month: Array, top: int) -> Bools:
    order = np.lexsort((-scores, month))
    rank = np.arange(len(order)) - np.searchsorted(month[order], month[order])
    flagged = np.zeros(len(order), dtype=bool)
    flagged[order[rank < top]] = True
    return flagged
