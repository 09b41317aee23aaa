"""The arguments of ``evaluate_classes``, as a layout."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from scorecheck.core.values import label_of, name_of
from scorecheck.core.wording import some
from scorecheck.engine.dataset import Dataset
from scorecheck.errors import InputError, spell_option, suggest
from scorecheck.evaluation.arguments import UNNAMED, columns_of, name_arrays
from scorecheck.options import Options, make_options
from scorecheck.reduce.classes import OneClass, share_a_label
from scorecheck.reduce.labels import Sighting, absent_label, event_label, looks_like
from scorecheck.reduce.layout import Layout

_COLUMNS_PER_BATCH = 32  # with more, a batch has fewer rows, so that it takes the same memory


def lay_out(
    label: Any, score: Any, data: Any, options: dict[str, Any]
) -> tuple[Layout, list[str], Any]:
    """With the names of the models, and the data as a table."""
    scores = _by_class(score, "score")
    scores = {name: _by_model(each, named=data is not None) for name, each in scores.items()}
    models = list(next(iter(scores.values())))
    for name, each in scores.items():
        if each.keys() != set(models) or not models:
            raise InputError(
                f"Every class needs a score from each model, but {name!r} has {list(each)} and "
                f"the first class has {models}."
            )
    labels: Any = None if label is None else columns_of(label)
    if apart := isinstance(labels, Mapping | None):
        own_columns = {each: str(each).strip() for each in columns_of(score)}
        labels = _by_class(own_columns if label is None else labels, "label")
        if labels.keys() != scores.keys():
            raise InputError(f"label names the classes {list(labels)}, but score {list(scores)}.")
    if is_loose := data is None:
        if label is None:
            raise InputError("Without data=, give the labels: an array, or one for each class.")
        arrays = {f"{name} {model}": e[model] for name, e in scores.items() for model in models}
        arrays |= {f"is {name}": each for name, each in labels.items()} if apart else {}
        label, _, data = name_arrays(
            next(iter(labels.values())) if apart else label, arrays, options
        )
        scores = {name: {model: f"{name} {model}" for model in models} for name in scores}
        labels = {name: f"is {name}" for name in scores} if apart else label
    outcomes: dict[str, Any] = labels if apart else dict.fromkeys(scores, labels)
    columns = [each[model] for each in scores.values() for model in models]
    if not all(isinstance(each, str) for each in (*outcomes.values(), *columns)):
        raise InputError("With data=, the label and each class's scores are columns' names.")
    if both := [each for each in columns if each in outcomes.values()]:
        raise InputError(f"{both[0]!r} is given both as a label and as a score.")
    if apart and len(set(outcomes.values())) < len(outcomes):
        raise InputError("Two classes have the same 0/1 column. Give each its own.")
    classes = tuple(
        OneClass(
            name,
            outcomes[name],
            event_label(options.get("positive")) if apart else label_of(name),
            tuple((m if is_loose or models != [UNNAMED] else each[m], each[m]) for m in models),
        )
        for name, each in scores.items()
    )
    checked = _checked(options, classes, apart)
    columns = list(dict.fromkeys(columns))
    if checked.batch_rows == Options.batch_rows and len(columns) > _COLUMNS_PER_BATCH:
        checked = replace(
            checked, batch_rows=checked.rows_at_once * _COLUMNS_PER_BATCH // len(columns)
        )
    layout = Layout(classes[0].column, columns, checked, classes=classes)
    if models != [UNNAMED] and any(map(layout.is_rating, columns)):
        raise InputError(
            f"With several models, {spell_option('grade_order')} cannot make scores of grades."
        )
    return layout, models, data


def class_flags(layout: Layout, models: list[str]) -> dict[str, Any] | None:
    """``--label``, ``--class`` and ``--model``, or None if they cannot name these columns."""
    classes, is_shared = layout.classes, share_a_label(layout.classes)
    pairs = [(e.name if is_shared else e.column, column) for e in classes for _, column in e.scores]
    if any("=" in column for _, column in pairs) or not (
        is_shared or all(name_of(each.column) == each.name for each in classes)
    ):
        return None
    return {
        "label": layout.label if is_shared else None,
        "class": [f"{name}={column}" for name, column in pairs],
        "model": None if models == [UNNAMED] else models,
    }


def _by_class(given: Any, argument: str) -> dict[str, Any]:
    if not isinstance(given := columns_of(given), Mapping):
        raise InputError(
            f"{argument} must map each class to its own, as in {{'spam': 'p_spam', ...}}. From "
            "scikit-learn, pass dict(zip(model.classes_, model.predict_proba(X).T))."
        )
    named = {name_of(name): each for name, each in given.items()}
    if len(given) < 2:
        raise InputError(
            f"Give at least two classes. One against the rest is an ordinary evaluation, with "
            f"{spell_option('positive')} and {spell_option('others', 'negative')}."
        )
    if len(named) < len(given) or "" in named:
        raise InputError("Every class needs a name of its own.")
    return named


def _by_model(given: Any, *, named: bool) -> dict[str, Any]:
    if isinstance(given, Mapping):
        return {str(name): each for name, each in given.items()}
    if named and isinstance(given, list | tuple) and all(isinstance(e, str) for e in given):
        return {UNNAMED if len(given) == 1 else f"model {n}": e for n, e in enumerate(given, 1)}
    return {UNNAMED: given}


def _checked(given: dict[str, Any], classes: tuple[OneClass, ...], apart: bool) -> Options:
    options = make_options(given)
    refused: dict[str, Any] = {
        "prevalence": "it is one rate, and each class has its own. Give sampling weights",
        "positive": not apart and "each class is the event in turn",
        "value": options.case and "a case's value would differ from class to class",
        "horizon": apart and "events that can all occur have no one follow-up",
    }
    if options.others == "drop":
        refused["others"] = (apart and "a third label would drop its row from every class") or (
            options.horizon and "the rows without an event would all be left out"
        )
    for name, why in refused.items():
        if why and getattr(options, name) is not None:
            raise InputError(f"{spell_option(name)} cannot be used for these classes: {why}.")
    labels = [each.label for each in classes]
    if not apart and (same := [e.name for e in classes if labels.count(e.label) > 1]):
        raise InputError(
            f"The classes {same[0]!r} and {same[1]!r} are one label, spelled two ways."
        )
    # A score is reversed by its column, its model or its class.
    names = {(name, column, each.name): column for each in classes for name, column in each.scores}
    for name in options.reverse:
        if not any(name in each for each in names):
            known = suggest(name, [e for each in names for e in each])
            raise InputError(
                f"{spell_option('reverse')} names {name!r}, which is no score. {known}"
            )
    turned = [column for each, column in names.items() if {*each} & {*options.reverse}]
    competing = [each for each in options.competing if label_of(each) not in labels]
    return replace(options, reverse=turned, competing=competing)


def check_labels(dataset: Dataset, *, strict: bool) -> None:
    """``strict`` refuses a label that is no class."""
    layout, intake = dataset.layout, dataset.intake
    if not share_a_label(layout.classes):
        return
    rest = {key: each for key, each in intake.labels.items() if key not in layout.competing}
    unnamed = [repr(each.spelling) for each in rest.values()]
    if unnamed and not intake.counts["events"]:
        raise InputError(
            f"None of the classes is in {layout.label!r}, which holds {some(unnamed)}."
        )
    # A class may have no rows, so long as no label could be its own under another name.
    has_spare = len(rest) > (0 if layout.options.others == "drop" else 1)
    for own in (each for each in layout.classes if not intake.counts["events" + each.key]):
        if has_spare or any(looks_like(own.label, each) for each in rest):
            labels = {
                each.label: Sighting(rows, "", each.name)
                for each in layout.classes
                if (rows := intake.counts["events" + each.key])
            }
            advice = "If no row is of that class, leave it out."
            raise absent_label("class", own.name, layout.label, rest | labels, advice)
    if unnamed and strict:
        raise InputError(
            f"{layout.label!r} also holds {some(unnamed)}. Name each as a class, or leave out "
            f"{spell_option('others', 'error')} to count those rows among the rest."
        )
