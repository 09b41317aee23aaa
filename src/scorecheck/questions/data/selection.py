"""The keys of ``data`` that say what a filter, a join and a third label did."""

from collections.abc import Collection

from scorecheck.core.values import Label, label_of
from scorecheck.engine.dataset import Dataset
from scorecheck.questions.data.shape import Join, Selection, ThirdLabels
from scorecheck.reduce.batch import Selected
from scorecheck.reduce.labels import event_label
from scorecheck.reduce.layout import Layout


def describe_selection(dataset: Dataset) -> Selection:
    selected = dataset.source if isinstance(dataset.source, Selected) else None
    return describe_selected(selected, events_of(dataset.layout), _third_labels(dataset))


def events_of(layout: Layout) -> set[tuple[str, Label]]:
    """Each column and label that marks an event."""
    of_classes = {(each.column, each.label) for each in layout.classes}
    return of_classes or {(layout.label, event_label(layout.options.positive))}


def describe_selected(
    selected: Selected | None,
    events: Collection[tuple[str, Label]] = (),
    others: ThirdLabels | None = None,
) -> Selection:
    join: Join | None = None
    if selected and (counts := selected.join):
        columns = counts.unpaired_labels.keys() & {column for column, _ in events}
        lost = (
            rows
            for column in columns
            for name, rows in counts.unpaired_labels[column].items()
            if (column, label_of(name)) in events
        )
        lost_events = sum(lost) if columns else None
        join = Join(counts.matched, counts.unmatched, counts.unused, counts.unpaired, lost_events)
    return Selection(selected.filtered if selected else 0, join, others)


def _third_labels(dataset: Dataset) -> ThirdLabels | None:
    layout, labels = dataset.layout, dataset.intake.labels
    kept = (event_label(layout.options.positive), layout.nonevent, *layout.competing)
    others = [each for label, each in labels.items() if label not in kept]
    if len(others) < (2 if layout.nonevent is None else 1):
        return None
    return ThirdLabels(
        labels=sorted(each.spelling for each in others),
        rows=sum(each.rows for each in others),
        nonevent=None if layout.nonevent is None else labels[layout.nonevent].spelling,
    )
