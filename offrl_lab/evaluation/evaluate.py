"""Scoring a policy in its simulator."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from offrl_lab.data.spaces import Array
from offrl_lab.errors import InputError
from offrl_lab.evaluation.rollouts import episode_seeds, play_batches
from offrl_lab.tasks.channel import FrameDrop
from offrl_lab.tasks.task import Env, EnvLike, Reference, Simulators, Task

if TYPE_CHECKING:
    from offrl_lab.evaluation.rollouts import Policy


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The outcome of some episodes.

    Attributes:
        returns: Each episode's total reward, in the task's own units.
        lengths: Each episode's number of steps.
        reference: The returns that score 0 and 100, if the task has them.
        peaks: Each episode's largest reward, which tells whether it succeeded.
    """

    returns: Array
    lengths: Array
    reference: Reference | None
    peaks: Array

    @property
    def mean_return(self) -> float:
        return float(self.returns.mean())

    @property
    def scores(self) -> Array | None:
        """Each episode's score."""
        return self.reference.episode_scores(self.returns, self.peaks) if self.reference else None

    @property
    def score(self) -> float | None:
        """The mean return where 0 is random and 100 is expert, or None with no reference."""
        return None if self.scores is None else float(self.scores.mean())

    def summary(self) -> dict[str, Any]:
        return {
            "score": self.score,
            "score_scale": self.reference and self.reference.source,
            "mean_return": self.mean_return,
            "returns": self.returns.tolist(),
            "lengths": self.lengths.tolist(),
        }

    def __repr__(self) -> str:
        text = (
            f"mean return {self.mean_return:,.1f} over {len(self.returns)} episodes "
            f"(from {self.returns.min():,.1f} to {self.returns.max():,.1f})"
        )
        if self.reference is None:
            return text
        scale = f"0 is random and 100 is expert, by {self.reference.source}"
        return f"score {self.score:.1f}, {text}\n{scale}"


def evaluate(
    agent: "Policy",
    episodes: int = 20,
    seed: int = 0,
    *,
    env: EnvLike | None = None,
    target_return: float | None = None,
    drop_rate: float = 0.0,
    burst: float | None = None,
) -> Report:
    """Play episodes, stepped together as one batch, and report their returns.

    Args:
        agent: A trained agent, a function from observation to action, or "random".
        episodes: How many to play.
        seed: Fixes where they start. Agents given the same seed meet the same starts.
        env: A Gymnasium id, an environment, or a function that makes one. It defaults to the task
            of the agent's data.
        target_return: What a Decision Transformer aims for. It defaults to its data's best.
        drop_rate: The share of frames that never reach the agent. The score counts every reward.
        burst: The mean length of a run of dropped frames. By default each is dropped on its own.
    """

    def link(env: Env) -> Env:
        return FrameDrop(env, drop_rate, burst) if drop_rate != 0 or burst is not None else env

    seeds = episode_seeds(seed, "evaluate", episodes)
    returns, lengths, first = np.zeros(episodes), np.zeros(episodes, np.int64), 0
    peaks = np.full(episodes, -np.inf)
    with Simulators(task_for(agent, env)) as simulators:
        for batch in play_batches(simulators, agent, seeds, target_return, link):
            for tick in batch:
                running = first + tick.episodes
                returns[running] += tick.rewards
                lengths[running] += 1
                peaks[running] = np.maximum(peaks[running], tick.rewards)
            first = int(np.count_nonzero(lengths))
    return Report(returns, lengths, simulators.task.reference if simulators.task else None, peaks)


def task_for(policy: "Policy", env: EnvLike | None) -> Task | EnvLike:
    """Where to play. Naming the agent's own task keeps the settings that its data came with."""
    task: Task | None = getattr(policy, "task", None)
    if task and (env is None or env == task.id):
        return task
    if env is None:
        raise InputError("No task is known for this agent. Name one, as in env='Hopper-v5'.")
    return env
