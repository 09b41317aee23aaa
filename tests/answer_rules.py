"""The rules that every answer keeps to, judged from the print alone."""

import re

from scorecheck.core.terms import CLINICAL, GENERAL
from scorecheck.report.contents import contents
from scorecheck.report.terms import glossary

_MOST_WORDS, _MOST_FIGURES = 25, 3
# These mean in the glossary what they mean anywhere.
_EVERYDAY = {"Cluster", "Unverified", "Recorded labels", "Recalibration"}
_TERMS = {term for each in (GENERAL, CLINICAL) for term, _ in glossary(each)} - _EVERYDAY
_JARGON = re.compile(
    rf"\b(?:{'|'.join(re.escape(e.partition(' (')[0]) for e in _TERMS)}|FPR|interval)\b|--[a-z]",
    re.IGNORECASE,
)
_NUMBER = r"[+-]?\d(?:[\d,]*\d)?(?:\.\d+)?(?:e[+-]?\d+)?%?"
_DATE = r"\d{4}-[QW]?\d+(?:-\d+)?"
# An estimate with its range, a range alone, or a part of a whole is one figure.
_FIGURE = re.compile(
    rf"{_DATE}|(?<![\w.-])({_NUMBER}(?:(?: [a-z]+){{0,3}} \({_NUMBER} to {_NUMBER}\)"
    rf"| (?:to|of|of the) {_NUMBER})?)(?!\w)"
)
_OPENINGS = {
    "yes": "Yes|Cautious|Optimistic",
    "roughly": "Roughly|Only (?:weakly|if)|In part|Cautious|Optimistic",
    "cannot_tell": "Cannot|Too few|Not judged|Probably",
    "doubtful": "Possibly|Too well",
    "no": "No|None",
}


def broken(answer):
    """The name of each rule that it breaks."""
    opens = {
        state for state, words in _OPENINGS.items() if re.match(rf"(?:{words})\b", answer.headline)
    }
    kept = {
        "a short headline": 0 < len(answer.headline.split()) <= _MOST_WORDS,
        "no jargon": not _JARGON.search(answer.headline),
        "few figures": sum(map(bool, _FIGURE.findall(answer.detail))) <= _MOST_FIGURES,
        "a next step": answer.next_step or answer.state not in ("cannot_tell", "doubtful"),
        "opens with its state": answer.state in (opens or {"advice"}),
    }
    return [rule for rule, holds in kept.items() if not holds]


def breaches(summary, sections=None):
    """Of the first screen and of every section. ``sections`` saves wording them again."""
    answers, found = list(summary.answers), []
    if (lead := [each.topic for each in answers[:3]]) != ["model", "calibration", "policy"]:
        found.append(("the three questions lead", lead))
    if any(
        (e.code, e.severity, e.waived) == ("few-events", "critical", False)
        for e in summary.findings
    ):
        found += [("no yes on too little evidence", str(e)) for e in answers if e.state == "yes"]
    answers += [
        each for section in sections or contents(summary).sections for each in section.answers
    ]
    return found + [(rule, f"{e.state}: {e}") for e in answers for rule in broken(e)]
