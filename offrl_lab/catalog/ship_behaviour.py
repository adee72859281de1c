"""Score the checkpoints of a behaviour run, or pack the chosen ones into the package.

python -m offrl_lab.catalog.ship_behaviour hopper runs/hopper --score 5000 200000
python -m offrl_lab.catalog.ship_behaviour hopper runs/hopper --medium 100000 --expert 500000
"""

import argparse
import json
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from offrl_lab.catalog.behaviour import POLICIES, TRAINED_ON, roll_out
from offrl_lab.evaluation.rollouts import as_dataset
from offrl_lab.files import atomic
from offrl_lab.tasks.task import Simulators


def saved_steps(folder: Path, first: int, last: int) -> list[int]:
    steps = sorted(int(path.stem) for path in folder.glob("[0-9]*.safetensors"))
    return [step for step in steps if first <= step <= last]


def score(task: str, folder: Path, steps: list[int], sample: int) -> None:
    """Print what a dataset of each checkpoint would score."""
    with Simulators(TRAINED_ON[task]) as simulators:
        for step in steps:
            weights, rng = load_file(folder / f"{step}.safetensors"), np.random.default_rng(step)
            facts = as_dataset(roll_out(simulators, weights, sample, rng), simulators, "").summary()
            line = "mean return {mean_return:.1f}, best {best_return:.1f}, {episodes} episodes"
            line += "" if facts["mean_score"] is None else ", mean score {mean_score:.1f}"
            print(f"{step}: {line.format(**facts)}", flush=True)


def ship(task: str, folder: Path, first: int, medium: int, expert: int, rungs: int) -> None:
    """Pack medium, expert, and an evenly spaced ladder from `first` up to medium."""
    climb = [0] * (first == 0) + saved_steps(folder, first, medium)  # step 0 acts at random
    chosen = np.linspace(0, len(climb) - 1, min(len(climb), rungs)).round().astype(int)
    roles = {"ladder": [climb[rung] for rung in chosen], "medium": [medium], "expert": [expert]}
    tensors = {
        f"{step}/{name}": weights
        for step in {*roles["ladder"], medium, expert} - {0}
        for name, weights in load_file(folder / f"{step}.safetensors").items()
    }
    with atomic(POLICIES / f"{task}.safetensors") as scratch:
        save_file(tensors, scratch, metadata={"roles": json.dumps(roles)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TRAINED_ON)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--score", type=int, nargs=2, metavar=("FIRST", "LAST"))
    parser.add_argument("--sample", type=int, default=4_000, help="steps to score each on")
    parser.add_argument("--first", type=int, default=0, help="where the ladder starts")
    parser.add_argument("--rungs", type=int, default=30, help="the most that it has")
    parser.add_argument("--medium", type=int, help="where it ends")
    parser.add_argument("--expert", type=int)
    args = parser.parse_args()
    if args.score:
        score(args.task, args.folder, saved_steps(args.folder, *args.score), args.sample)
    elif args.medium and args.expert:
        ship(args.task, args.folder, args.first, args.medium, args.expert, args.rungs)
    else:
        parser.error("give --score, or both --medium and --expert")
