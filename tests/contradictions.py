"""What a sentence's words claim of its numbers, judged as a reader would: from the print alone."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

_NUMBER = r"(?<![\w.,+-])([+-]?(?:\d+(?:,\d{3})*(?:\.\d+)?(?:e[+-]?\d+)?%?|infinite))(?![\d%-])"


class Printed(float):
    """A number as read. ``slack`` is how far rounding may have moved it."""

    def __new__(cls, text):
        digits, _, exponent = re.sub("%|,|inite", "", text).partition("e")
        scale = 10.0 ** (int(exponent or 0) - 2 * text.endswith("%"))
        read = super().__new__(cls, float(digits) * scale)
        read.slack = scale * 10.0 ** -len(digits.partition(".")[2]) / 2
        return read

    def complement(self):
        rest = Printed(f"{1 - self:.15f}")
        rest.slack = self.slack
        return rest


def at_most(first, second):
    return first - second <= 1e-12 + sum(getattr(each, "slack", 0) for each in (first, second))


def is_share(share, part, whole):
    least = (part - part.slack) / (whole + whole.slack)
    return at_most(least, share) and at_most(share, (part + part.slack) / (whole - whole.slack))


def fits(verdict, low, high):
    """A verdict without a reason, beside the interval of a gain."""
    if verdict in ("better", "yes", "Yes", "improves"):
        return low >= 0
    return high <= 0 if verdict in ("worse", "no", "No", "makes") else low <= 0 <= high


def moved(verb, before, after):
    return after < before if verb == "fell" else after > before


def is_off(direction, seen, expected):
    return seen != expected and (seen < expected) == (direction == "high")


def limit_fits(verdict, measure, value, limit):
    kept = value >= limit if measure in ("recall", "precision") else value <= limit
    return kept == (verdict == "held")


@dataclass(frozen=True)
class Claim:
    """In ``pattern``, # is a number and @ a number with its interval. ``wrong`` breaks it."""

    pattern: str
    holds: Callable[..., bool]
    wrong: str

    def readings(self, text: str) -> Iterator[bool]:
        pattern = self.pattern.replace("@", r"# \(# to #\)").replace("#", _NUMBER)
        for found in re.finditer(pattern, text):
            parts = (Printed(e) if re.fullmatch(_NUMBER, e) else e for e in found.groups(""))
            yield self.holds(*parts)


