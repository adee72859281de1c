"""The locomotion datasets: which checkpoints of one SAC run play, for how long."""

from dataclasses import dataclass

from offrl_lab.catalog.behaviour import TRAINED_ON, checkpoints, fingerprint, log_of
from offrl_lab.data.dataset import Dataset
from offrl_lab.data.spaces import Array

REVISION = 1  # raise it when the same checkpoints would give other data
TASKS = {task: TRAINED_ON[task] for task in ("hopper", "walker2d", "halfcheetah")}
# The roles whose checkpoints share a dataset's steps equally. The ladder is the run up to medium.
LEVELS = {
    "random": ("random",),
    "medium": ("medium",),
    "medium-replay": ("ladder",),
    "medium-expert": ("medium", "expert"),
    "expert": ("expert",),
}
QUICK_STEPS = 100_000
PAPER_REPLAY_STEPS = {"hopper": 402_000, "walker2d": 302_000, "halfcheetah": 202_000}


@dataclass(frozen=True)
class LocomotionRecipe:
    task: str
    level: str

    @property
    def name(self) -> str:
        return f"{self.task}-{self.level}"

    @property
    def sizes(self) -> dict[str, int]:
        """Steps by the name of the size. "paper" is D4RL's."""
        paper = 1_000_000 * len(LEVELS[self.level])
        if self.level == "medium-replay":
            paper = PAPER_REPLAY_STEPS[self.task]
        return {"quick": QUICK_STEPS, "paper": paper}

    def checkpoints(self) -> list[dict[str, Array]]:
        return checkpoints(self.task, *LEVELS[self.level])

    def fingerprint(self) -> str:
        return fingerprint(f"{REVISION} {self.name}", self.checkpoints())

    def make(self, steps: int, progress: bool) -> Dataset:
        return log_of(self.name, self.task, self.checkpoints(), steps, progress)


LOCOMOTION_RECIPES = tuple(LocomotionRecipe(task, level) for task in TASKS for level in LEVELS)
