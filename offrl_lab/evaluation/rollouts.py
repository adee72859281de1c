"""Episodes stepped side by side, so that one pass through a network serves them all."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from offrl_lab.data.assemble import from_episodes
from offrl_lab.data.dataset import Dataset, Episode
from offrl_lab.data.spaces import Array, decode, encode, stack, unbatch
from offrl_lab.errors import InputError, require_whole
from offrl_lab.tasks.channel import DROPPED
from offrl_lab.tasks.task import Env, Simulators

if TYPE_CHECKING:
    from offrl_lab.training.agent import Agent

    Policy = Agent | Callable[[Any], Any] | str

MAX_BATCH = 32  # episodes at a time
MAX_EPISODE_STEPS = 200_000


class Actor(Protocol):
    """Chooses actions for a batch of episodes that began together."""

    def act(self, observations: Array, rewards: Array, dropped: Array | None) -> Array: ...

    def keep(self, running: Array) -> None: ...


class Tick(NamedTuple):
    """One step of every episode that is still running."""

    episodes: Array  # their places in the batch
    observations: Array
    actions: Array
    rewards: Array
    next_observations: Array
    terminated: Array


def episode_seeds(seed: int, purpose: str, count: int) -> list[int]:
    """Seeds for resets. The purpose keeps evaluation from replaying the episodes of the data."""
    require_whole("seed", seed, 0)
    require_whole("episodes", count)
    return np.random.SeedSequence([seed, *purpose.encode()]).generate_state(count).tolist()


def play(envs: Sequence[Env], seeds: Sequence[int], actor: Actor) -> Iterator[Tick]:
    """Play one episode in each environment."""
    space = envs[0].observation_space
    first = [env.reset(seed=seed)[0] for env, seed in zip(envs, seeds, strict=True)]
    observations = encode(space, stack(space, first))
    episodes, rewards, dropped = (
        np.arange(len(envs)),
        np.zeros(len(envs)),
        np.zeros(len(envs), bool),
    )
    for _ in range(MAX_EPISODE_STEPS):
        actions = actor.act(observations, rewards, dropped)
        results = [envs[i].step(a.copy()) for i, a in zip(episodes.tolist(), actions, strict=True)]
        following, earned, terminated, truncated, infos = zip(*results, strict=True)
        tick = Tick(
            episodes,
            observations,
            actions,
            np.array(earned, np.float64).reshape(-1),
            encode(space, stack(space, following)),
            np.array(terminated, bool),
        )
        yield tick
        observations, rewards = tick.next_observations, tick.rewards
        dropped = np.array([DROPPED in info and info[DROPPED] for info in infos], bool)
        if any(terminated) or any(truncated):
            running = ~(tick.terminated | np.array(truncated, bool))
            if not running.any():
                return
            episodes, observations, rewards, dropped = (
                a[running] for a in (episodes, observations, rewards, dropped)
            )
            actor.keep(running)
    raise InputError(
        f"An episode ran for {MAX_EPISODE_STEPS:,} steps without ending. Give the environment a "
        "time limit, as in gymnasium.make(..., max_episode_steps=1000)."
    )


def play_batches(
    simulators: Simulators,
    policy: "Policy",
    seeds: Sequence[int],
    target_return: float | None,
    wrap: Callable[[Env], Env] = lambda env: env,
    explore: bool = False,
) -> Iterator[Iterator[Tick]]:
    """Play an episode for each seed, in as few batches as the policy and the simulator allow."""
    env, agent = simulators.first, hasattr(policy, "start")
    if target_return is not None and not agent:
        raise InputError("Only a Decision Transformer takes a target_return.")
    # A function may keep state of its own, so it plays one episode at a time.
    envs = [wrap(env) for env in simulators.take(min(len(seeds), MAX_BATCH) if agent else 1)]
    for at in range(0, len(seeds), len(envs)):
        batch = seeds[at : at + len(envs)]
        actor: Actor
        if isinstance(policy, str) or callable(policy):
            actor = FunctionActor(env, policy, batch[0])
        elif agent:
            policy.spaces.check_fits(env)
            actor = policy.start(len(batch), target_return, batch[0], explore)
        else:
            raise InputError(f"A policy is an agent, a function or 'random'; got {policy!r:.60}.")
        yield play(envs[: len(batch)], batch, actor)


def collect(ticks: Iterable[Tick]) -> list[Episode]:
    """Untangle the steps of episodes that were played side by side."""
    steps = Tick(*map(np.concatenate, zip(*ticks, strict=True)))
    order = np.argsort(steps.episodes, kind="stable")
    return [
        Episode(
            steps.observations[rows],
            steps.actions[rows],
            steps.rewards[rows],
            bool(steps.terminated[rows[-1]]),
            steps.next_observations[rows[-1]].copy(),
        )
        for rows in np.split(order, np.cumsum(np.bincount(steps.episodes))[:-1])
    ]


def as_dataset(episodes: list[Episode], simulators: Simulators, name: str) -> Dataset:
    env = simulators.first
    data = from_episodes(episodes, env.observation_space, env.action_space, simulators.task)
    return replace(data, name=name)


class FunctionActor:
    """Plays one episode with a function of the observation, or with "random" actions."""

    def __init__(self, env: Env, policy: Callable[[Any], Any] | str, seed: int) -> None:
        self.env = env
        env.action_space.seed(seed + 1)  # the environment itself draws from `seed`
        if isinstance(policy, str) and policy != "random":
            raise InputError(f"The only policy with a name is 'random'; got {policy!r}.")
        self.policy = policy if callable(policy) else lambda _: env.action_space.sample()

    def act(self, observations: Array, rewards: Array, dropped: Array | None) -> Array:
        space = self.env.action_space
        action = self.policy(unbatch(decode(self.env.observation_space, observations.copy()), 0))
        if np.size(action) != np.prod(space.shape or ()) or not np.isfinite(action).all():
            raise InputError(f"The policy returned {action!r:.60}, which is not in {space}.")
        return np.array(action, space.dtype).reshape(1, *space.shape or ())

    def keep(self, running: Array) -> None:
        """There is nothing to forget."""
