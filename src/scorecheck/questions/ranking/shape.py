"""The shape of a score's ``ranking``."""

from typing import NotRequired, TypedDict

from scorecheck.core.shape import Estimate, Number


class Pairs(TypedDict):
    correct: Number
    tied: Number
    wrong: Number


class Distribution(TypedDict):
    edges: list[float]
    events: list[float]
    nonevents: list[float]
    logarithmic: bool


class Gain(TypedDict):
    share: float
    recall: Estimate
    lift: Estimate


class RocBand(TypedDict):
    false_positive_rate: list[float]
    recall: list[float]
    low: list[float | None]
    high: list[float | None]


class Curve(TypedDict):
    threshold: list[Number]
    short_threshold: list[Number]
    tp: list[float]
    fp: list[float]


class Ranking(TypedDict):
    auc: Estimate
    gini: Estimate
    average_precision: Estimate
    ks: Estimate
    max_fpr: float
    partial_auc: Estimate
    partial_auc_standardized: Estimate
    recall_at_fpr: Estimate
    pairs: Pairs | None
    rounding_bound: float | None
    distinct_scores: int | None
    distribution: NotRequired[Distribution]
    gain: NotRequired[list[Gain] | None]
    roc_band: NotRequired[RocBand | None]
    curve: NotRequired[Curve | None]
