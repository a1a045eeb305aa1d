"""The experiment's figures."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, MaxNLocator, NullFormatter

from learners.experiment import MACRO, MICRO, Result, Row

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_STYLES = {
    "ga": ("#0072B2", "o"),
    "pso": ("#E69F00", "s"),
    "2po": ("#009E73", "^"),
    "aco": ("#CC79A7", "D"),
    "random": ("#666666", "v"),
}
_DPI = 130


def plot_convergence(results: Sequence[Result], file: Path) -> None:
    """Each relation's first search: the only one in which all the algorithms face the same task."""
    searched = [result for result in results if result.curve]
    relations = sorted({result.relation for result in searched})
    rows = math.ceil(len(relations) / 5) or 1
    columns = math.ceil(len(relations) / rows)
    figure = Figure((max(6, 2.9 * columns), 2.5 * rows + 1.2), layout="constrained")
    lines = {}
    for number, relation in enumerate(relations, 1):
        axes = figure.add_subplot(rows, columns, number, title=relation)
        for algorithm, (colour, marker) in _STYLES.items():
            if curves := [np.array(r.curve) for r in searched if (r.algorithm, r.relation) == (algorithm, relation)]:
                steps = np.unique(np.concatenate([curve[:, 0] for curve in curves]))
                best = np.mean([curve[curve[:, 0].searchsorted(steps, "right") - 1, 1] for curve in curves], axis=0)
                [lines[algorithm]] = axes.step(steps, best, where="post", color=colour, marker=marker, markevery=[-1])
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    figure.suptitle("Convergence of the first search, mean over trials")
    figure.supxlabel("rules evaluated")
    figure.supylabel("best fitness")
    figure.legend(list(lines.values()), list(lines), loc="outside right upper", frameon=False)
    figure.savefig(file, dpi=_DPI)


def plot_f1_against_time(rows: Sequence[Row], file: Path) -> None:
    figure = Figure((7.5, 4.8), layout="constrained")
    axes = figure.add_subplot(
        xscale="log", ylim=(-0.03, 1.03), xlabel="processor seconds for a relation", ylabel="test F1"
    )
    axes.set_title("F1 against time: each relation (small) and their mean (large)")
    for row in (row for row in rows if row.seconds):
        colour, marker = _STYLES[row.algorithm]
        if row.relation == MACRO:
            axes.scatter(
                row.seconds, row.test[2], 130, colour, marker=marker, edgecolors="white", label=row.algorithm, zorder=3
            )
        elif row.relation != MICRO:
            axes.scatter(row.seconds, row.test[2], 20, colour, marker=marker, alpha=0.55, linewidths=0)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(file, dpi=_DPI)
