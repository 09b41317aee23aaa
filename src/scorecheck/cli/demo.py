"""``scorecheck demo``."""

from typing import Annotated, Any

from cyclopts import Parameter

from scorecheck.cli.flags import INPUT, Destination, Switch
from scorecheck.cli.outputs import Outputs, check_files
from scorecheck.options.command import Command, flags_of
from scorecheck.system.output import whole_file

_NOTE = "This data is simulated: a year of a desk's trades, scored by two models."
_RULES_NOTE = " Today's rules flag a champion score from 0.05, or an amount over 100,000."
_RECORDS_NOTE = (
    " Only investigated trades have a label, and some are still open. In truth the challenger is"
    " better, and both models drift in September; such labels can hide both facts."
)
_SAVE_FIRST = (
    " To save the trades for the commands below: scorecheck demo --records --data trades.csv"
)

_COMMON: dict[str, Any] = {"cluster": "trader", "time": "date"}
_WITH_TRUTH: dict[str, Any] = {
    "current": ["champion >= 0.05", "amount > 100000"],
    "value": "amount",
    "cost_per_alert": 150,
    "by": "desk",
}
_AS_RECORDED: dict[str, Any] = {
    "top": 200,
    "per": "month",
    "unlabeled": "negative",
    "audit": "audited",
    "every": "month",
    "as_of": "2025-12-31",
    "closed": "closed",
}


def demo(
    *,
    records: Annotated[bool, Parameter(group=INPUT)] = False,
    html: Destination = "scorecheck-demo.html",
    json: Destination = None,
    data: Destination = None,
    brief: Switch = None,
    full: Switch = None,
) -> None:
    """Report on simulated trade surveillance. Needs no file and no download.

    Parameters
    ----------
    records
        Use the labels as a desk would have recorded them: late, and only where it investigated.
    html
        File for the page. Default: scorecheck-demo.html.
    json
        File for every result, or - for standard output.
    data
        File for the simulated trades, as CSV.
    brief
        Print one screen. This is the default.
    full
        Print every table.
    """
    outputs = Outputs(json, html, brief=brief or not (full or json == "-"), full=full)
    outputs.check([])
    check_files([], data=(data, "CSV"), html=(html, "HTML"), json=(json, "JSON"))

    from scorecheck.evaluation import evaluate
    from scorecheck.simulation import surveillance

    trades = surveillance(drift_months=[9], auc_drop=0.2) if records else surveillance()
    if data:
        with whole_file(data) as draft:
            trades.write_csv(draft)
    label, options = ("recorded", _AS_RECORDED) if records else ("abuse", _WITH_TRUTH)
    columns: dict[str, Any] = {"label": label, "score": ["champion", "challenger"]}
    evaluation = evaluate(label, columns["score"], data=trades, **_COMMON, **options)
    note = _NOTE + (_RECORDS_NOTE if records else _RULES_NOTE)
    if data or records:  # so that the next steps are commands
        evaluation._flags = flags_of(data or "trades.csv", columns, evaluation._view.options)
        note += "" if data else _SAVE_FIRST
    outputs.write(evaluation, Command.of("demo", {"records": records or None, "html": html}), note)
