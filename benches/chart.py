#!/usr/bin/env python3
"""Draws docs/images/speed.svg from the tables in docs/performance.md. Needs matplotlib."""
import re
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.lines import Line2D

DOCS = Path(__file__).resolve().parent.parent / "docs"
MET, MISSED = "#0072b2", "#d55e00"
SIZE = r",? (of )?[\d,]+ (tasks a frame|tasks|children|nodes|running|guards|scripts|steps)"


def comparisons():
    """For each workload, rival and target, the ratio at each size and whether it met the target."""
    found = defaultdict(list)
    for line in (DOCS / "performance.md").read_text(encoding="utf-8").splitlines():
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        if len(cells) != 7 or not cells[0].isdigit() or not cells[4] or cells[5] == "none":
            continue
        row, case, measured, against, ratio, target, result = cells
        if against.startswith("cuetree"):
            continue
        form = measured.split(":")[0].removeprefix("cuetree")
        label = f"{row}  {re.sub(SIZE, '', case)}{form}"
        found[label, against.split(":")[0], float(target.split()[-1])].append((float(ratio), result == "met"))
    return found


def draw(found):
    plt.rcParams.update({"font.size": 8, "svg.fonttype": "none", "svg.hashsalt": "cuetree"})
    figure, axes = plt.subplots(figsize=(9, 1 + 0.19 * len(found)), layout="constrained")
    for line, ((_, _, target), ratios) in enumerate(found.items()):
        axes.plot(target, line, "|", color="black", markersize=9)
        for ratio, is_met in ratios:
            axes.plot(ratio, line, "o" if is_met else "X", color=MET if is_met else MISSED, markersize=5.5)
    axes.axvline(1, color="grey", linewidth=0.8)
    axes.set(xscale="log", ylim=(len(found) - 0.4, -0.6), xlabel="cuetree's time over the rival's (less is faster)")
    ticks = [0.02, 0.1, 0.25, 0.5, 1, 2, 5]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set_yticks(range(len(found)), [label for label, _, _ in found])
    axes.secondary_yaxis("right").set_yticks(range(len(found)), [rival for _, rival, _ in found])
    axes.grid(axis="y", color="#eeeeee")
    keys = [("|", "black", "target"), ("o", MET, "met"), ("X", MISSED, "missed")]
    handles = [Line2D([], [], marker=marker, color=color, label=label, linestyle="") for marker, color, label in keys]
    axes.legend(handles=handles, loc="upper left")
    return figure


if __name__ == "__main__":
    draw(comparisons()).savefig(DOCS / "images" / "speed.svg", metadata={"Date": None, "Creator": None})
