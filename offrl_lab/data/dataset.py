"""The one container for logged experience."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from offrl_lab.data.spaces import Array, Spaces
from offrl_lab.errors import InputError
from offrl_lab.files import PathLike
from offrl_lab.tasks.task import EnvLike, Task

STEP_ARRAYS = ("observations", "actions", "rewards")
EPISODE_ARRAYS = ("lengths", "terminated", "final_observations", "has_final")


class Transitions(NamedTuple):
    """One row for each step whose outcome is known. `terminals` is false at a time-out."""

    observations: Array
    actions: Array
    rewards: Array
    next_observations: Array
    terminals: Array


class Episode(NamedTuple):
    """One episode's steps. `final_observation` is None if the log did not keep it."""

    observations: Array
    actions: Array
    rewards: Array
    terminated: bool
    final_observation: Array | None


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Whole episodes, stored end to end in read-only arrays.

    Get one from `load`, `record` or `Dataset.from_arrays`.

    Attributes:
        observations: A row for each step. Dicts are flattened in key order; images stay uint8.
        actions: A row for each step, in the task's own units.
        rewards: What each action earned.
        lengths: The number of steps in each episode.
        terminated: For each episode, whether the task ended it. If not, it was cut short.
        final_observations: For each episode, what followed its last action.
        has_final: Whether the log kept that observation. If not, the last one stands in for it.
        spaces: The Gymnasium spaces that observations and actions belong to.
        task: The simulator that the data came from, if there is one.
        sparse: Whether each episode's rewards were moved to its last step.
        loose: Whether the "episodes" are single transitions torn from longer ones.
        has_rewards: Whether the log kept rewards. If not they are zero, and only cloning works.
        notes: What had to be inferred when reading the data.
    """

    observations: Array
    actions: Array
    rewards: Array
    lengths: Array
    terminated: Array
    final_observations: Array
    has_final: Array
    spaces: Spaces
    task: Task | None = None
    name: str = "dataset"
    sparse: bool = False
    loose: bool = False
    has_rewards: bool = True
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in STEP_ARRAYS + EPISODE_ARRAYS:
            getattr(self, name).flags.writeable = False  # so that transforms can share arrays

    @classmethod
    def from_arrays(
        cls,
        observations: Any,
        actions: ArrayLike,
        rewards: ArrayLike | None,
        terminals: ArrayLike,
        timeouts: ArrayLike | None = None,
        next_observations: Any = None,
        env: EnvLike | None = None,
        time_limit: int | None = None,
    ) -> "Dataset":
        """Make a dataset from a copy of arrays that have a row for each step.

        An episode ends at a terminal, at a time-out, or where `next_observations` is not the
        following row. With neither `timeouts` nor `next_observations`, it also ends after
        `time_limit` steps, which defaults to the limit of `env`. With no `timeouts`, a terminal at
        that limit is read as a time-out. `rewards=None` makes a log that can only be cloned.
        """
        from offrl_lab.data.assemble import from_rows

        rows = (observations, actions, rewards, terminals, timeouts, next_observations)
        data = from_rows(*rows, env=env, time_limit=time_limit)
        return replace(data, **{name: getattr(data, name).copy() for name in STEP_ARRAYS})

    @property
    def n_steps(self) -> int:
        return len(self.rewards)

    @property
    def n_episodes(self) -> int:
        return len(self.lengths)

    @cached_property
    def ends(self) -> Array:
        """For each episode, the row after its last."""
        return np.cumsum(self.lengths)

    @cached_property
    def starts(self) -> Array:
        """For each episode, its first row."""
        return self.ends - self.lengths

    @property
    def returns(self) -> Array:
        """For each episode, the sum of its rewards."""
        return np.add.reduceat(self.rewards, self.starts)

    @property
    def scores(self) -> Array | None:
        """The returns where 0 is random and 100 is expert, or None if the task has no scale."""
        reference = self.task and self.task.reference
        peaks = np.maximum.reduceat(self.rewards, self.starts)
        return reference.episode_scores(self.returns, peaks) if reference else None

    def timesteps(self) -> Array:
        """For each step, how many came before it in its episode."""
        return np.arange(self.n_steps) - np.repeat(self.starts, self.lengths)

    def returns_to_go(self) -> Array:
        """For each step, its own reward plus all the later ones of its episode, undiscounted."""
        earned_before = np.cumsum(self.rewards) - self.rewards
        earned_by_end = earned_before[self.starts] + self.returns
        return np.repeat(earned_by_end, self.lengths) - earned_before

    def discounted_returns(self, discount: float = 0.99) -> Array:
        """For each episode, the sum of its rewards, where step t's counts `discount ** t`."""
        return np.add.reduceat(self.rewards * discount ** self.timesteps(), self.starts)

    def transition_rows(self) -> Array:
        """The steps that a Bellman backup can use: all but cut-offs whose outcome was not kept."""
        unknown = ~self.terminated & ~self.has_final
        return np.delete(np.arange(self.n_steps), self.ends[unknown] - 1)

    def transitions(self) -> Transitions:
        """Pair each step with what followed it, never across episodes."""
        last = self.ends - 1
        following = np.roll(self.observations, -1, axis=0)
        following[last] = self.final_observations
        terminals = np.zeros(self.n_steps, bool)
        terminals[last] = self.terminated
        rows = self.transition_rows()
        columns = (self.observations, self.actions, self.rewards, following, terminals)
        return Transitions(*(column[rows] for column in columns))

    def episode(self, index: int) -> Episode:
        rows = slice(self.starts[index], self.ends[index])
        final = self.final_observations[index] if self.has_final[index] else None
        steps = (self.observations[rows], self.actions[rows], self.rewards[rows])
        return Episode(*steps, bool(self.terminated[index]), final)

    def select(self, episodes: ArrayLike | slice) -> "Dataset":
        """A dataset of some episodes, given as indices, a slice or a boolean mask."""
        which = episodes if isinstance(episodes, slice) else np.atleast_1d(episodes)
        if not isinstance(which, slice) and which.size == 0:
            which = slice(0)
        lengths = self.lengths[which]
        if len(lengths) == 0:
            raise InputError("That selection holds no episodes.")
        shifts = self.starts[which] - (np.cumsum(lengths) - lengths)
        rows = np.arange(lengths.sum()) + np.repeat(shifts, lengths)
        arrays = {name: getattr(self, name)[rows] for name in STEP_ARRAYS}
        arrays |= {name: getattr(self, name)[which] for name in EPISODE_ARRAYS}
        return replace(self, notes=(), **arrays)

    def split(self, held_out: float = 0.2, seed: int = 0) -> tuple["Dataset", "Dataset"]:
        """The episodes to train on, and a random share of them to hold out.

        Neighbouring steps are nearly alike, so a split by step would leak into the held-out part.
        """
        if not 0 < held_out < 1:
            raise InputError(f"held_out must be between 0 and 1 (0.2 is 20%); got {held_out}.")
        if self.n_episodes < 2:
            raise InputError(f"{self.name} is one episode, so it cannot be split by episode.")
        count = min(max(1, round(held_out * self.n_episodes)), self.n_episodes - 1)
        held = np.random.default_rng(seed).permutation(self.n_episodes) < count
        return self.select(~held), self.select(held)

    def fingerprint(self) -> str:
        """A hash of everything that training could depend on."""
        digest = hashlib.sha256(
            repr((self.task, self.spaces.action, self.sparse, self.loose)).encode()
        )
        for name in STEP_ARRAYS + EPISODE_ARRAYS:
            digest.update(np.ascontiguousarray(getattr(self, name)).data)
        return digest.hexdigest()[:16]

    def require_episodes(self, user: str) -> None:
        if self.loose:
            raise InputError(f"{user} needs whole episodes, but {self.name} is loose transitions.")

    def require_rewards(self, user: str) -> None:
        if not self.has_rewards:
            raise InputError(
                f"{user} needs rewards, and {self.name} has none. Name their column when loading, "
                "or compute them with transforms.relabel. Without them, use bc or bc_transformer."
            )

    def to_minari(self, dataset_id: str, root: PathLike | None = None) -> Path:
        """Write a Minari dataset, such as "mine/hopper-v0", and return its folder.

        `root` defaults to Minari's own folder. An existing dataset is never overwritten.
        """
        from offrl_lab.data.formats.minari import write_minari

        return write_minari(self, dataset_id, root)

    def summary(self) -> dict[str, Any]:
        """Sizes, returns and endings, as plain numbers and text."""
        from offrl_lab.data.summary import summarise

        return summarise(self)

    def __repr__(self) -> str:
        from offrl_lab.data.summary import describe

        return describe(self)
