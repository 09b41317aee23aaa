"""Which jobs share a pass over the rows, and which share a scan."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

from scorecheck.engine.planner import Planner
from scorecheck.reduce.partitions import Segment
from scorecheck.reduce.scan import Job
from scorecheck.reduce.totals import SumClassTotals


def scan_joined(jobs: Sequence[Job], scan: Callable[[Sequence[Job]], list[Any]]) -> list[Any]:
    """Each job's result, with those of one segment and ``fusion_key`` done as one pass."""
    families: dict[Hashable, list[int]] = {}
    for position, (segment, each) in enumerate(jobs):
        key = (segment, each.fusion_key) if each.fusion_key else position
        families.setdefault(key, []).append(position)
    joint = []
    for first, *rest in families.values():
        segment, work = jobs[first]
        joint.append((segment, work.joined([jobs[at][1] for at in rest]) if rest else work))
    results: list[Any] = [None] * len(jobs)
    for family, (_, work), found in zip(families.values(), joint, scan(joint), strict=True):
        for at in family:
            results[at] = jobs[at][1].share_of(work, found) if family[1:] else found
    return results


def packed(
    jobs: Sequence[Job], chosen: Sequence[int], limit: float, read: int, planner: Planner
) -> Iterator[list[int]]:
    """Order the chosen jobs by segment, in as few scans as hold ``limit`` items each. ``read`` is
    the number of rows."""
    by_segment: dict[Segment, list[int]] = {}
    for position in chosen:
        by_segment.setdefault(jobs[position][0], []).append(position)
    siblings = Counter((each[:-1], each[-1][0]) for each in by_segment if each)
    scan: list[int] = []
    held = 0.0
    for segment, positions in by_segment.items():
        rows = read / siblings[segment[:-1], segment[-1][0]] if segment else read
        if totals := planner.known((segment, SumClassTotals())):
            rows = min(totals.rows, read)
        for position in positions:
            work = jobs[position][1]
            size = min(work.size, rows) + work.least_size
            if size and held and held + size > limit:
                yield scan
                scan, held = [], 0
            scan.append(position)
            held += size
    yield scan
