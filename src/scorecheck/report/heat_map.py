"""A matrix of shares, drawn with the percentage in each cell."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.report import style

_MOST_NUMBERED = 16  # columns; beyond, the numbers would run together
_MOST_NAMED = 25


def draw_shares(ax: Any, shares: Floats, down: Sequence[str], across: Sequence[str]) -> None:
    """``down`` and ``across`` are labels that are ready to draw."""
    edges = (np.arange(size + 1) - 0.5 for size in (len(across), len(down)))
    mesh = ax.pcolormesh(*edges, shares, cmap="Blues", vmin=0, vmax=1)
    if len(across) > _MOST_NUMBERED:
        style.in_percent(ax.figure.colorbar(mesh, ax=ax).ax.yaxis)
    for (row, column), share in np.ndenumerate(shares):
        if share > 0 and len(across) <= _MOST_NUMBERED:
            words = "<1" if share < 0.005 else f"{share * 100:.0f}"
            color = "white" if share > 0.55 else style.INK
            ax.text(column, row, words, ha="center", va="center", color=color, fontsize="small")
    step = -(-len(across) // _MOST_NAMED)
    ax.set_xticks(
        range(0, len(across), step), across[::step], rotation=40, ha="right", rotation_mode="anchor"
    )
    ax.set_yticks(range(0, len(down), step), down[::step])
    ax.set_ylim(len(down) - 0.5, -0.5)
