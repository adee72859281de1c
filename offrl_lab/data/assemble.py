"""From raw rows or episodes to a `Dataset`. Every source of data is validated here."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from offrl_lab.data.dataset import Dataset, Episode
from offrl_lab.data.ends import Outline, find_ends, find_finals, find_terminations, split_dones
from offrl_lab.data.spaces import (
    Array,
    Space,
    Spaces,
    action_space_of,
    encode,
    numbers,
    observation_space_of,
)
from offrl_lab.errors import InputError, require_whole
from offrl_lab.tasks.task import EnvLike, Simulators, Task


def from_rows(
    observations: Any,
    actions: Any,
    rewards: Any = None,
    terminals: Any = None,
    timeouts: Any = None,
    next_observations: Any = None,
    *,
    dones: Any = None,
    env: EnvLike | None = None,
    time_limit: int | None = None,
    ends: str | None = None,
    outline: Outline | None = None,
    notes: Sequence[str] = (),
) -> Dataset:
    """Find the episodes in flat arrays, as `Dataset.from_arrays` describes, without copying."""
    task, action_space, notes = None, None, list(notes)
    if time_limit is not None:
        require_whole("time_limit", time_limit)
    if env is None:
        space = observation_space_of(observations)
    else:
        with Simulators(env) as simulators:
            task, time_limit = simulators.task, time_limit or simulators.time_limit
            space, action_space = simulators.first.observation_space, simulators.first.action_space

    columns = {"observations": encode(space, observations), "actions": numbers("actions", actions)}
    if rewards is not None:
        columns["rewards"] = _one_number_a_row("rewards", rewards).astype(np.float64)
    for name, flags in (("terminals", terminals), ("timeouts", timeouts), ("dones", dones)):
        if flags is not None:
            columns[name] = _flags(name, flags)
    if next_observations is not None:
        columns["next_observations"] = encode(space, next_observations, "next_observations")
    if columns["actions"].dtype == np.float64:  # check them as they will be stored
        columns["actions"] = encode(observation_space_of(actions), actions).reshape(
            columns["actions"].shape
        )
    check_columns(columns)
    split_dones(columns)

    is_last = find_ends(columns, outline and outline.is_last, time_limit, ends, notes)
    last = np.flatnonzero(is_last)
    rows, stored = last[:0], columns["observations"][:0]
    if "next_observations" in columns:
        rows, stored = last, columns["next_observations"][last]
    elif outline and len(outline.final_rows):
        rows, stored = outline.final_rows, encode(space, outline.finals, "final observations")
        check_columns({"the episodes' final observations": stored})
    final, has_final = find_finals(columns["observations"], is_last, rows, stored)
    terminated = find_terminations(
        columns, last, outline and outline.elapsed, time_limit, ends, notes
    )
    spaces = Spaces(space, action_space_of(columns["actions"], action_space))
    if action_space is None:
        notes.append("No task was given, so the range of actions was taken from the log.")
    data = Dataset(
        observations=columns["observations"].view(),
        actions=spaces.encode_actions(columns["actions"]).view(),
        rewards=columns.get("rewards", np.zeros(len(is_last))),
        lengths=np.diff(last, prepend=-1),
        terminated=terminated,
        final_observations=final,
        has_final=has_final,
        spaces=spaces,
        task=task,
        has_rewards=rewards is not None,
        notes=tuple(notes),
    )
    return _note_stray_actions(data)


def from_episodes(
    episodes: Sequence[Episode], space: Space, action_space: Space, task: Task | None
) -> Dataset:
    """Join episodes whose observations are already encoded."""
    for index, episode in enumerate(episodes):
        steps = {name: getattr(episode, name) for name in ("observations", "actions", "rewards")}
        check_columns(steps, f" of episode {index}")
    if not episodes:
        raise InputError("The data holds no episodes.")
    final = np.stack(
        [
            e.observations[-1] if e.final_observation is None else e.final_observation
            for e in episodes
        ]
    )
    check_columns({"the episodes' final observations": final})
    actions = np.concatenate([e.actions for e in episodes])
    spaces = Spaces(space, action_space_of(actions, action_space))
    rewards = _one_number_a_row("rewards", np.concatenate([e.rewards for e in episodes]))
    data = Dataset(
        observations=np.concatenate([e.observations for e in episodes]),
        actions=spaces.encode_actions(actions),
        rewards=rewards.astype(np.float64),
        lengths=np.array([len(e.rewards) for e in episodes], np.int64),
        terminated=np.array([e.terminated for e in episodes], bool),
        final_observations=final,
        has_final=np.array([e.final_observation is not None for e in episodes]),
        spaces=spaces,
        task=task,
    )
    return _note_stray_actions(data)


def _one_number_a_row(name: str, values: Any) -> Array:
    array = numbers(name, values)
    if array.size != len(array):
        raise InputError(f"{name} must have one number a step, but has shape {array.shape}.")
    return array.reshape(-1)


def _flags(name: str, values: Any) -> Array:
    array = _one_number_a_row(name, values)
    bad = np.flatnonzero((array != 0) & (array != 1))
    if len(bad):
        raise InputError(f"{name} must be 0 or 1, but row {bad[0]} has {array[bad[0]]}.")
    return array.astype(bool)


def check_columns(columns: dict[str, Array], where: str = "") -> None:
    """Refuse arrays that are empty, differ in length, or hold NaN or infinity."""
    lengths = {len(column) for column in columns.values()}
    if len(lengths) > 1:
        counts = ", ".join(f"{name} has {len(column):,}" for name, column in columns.items())
        raise InputError(f"The arrays{where} must have a row for each step, but {counts}.")
    for name, column in columns.items():
        if column.size == 0:
            raise InputError(f"The {name}{where} are empty.")
        if column.dtype.kind == "f" and not np.isfinite(column).all():
            row = np.argwhere(~np.isfinite(column))[0, 0]
            raise InputError(f"Row {row} of {name}{where} is not finite: {column[row]}.")


def _note_stray_actions(data: Dataset) -> Dataset:
    if data.spaces.discrete:
        return data
    low, high = (bound.reshape(-1) for bound in (data.spaces.action.low, data.spaces.action.high))
    slack = 1e-6 * (high - low)
    count = int(((data.actions < low - slack) | (data.actions > high + slack)).sum())
    if not count:
        return data
    note = (
        f"{count:,} of {data.actions.size:,} action values lie outside the task's bounds (they "
        f"span {data.actions.min():.3g} to {data.actions.max():.3g}). Training clips them."
    )
    warnings.warn(note, stacklevel=2)
    return replace(data, notes=(*data.notes, note))
