"""Whether the book's recorded runs bear out each of the papers' claims."""

from math import nan

import pandas as pd

from offrl_lab.evaluation import stats
from offrl_lab.experiments.grids import find
from offrl_lab.experiments.paper_claims import CLAIMS, Claim, Selection
from offrl_lab.experiments.store import BOOK, results
from offrl_lab.files import PathLike

LEAST_SEEDS = 3


def claims(grid: str | None = None, *, folder: PathLike | None = None) -> pd.DataFrame:
    """The papers' claims, each with our measurement, its 95% interval and a verdict.

    A claim is "reproduced" if the whole interval lies in the claimed range, "contradicted" if none
    of it does, and otherwise "inconclusive". It is "not run" until each of its cells has three
    seeds.

    Args:
        grid: Keep only the claims that this grid tests.
        folder: Where your own rows are, to count them too. Yours stand in for the book's.
    """
    name, rows = grid and find(grid).name, []
    for claim in (claim for claim in CLAIMS if name in (None, claim.grid)):
        estimate = measure(claim, folder or BOOK)
        facts = {key: getattr(claim, key) for key in ("paper", "section", "statement", "grid")}
        facts |= estimate._asdict() | {"unit": claim.measure.unit, "claimed": claim.claimed}
        rows.append(facts | {"verdict": verdict(estimate, claim.claimed)})
    return pd.DataFrame(rows)


def verdict(estimate: stats.Estimate, claimed: tuple[float, float]) -> str:
    least, most = claimed
    if pd.isna(estimate.value):
        return "not run"
    if least < estimate.low and estimate.high < most:
        return "reproduced"
    return "contradicted" if estimate.high < least or estimate.low > most else "inconclusive"


def measure(claim: Claim, folder: PathLike) -> stats.Estimate:
    groups = [_runs(claim, selection, folder) for selection in claim.selections]
    if not all(groups):
        return stats.Estimate(nan, nan, nan)
    return stats.combine(claim.measure.function, *groups)


def _runs(claim: Claim, selection: Selection, folder: PathLike) -> dict[object, pd.Series]:
    """Each cell's score by seed, or nothing if any cell has too few. Trials are averaged."""
    grid = find(claim.grid)
    axes, selection = list(grid.axes()), dict(selection)
    column = selection.pop("column", claim.column)
    cells = list(grid.only(**{k: v for k, v in selection.items() if k in axes}).cells())
    table = results(grid, folder=folder, **selection)
    table["best_score"] = table.best_score.fillna(table.score)  # slow simulators have only the last
    table = table.drop_duplicates([*axes, *grid.trial_columns(), "seed"], keep="last")
    scores: dict[object, pd.Series] = {
        cell: rows.groupby("seed")[column].mean() for cell, rows in table.groupby(axes)
    }
    enough = len(scores) == len(cells) and min(map(len, scores.values())) >= LEAST_SEEDS
    return scores if enough else {}
