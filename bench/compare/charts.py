"""The three charts, drawn from measured figures alone."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from .report import Figures, hardware, mean_speedup, short_count, sizes

BLUE, ORANGE, GREY = "#1f6fb2", "#e0801a", "#555555"
SIDE_COLORS = {"left": ORANGE, "right": BLUE}


def _figure(title: str, method: str, figures: Figures, size: tuple[float, float]) -> Figure:
    figure = Figure(figsize=size, dpi=130, layout="constrained")
    figure.suptitle(title, fontsize=13, fontweight="bold")
    figure.supxlabel(f"{method}\n{hardware(figures)}", fontsize=8.5, color=GREY)
    return figure


def _tidy(axes: Axes, grid: Any) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis=grid, color="#e6e6e6")
    axes.set_axisbelow(True)


def _time_axis(axes: Axes, steps: tuple[int, ...]) -> None:
    axes.set_yscale("log")
    axes.set_ylabel("Milliseconds (lower is better)")
    axes.yaxis.set_major_locator(LogLocator(subs=steps))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())


def speedup(figures: Figures) -> Figure:
    rows = sorted(figures["rows"], key=lambda row: row["speedup"])
    figure = _figure(
        f"rabbet against the quickest other engine: {mean_speedup(figures):.1f}x on average",
        "Each bar is against the quickest of DuckDB, Polars, Acero, DataFusion and ClickHouse, "
        "which it names.\nTables in memory to a whole result, from Python. The mean is geometric.",
        figures,
        (8.5, 1.9 + 0.24 * len(rows)),
    )
    axes = figure.subplots()
    ratios = [row["speedup"] for row in rows]
    # One far outlier would flatten the other bars, so its bar is cut and its label says so.
    limit = min(max(*ratios, 1), 4 * ratios[len(ratios) // 2])
    bars = axes.barh(
        [f"{row['name']}  ({sizes(row)})" for row in rows],
        [min(ratio, limit) for ratio in ratios],
        color=[BLUE if ratio >= 1 else ORANGE for ratio in ratios],
    )
    labels = [
        f"{ratio:.1f}x  {row['quickest_peer']}{' (bar cut)' * (ratio > limit)}"
        for ratio, row in zip(ratios, rows, strict=True)
    ]
    axes.bar_label(bars, labels, padding=4, fontsize=8.5, bbox={"color": "white", "pad": 0})
    axes.axvline(1, color="black", linewidth=0.8, linestyle="--")
    axes.set(xlim=(0, 1.25 * max(limit, 1)), ylim=(-0.7, len(rows) - 0.3))
    axes.set_xlabel("Speed-up (the dashed line is equal speed)")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}x"))
    axes.tick_params(axis="y", length=0, labelsize=9)
    _tidy(axes, "x")
    return figure


def backends(figures: Figures) -> Figure:
    rows, gpu = figures["rows"], figures["machine"]["backends"]["cuda"]
    figure = _figure(
        "CPU against GPU, by size" if gpu["available"] else "CPU by size (no GPU was measured)",
        "Each backend's quickest plan for an inner join on random 64-bit keys, host memory in and "
        "out.",
        figures,
        (8, 5),
    )
    axes = figure.subplots()
    lefts = [row["left_rows"] for row in rows]
    for backend, label, color in (("cpu", "CPU", BLUE), ("cuda", f"GPU: {gpu['detail']}", ORANGE)):
        if backend in rows[0]["seconds"]:
            times = [1000 * row["seconds"][backend] for row in rows]
            axes.plot(lefts, times, marker="o", color=color, label=label)
    axes.legend(frameon=False, loc="lower right")
    if not gpu["available"]:
        statement = f"There is no GPU line: {gpu['detail']}."
        axes.text(0.02, 0.97, statement, transform=axes.transAxes, va="top", wrap=True)
    axes.set_xscale("log")
    axes.set_xticks(lefts, map(short_count, lefts))
    axes.set_xticks([], minor=True)
    axes.set_xlabel("Left rows (the right has a quarter as many)")
    _time_axis(axes, (1,))
    _tidy(axes, "both")
    return figure


def _ratio(row: dict[str, Any]) -> str:
    left, right = row["left_rows"], row["right_rows"]
    return f"{left / right:.0f}:1" if left >= right else f"1:{right / left:.0f}"


def build_sides(figures: Figures) -> Figure:
    largest = short_count(max(row["left_rows"] for row in figures["rows"]))
    figure = _figure(
        "Which side to build on, and what the planner picks",
        "The lines are each side's quickest plan; a ring off its line is a slower plan on that "
        f"side.\nThe larger table has {largest} rows of random 64-bit keys, and half of the left "
        "rows match.",
        figures,
        (11, 5),
    )
    kinds = list(dict.fromkeys(row["how"] for row in figures["rows"]))
    for axes, how in zip(figure.subplots(1, len(kinds), sharey=True), kinds, strict=True):
        rows = [row for row in figures["rows"] if row["how"] == how]
        ratios = [row["left_rows"] / row["right_rows"] for row in rows]
        for (side, color), marker in zip(SIDE_COLORS.items(), "so", strict=True):
            times = [1000 * row["seconds"][side] for row in rows]
            axes.plot(ratios, times, marker=marker, color=color, label=f"Build on the {side}")
        picks = [1000 * row["pick"]["seconds"] for row in rows]
        rings = [SIDE_COLORS[row["pick"]["build"]] for row in rows]
        axes.scatter(ratios, picks, s=220, facecolors="none", edgecolors=rings, linewidths=1.5)
        axes.scatter([], [], s=150, facecolors="none", edgecolors=GREY, label="The planner's pick")
        axes.set(title=f"{how.capitalize()} join", xscale="log", xlabel="Left rows : right rows")
        axes.set_xticks(ratios, map(_ratio, rows), fontsize=8.5)
        axes.set_xticks([], minor=True)
        _time_axis(axes, (1, 2, 5))
        _tidy(axes, "y")
        axes.label_outer()
    low, high = figure.axes[0].get_ylim()
    figure.axes[0].set_ylim(low, high * (high / low) ** 0.12)  # Room for the legend.
    figure.axes[0].legend(frameon=False, loc="upper center", ncols=3, fontsize=9)
    return figure