CLAIMS = [
    # Any number.
    Claim(r"#(?: [a-z]+){0,3} \(# to #\)", lambda x, a, b: a <= x <= b, "3 (4 to 5)"),
    Claim(r"(?<!recall of )# of (?:the )?# ", lambda part, whole: part <= whole, "6 of 5 alerts"),
    Claim(r"#, not #", lambda a, b: a != b, "precision of 100%, not 100%"),
    Claim(
        r"# (?:(?:recorded|false|more|fewer|unverified|missed) )*(?:event|alert|alarm|row)(s?)\b",
        lambda count, s: bool(s) or count == 1 if count != 1 or count.slack < 0.5 else not s,
        "1 false alarms",
    ),
    Claim(
        r"\b(?:is|of|at|to|against|by) (nan|None|undefined(?!,| before)|#)",
        lambda word, _: isinstance(word, float),
        "against nan",
    ),
    Claim(r"#(?: at worst| of its alerts)", lambda x: x == 0 or x > 1e-12, "-4.44e-16 at worst"),
    # Ranking and comparisons.
    Claim(
        r"clearly above non-events\. It puts .*? in @",
        lambda _, low, __: low >= 0.5,
        "clearly above non-events. It puts an event above in 60% (40% to 70%)",
    ),
    Claim(
        r"(?:from chance, because|about as well as chance).*? in @",
        lambda _, low, high: low <= 0.5 <= high,
        "about as well as chance. It puts an event above in 70% (60% to 80%)",
    ),
    Claim(r"above events: its AUC is #", lambda auc: auc <= 0.5, "above events: its AUC is 0.6"),
    Claim(
        r"ranks (better|worse) than \w+\. The AUC difference is @",
        lambda v, _, a, b: fits(v, a, b),
        "a ranks better than b. The AUC difference is +0.1 (-0.1 to +0.2)",
    ),
    Claim(
        r"ranks better\. The AUC difference is @\.",
        lambda _, a, b: a <= 0 <= b,
        "Cannot tell whether a or b ranks better. The AUC difference is +0.2 (+0.1 to +0.3).",
    ),
    Claim(
        r"within #\. The AUC difference is @",
        lambda m, _, a, b: -m <= a and b <= m,
        "within 0.01. The AUC difference is 0 (-0.02 to +0.02)",
    ),
    Claim(
        r"ranks clearly better than .*? In # of pairs, .*? against # for \w+\. .*? the gap is @",
        lambda x, other, _, low, __: x > other and low >= 0,
        "ranks clearly better than b. In 8% of pairs, a against 8% for b. So the gap is 1 (0 to 2)",
    ),
    Claim(r"\| (?:< )?# \| (?:better|worse)$", lambda p: p <= 0.2, "| 0.300 | better"),
    Claim(
        r"^(Yes|No|Cannot).* than \w+\. It catches # (more|fewer) events? \(# to #\)"
        r"(?: over [^,.]*)?(?:, but that could be chance)?\.",
        lambda v, _, way, a, b: fits(v, *((a, b) if way == "more" else (-b, -a))),
        "Cannot tell whether b catches more than a. It catches 9 more events (2 to 16).",
    ),
    Claim(
        r"value caught by @ and .* On value: (better|worse|cannot tell)\.",
        lambda _, a, b, v: fits(v, a, b),
        "value caught by +5 (-1 to +9) and more. On value: better.",
    ),
    # Probabilities.
    Claim(
        r"too (high|low) [^:;(]*: # events? against # predicted",
        lambda way, seen, expected: is_off(way, seen, expected),
        "too high overall: 30 events against 20 predicted",
    ),
    Claim(
        r"too (high|low) [^:;(]*: of [^:;]*?, # (?:had the event|defaulted) against # predicted",
        lambda way, seen, expected: is_off(way, seen, expected),
        "too high overall: of 9 rows, 90% defaulted against 80% predicted",
    ),
    Claim(
        r"too many events\. That is (?:an estimated )?# events? against # predicted",
        lambda seen, expected: seen < expected,
        "too many events. That is 30 events against 20 predicted",
    ),
    Claim(
        r"# events? against # predicted, # times (as|too) many",
        lambda a, b, ratio, way: (
            ratio >= 1 and is_share(ratio, *((a, b) if way == "as" else (b, a)))
        ),
        "30 events against 20 predicted, 1.5 times too many",
    ),
    Claim(
        r"predicts # times too many events\. That is (?:an estimated )?# events? against # pred",
        lambda ratio, seen, expected: (
            at_most(ratio, 1.05 * expected / seen) and at_most(0.95 * expected / seen, ratio)
        ),
        "predicts 3 times too many events. That is 10 events against 20 predicted",
    ),
    Claim(
        r"# events? against # predicted\. No error is clear, but one of up to a factor of #",
        lambda a, b, factor: a <= factor * b and b <= factor * a,
        "10 events against 30 predicted. No error is clear, but one of up to a factor of 2",
    ),
    Claim(
        r"within a factor of #[.,] .*In all, (?:an estimated )?# events? against # predicted",
        lambda factor, a, b: a <= factor * b and b <= factor * a,
        "within a factor of 1.25. No error. In all, 10 events against 30 predicted",
    ),
    Claim(
        r"a factor of # in total, and # for low",
        lambda total, everywhere: total <= everywhere,
        "a factor of 1.3 in total, and 1.2 for low",
    ),
    Claim(
        r"(Yes|No)\. Flagging by recalibrated .*? recalibrating saves @",
        lambda v, _, a, b: fits(v, -b, -a),
        "No. Flagging by recalibrated probabilities pays, as recalibrating saves 5 (-1 to 9)",
    ),
    Claim(
        r"in cost could be chance\. .*? recalibrating saves @",
        lambda _, a, b: a <= 0 <= b,
        "in cost could be chance. So, recalibrating saves 5 (1 to 9)",
    ),
    Claim(
        r"rows (improves|makes the|makes no)[^:]*: the gain in [^\d]* is @",
        lambda v, _, a, b: fits(v.removesuffix(" the"), a, b),
        "rows improves it: the gain in log loss is +1 (-1 to +2)",
    ),
    # Thresholds and budgets.
    Claim(
        r"catches # of # .*?That is #",
        lambda a, b, r: is_share(r, a, b),
        "catches 5 of 10 events. That is 60%",
    ),
    Claim(
        r"raises # alerts?(?: in \S+ days?)?, catching # of",
        lambda alerts, caught: at_most(caught, alerts),
        "raises 4 alerts, catching 7 of 10 events",
    ),
    Claim(
        r"Expect it to (?:save|cost) @",
        lambda _, low, __: low >= 0,
        "Expect it to save 5 (-1 to 9)",
    ),
    Claim(
        r"That is # (?:\(.*?\) )?[a-z ]+in # alert",
        at_most,
        "That is 6 events in 4 alerts",
    ),
    Claim(
        r"precision of \w+ is #: # of # alert",
        lambda p, false, n: is_share(p.complement(), false, n),
        "precision of a is 10%: 5 of 10 alerts",
    ),
    Claim(
        r"\(#\) is (no|barely) better than flagging nobody \(#\)",
        lambda a, how, b: (a > b) == (how == "barely"),
        "(99.5%) is barely better than flagging nobody (99.5%)",
    ),
    Claim(
        r"expect .*?(?:recall|precision)\) to be #, not #",
        lambda new, old: new < old,
        "expect the share of events caught (recall) to be 90%, not 80%",
    ),
    Claim(
        r"(?:clearly less|clearly fewer alerts|clearly more events) than [^:]*?\. In all, it \w+ @",
        lambda _, low, __: low >= 0,
        "It costs clearly less than a. In all, it costs 5 (-1 to 9) less",
    ),
    Claim(
        r"It \w+ clearly (\w+) [^:]*?\. In all, it \w+ # (?:\(.*?\) )?(\w+)",
        lambda claimed, _, shown: claimed == shown,
        "It costs clearly less than a. In all, it costs 5 (1 to 9) more",
    ),
    Claim(r"The limits add # to", lambda extra: extra > 0, "The limits add 0 to the cost"),
    Claim(
        r"Anything from # alerts? \(.*?\) to # ",
        lambda few, many: few < many,
        "Anything from 9 alerts (a) to 9 (b)",
    ),
    Claim(
        r"no threshold reaches [a-z ]+ #[a-z ]*; the best is #",
        lambda wanted, best: best < wanted,
        "no threshold reaches a precision of 90.0%; the best is 90.0%",
    ),
    Claim(
        r"at least # (?:independent )?events, and [a-z ]+ #",
        lambda needed, held: held < needed,
        "at least 14 events, and these rows are worth 14.0",
    ),
    Claim(
        r"a precision of # with # confidence; the highest on these rows is #",
        lambda floor, _, best: at_most(best, floor),
        "a precision of 20% with 95% confidence; the highest on these rows is 30%",
    ),
    Claim(
        r"in # alerts?, and it takes at least #",
        lambda held, needed: held < needed,
        "80% in 5 alerts, and it takes at least 2",
    ),
    Claim(
        r"# rows with one score compete for #",
        lambda rows, places: places <= rows,
        "5 rows with one score compete for 6",
    ),
    Claim(
        r"catch is # events?: # at worst and # at best",
        lambda x, a, b: a <= x <= b,
        "catch is 5 events: 6 at worst and 7 at best",
    ),
    # Unverified labels.
    Claim(
        r"# among the # unverified .* hit rate of #",
        lambda a, b, rate: rate <= 1 and at_most(a, b + 1),
        "9 among the 5 unverified alerts. This hit rate of 90%",
    ),
    Claim(
        r"leads by # events?, more than the #",
        lambda lead, hidden: lead >= hidden,
        "leads by 5 events, more than the 6",
    ),
    Claim(
        r"hit rate of # is not plausible beside #",
        lambda needed, seen: needed >= seen,
        "hit rate of 3% is not plausible beside 6%",
    ),
    Claim(
        r"hit rate of # is plausible beside (?:at most |# \(# to )?#",
        lambda needed, *seen: needed <= seen[-1],
        "hit rate of 90% is plausible beside at most 87%",
    ),
    Claim(
        r"probably settle it\..*is about #",
        lambda chance: chance >= 0.5,
        "It would probably settle it. The chance is about 1%",
    ),
    Claim(r"in # of its rows, but in #", lambda a, b: a != b, "in 5% of its rows, but in 5%"),
    Claim(
        r"# of the rows flagged there are verified, and #",
        lambda a, b: a > b,
        "5% of the rows flagged there are verified, and 6%",
    ),
    # Groups and time.
    Claim(
        r"[Ii]t ranks (worse|better) [^.]*\. It (?:then )?puts .*? in # of pairs, against # ",
        lambda way, now, then: (now < then) == (way == "worse"),
        "It ranks worse in May. It then puts an event first in 80% of pairs, against 70% before",
    ),
    Claim(
        r"run too (high|low) [^.]*\. Events are then # times",
        lambda way, ratio: at_most(ratio, 1) if way == "high" else at_most(1, ratio),
        "run too high in May. Events are then 1.4 times",
    ),
    Claim(
        r"# in \w+ against # ",
        lambda a, b: a != b,
        "0.8 in a against 0.8 elsewhere",
    ),
    Claim(
        r"(fell|rose) to # [^:;]*?against #",
        lambda verb, after, before: moved(verb, before, after),
        "fell to 0.8 in May, against 0.8",
    ),
    Claim(r"(fell|rose) from # to #", moved, "rose from 2% to 1%"),
    Claim(
        r"(fell|rose) (?:(?!fell|rose)[^;])*?a change of @",
        lambda v, _, a, b: b <= 0 if v == "fell" else a >= 0,
        "fell to 0.8, a change of -0.1 (-0.2 to +0.1)",
    ),
    Claim(
        r"PSI reached #, where chance gives up to #",
        lambda psi, chance: psi > chance,
        "PSI reached 0.1, where chance gives up to 0.2",
    ),
    Claim(
        r"(?<!whether )(?:The|For \w+, the) [^:]* (held|failed)[^:]*: "
        r"(?:[a-z -]+\()?([a-z ]+)\)? is @, where the limit is #",
        lambda verdict, measure, value, _, __, limit: limit_fits(verdict, measure, value, limit),
        "The threshold held: recall is 70% (60% to 80%), where the limit is 90%",
    ),
]
