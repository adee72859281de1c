"""Figures, explorers and replays that work in a notebook and on the static site alike."""

from offrl_lab.viz import maze
from offrl_lab.viz.claim_table import verdicts
from offrl_lab.viz.comparison import compare, trend
from offrl_lab.viz.explorer import explore
from offrl_lab.viz.method_guide import guide
from offrl_lab.viz.page import show, source
from offrl_lab.viz.plots import learning_curves, return_histogram
from offrl_lab.viz.rollout_replay import replay
from offrl_lab.viz.style import CHECKPOINTS, COLOURS, LABELS, subplots

__all__ = [
    "CHECKPOINTS",
    "COLOURS",
    "LABELS",
    "compare",
    "explore",
    "guide",
    "learning_curves",
    "maze",
    "replay",
    "return_histogram",
    "show",
    "source",
    "subplots",
    "trend",
    "verdicts",
]
