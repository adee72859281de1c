"""One look for every figure, and one colour for each algorithm."""

from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette and some of Tol's muted colours, both made for colour-blind readers.
COLOURS = {
    "data": "#8c8c8c",
    "bc": "#e69f00",
    "percent_bc": "#999933",
    "bc_transformer": "#56b4e9",
    "dt": "#0072b2",
    "defog": "#117733",
    "odt": "#88ccee",
    "ondefog": "#aa4499",
    "cql": "#d55e00",
    "td3bc": "#009e73",
    "iql": "#cc79a7",
    "fisher_brc": "#332288",
    "sac": "#882255",
}
LABELS = {
    "data": "The log",
    "bc": "BC",
    "percent_bc": "%BC",
    "bc_transformer": "BC-Transformer",
    "dt": "DT",
    "defog": "DeFog",
    "odt": "ODT",
    "ondefog": "OnDeFog",
    "cql": "CQL",
    "td3bc": "TD3+BC",
    "iql": "IQL",
    "fisher_brc": "Fisher-BRC",
    "sac": "SAC",
}
CHECKPOINTS = {"last": "score", "best": "best_score"}  # the columns of `results` that hold each
WIDTH = 6.4  # inches: the width of the book's text
STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#555555",
    "axes.prop_cycle": cycler(color=["#222222", "#777777", "#44aa99", "#cc6677"]),
    "figure.facecolor": "white",
    "axes.facecolor": "white",
}


def subplots(
    rows: int = 1, columns: int = 1, height: float = 3.2, **options: Any
) -> tuple[Figure, Any]:
    """Like `plt.subplots`, in the book's style. The figure shows only when passed to `show`."""
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=(WIDTH, height), layout="constrained")
        return figure, figure.subplots(rows, columns, **options)
