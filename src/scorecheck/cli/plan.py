"""``scorecheck plan``."""

import math
import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from scorecheck.cli.flags import Destination, More, several, with_options
from scorecheck.cli.outputs import check_files, say, write_json
from scorecheck.cli.selection import selection_of
from scorecheck.core.wording import percent, plural
from scorecheck.errors import InputError
from scorecheck.options.data import MeaningOptions
from scorecheck.options.reading import ReadingOptions
from scorecheck.options.selection import SelectionOptions

if TYPE_CHECKING:
    from scorecheck.evaluation.planning import SampleSize

_Goal = Annotated[float | None, Parameter(group=Group("What must it show?", sort_key=-3))]
_Assumption = Annotated[float | None, Parameter(group=Group("What do you assume?", sort_key=-2))]
_PILOT = Parameter(group=Group("Or is there a pilot?", sort_key=-1))


@with_options(MeaningOptions, SelectionOptions, "weight", "count", "cluster", ReadingOptions)
def plan(
    file: Annotated[str | None, _PILOT, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *more: More,
    width: _Goal = None,
    gain: _Goal = None,
    power: _Goal = None,
    events: _Goal = None,
    ratio_within: _Goal = None,
    miss_rate_below: _Goal = None,
    confidence_level: _Goal = None,
    auc: _Assumption = None,
    prevalence: _Assumption = None,
    correlation: _Assumption = None,
    miss_rate: _Assumption = None,
    label: Annotated[str | None, _PILOT] = None,
    score: Annotated[list[str] | None, _PILOT] = None,
    json: Destination = None,
    **options: Any,
) -> None:
    """Work out how many events a validation needs, from assumptions or a pilot file.

    ```
    scorecheck plan --auc 0.8 --prevalence 0.01 --width 0.1 --gain 0.03
    scorecheck plan pilot.csv --label fraud --score old --score new --power 0.9
    scorecheck plan --miss-rate-below 0.01
    ```

    Parameters
    ----------
    file
        A pilot sample, whose variances are used in place of assumptions.
    width
        An AUC interval this wide.
    gain
        A gain in AUC to detect.
    power
        The chance of detecting the gain (default: 0.8). Without --gain, of beating chance or of
        detecting the pilot's own gain.
    events
        In place of --power: report the power that so many events give.
    ratio_within
        Pin observed over expected to within this factor, such as 1.2.
    miss_rate_below
        The rows to audit to show that fewer than this share are missed events.
    confidence_level
        Default: 0.95.
    auc
        The model's expected AUC.
    prevalence
        The share of rows that are events.
    correlation
        Between the two models' AUC estimates. Default: 0.5.
    miss_rate
        The share of audited rows that you expect to be events. Default: none are.
    label
        The pilot's column of outcomes.
    score
        The pilot's column of scores. Give the baseline and then the challenger to size a gain.
    json
        File for the result, or - for standard output.
    """
    import scorecheck
    from scorecheck.sources import files_of

    files = several(file, more)
    check_files(files_of(files, options.get("join")), json=(json, "JSON"))
    if auc is not None and ratio_within and (width, gain, power, events) == (None,) * 4:
        raise InputError("--auc changes nothing here. It needs --width, --gain or --power.")
    if file and label and score and len(score) <= 2:
        pilot = scorecheck.evaluate(label, score, data=files, **options)
        for sentence in selection_of(pilot):
            say(sentence)
    elif file or label or score or options:
        raise InputError("A pilot needs a file, --label and one or two --score columns.")
    else:
        pilot = None
    level = 0.95 if confidence_level is None else confidence_level
    sizes = scorecheck.plan(
        pilot,
        auc=auc,
        prevalence=prevalence,
        correlation=correlation,
        width=width,
        gain=gain,
        power=power,
        events=events,
        ratio_within=ratio_within,
        miss_rate_below=miss_rate_below,
        miss_rate=miss_rate,
        confidence_level=level,
    )
    if json:
        goals = {key: asdict(each) for key, each in sizes.items()}
        write_json({"schema": 1, "goals": goals}, json, pilot._inputs if pilot else ())
    if json == "-":
        return
    if audit := sizes.pop("miss_rate_below", None):
        print(textwrap.fill(_audit_sentence(audit, level), 80))
    if not sizes:
        return
    for size in sizes.values():
        needed, rows = math.ceil(size.events), math.ceil(size.events + size.nonevents)
        chance = "" if size.power is None else f", with power {percent(size.power)}"
        print(textwrap.fill(f"{needed:,} events ({rows:,} rows) for {size.goal}{chance}.", 80))
    basis = "the pilot's variances" if pilot else "independent rows and normal scores"
    print(textwrap.fill(f"Based on {basis}, at {level * 100:g}% confidence.", 80))
    if min(size.events for size in sizes.values()) < 30:
        print("These are large-sample formulas: below 30 events, plan for more.")


def _audit_sentence(size: "SampleSize", level: float) -> str:
    found = f"at most {plural(size.events, 'event')}" if size.events else "no event"
    chance = "" if size.power is None else f", which has a chance of {percent(size.power)}"
    return (
        f"Audit {plural(size.events + size.nonevents, 'random row')} for {size.goal} at "
        f"{level * 100:g}% confidence. They must hold {found}{chance}."
    )
