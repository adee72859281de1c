"""Conversions between a task's own observations and actions and the arrays that we store."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Tuple
from numpy.typing import NDArray

from offrl_lab.errors import InputError

Array = NDArray[Any]
Space = gym.Space[Any]
MAX_CHOICES = 100_000
STACK = 4  # grey frames that a network sees at once


def numbers(name: str, values: Any) -> Array:
    """`values` as an array of numbers with one row for each step."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"The rows of {name} do not all have the same shape.") from error
    if array.dtype.kind not in "biuf" or array.ndim == 0:
        raise InputError(f"{name} must hold numbers, a row for each step; got {values!r:.60}.")
    return array


def is_image(space: Space) -> bool:
    return isinstance(space, Box) and space.dtype == np.uint8 and len(space.shape) > 1


def _parts(space: Dict | Tuple) -> list[tuple[Any, Space]]:
    """A compound space's members in the one stored order: by key, or by position."""
    return sorted(space.spaces.items()) if isinstance(space, Dict) else list(enumerate(space))


def stack(space: Space, observations: Sequence[Any]) -> Any:
    """Copy single observations into the batch that `encode` takes."""
    if not isinstance(space, Dict | Tuple):
        return np.array(observations)
    try:
        return {key: stack(part, [o[key] for o in observations]) for key, part in _parts(space)}
    except (KeyError, IndexError, TypeError) as error:
        raise InputError(f"An observation must have every part of {space}.") from error


def encode(space: Space, batch: Any, name: str = "observations") -> Array:
    """A batch of observations as float32 rows. Images keep their shape and stay uint8."""
    if isinstance(space, Dict | Tuple):
        rows = []
        for key, part in _parts(space):
            try:
                values = batch[key]
            except (KeyError, IndexError, TypeError) as error:
                raise InputError(f"The task's {name} have a part {key!r}; these do not.") from error
            encoded = encode(part, values, f"{name}[{key!r}]")
            rows.append(encoded.reshape(len(encoded), _width(encoded)))
        if len({len(part) for part in rows}) > 1:
            raise InputError(f"The parts of {name} differ in length: {[len(r) for r in rows]}.")
        return np.concatenate(rows, axis=1, dtype=np.float32)
    if space.shape is None:
        raise InputError(f"{name} must be numbers, but the task's are {space}.")
    array = numbers(name, batch)
    if isinstance(space, Discrete):
        return np.eye(int(space.n), dtype=np.float32)[_choices(space, array, name)]
    if array.shape[1:] != space.shape and (
        is_image(space) or _width(array) != math.prod(space.shape)
    ):
        raise InputError(f"{name} have shape {array.shape[1:]}, but the task's have {space.shape}.")
    if is_image(space):
        if array.dtype != np.uint8:
            raise InputError(f"The task's {name} are uint8 images, but these are {array.dtype}.")
        return array
    with np.errstate(over="ignore"):  # it becomes infinite, which is refused with its row
        return array.reshape(len(array), _width(array)).astype(np.float32, copy=False)


def decode(space: Space, rows: Array) -> Any:
    """The inverse of `encode`."""
    if isinstance(space, Dict | Tuple):
        parts = _parts(space)
        edges = np.cumsum([_encoded_width(part) for _, part in parts])[:-1]
        pieces = zip(parts, np.split(rows, edges, axis=1), strict=True)
        decoded = {key: decode(part, piece) for (key, part), piece in pieces}
        return decoded if isinstance(space, Dict) else tuple(decoded.values())
    if isinstance(space, Discrete):
        return rows.argmax(1) + space.start
    return rows.reshape(len(rows), *space.shape or ()).astype(space.dtype, copy=False)


def unbatch(batch: Any, row: int) -> Any:
    """One observation of a decoded batch, in the form that the task gave it."""
    if isinstance(batch, dict):
        return {key: unbatch(part, row) for key, part in batch.items()}
    return tuple(unbatch(part, row) for part in batch) if isinstance(batch, tuple) else batch[row]


def _width(array: Array) -> int:
    return math.prod(array.shape[1:])


def _encoded_width(space: Space) -> int:
    if isinstance(space, Dict | Tuple):
        return sum(_encoded_width(part) for _, part in _parts(space))
    return int(space.n if isinstance(space, Discrete) else np.prod(space.shape or ()))


def _choices(space: "Discrete[Any]", array: Array, name: str) -> Array:
    """Discrete values, counted from zero."""
    if _width(array) != 1:
        raise InputError(f"{name} have shape {array.shape[1:]}, but the task's are {space}.")
    values = array.reshape(-1) - space.start
    bad = np.flatnonzero(~((values >= 0) & (values < space.n) & (values == np.floor(values))))
    if len(bad):
        raise InputError(f"{name} has {array[bad[0]]} on row {bad[0]}, which is not in {space}.")
    return values.astype(np.int64)


def observation_space_of(batch: Any, name: str = "observations") -> Space:
    """The space of observations that came with no task."""
    if isinstance(batch, Mapping):
        return Dict({k: observation_space_of(v, f"{name}[{k!r}]") for k, v in batch.items()})
    array = numbers(name, batch)
    if array.dtype == np.uint8 and array.ndim > 2:
        return Box(0, 255, array.shape[1:], np.uint8)
    return Box(-np.inf, np.inf, array.shape[1:] or (1,), np.float32)


def action_space_of(actions: Array, stated: Space | None = None) -> Space:
    """The stated space, with whatever it leaves open taken from the logged actions."""
    if stated is None:
        if actions.dtype.kind != "f" and _width(actions) == 1:
            choices = int(actions.max()) - int(actions.min()) + 1
            if choices > MAX_CHOICES:
                raise InputError(
                    f"Integer actions are taken as choices, and these span {choices:,}; the limit "
                    f"is {MAX_CHOICES:,}. If they are amounts, give them as floats."
                )
            return Discrete(choices, start=int(actions.min()))
        stated = Box(-np.inf, np.inf, actions.shape[1:] or (1,))
    if isinstance(stated, Discrete):
        return stated
    if not isinstance(stated, Box):
        raise InputError(f"Actions must be continuous (Box) or Discrete; got {stated}.")
    if stated.is_bounded():
        return stated
    seen = encode(stated, actions, "actions").reshape(-1, *stated.shape)
    low = np.where(stated.bounded_below, stated.low, np.minimum(seen.min(0), stated.high))
    high = np.where(stated.bounded_above, stated.high, np.maximum(seen.max(0), low))
    return Box(low.astype(np.float32), high.astype(np.float32))


@dataclass(frozen=True)
class Spaces:
    """A task's observation and action spaces. Continuous actions always have finite bounds."""

    observation: Space
    action: Any  # a Box or a Discrete

    @property
    def discrete(self) -> bool:
        return isinstance(self.action, Discrete)

    @property
    def sizes(self) -> tuple[int, int]:
        """Numbers in a stored observation, and an action's dimensions or choices."""
        return _encoded_width(self.observation), _encoded_width(self.action)

    @property
    def image(self) -> tuple[int, ...] | None:
        """If observations are images, the channels, height and width that a network is given."""
        if not is_image(self.observation):
            return None
        height, width, *channels = self.observation.shape or ()
        return (*(channels or [STACK]), height, width)

    def encode_actions(self, actions: Any) -> Array:
        """Actions in the task's units: float32 rows, or one integer each."""
        if self.discrete:
            return _choices(self.action, numbers("actions", actions), "actions") + self.action.start
        return encode(self.action, actions, "actions")

    @cached_property
    def _centre_and_reach(self) -> tuple[Array, Array]:
        low, high = (b.reshape(-1).astype(np.float32) for b in (self.action.low, self.action.high))
        return (high + low) / 2, (high - low) / 2

    def to_unit(self, actions: Array) -> Array:
        """Stored actions as networks see them: in [-1, 1], or counted from zero."""
        if self.discrete:
            return actions - self.action.start
        centre, reach = self._centre_and_reach
        unit = actions - centre
        unit /= np.where(reach > 0, reach, 1)
        return unit.clip(-1, 1, out=unit)

    def from_unit(self, actions: Array) -> Array:
        """A network's actions as the task takes them."""
        if self.discrete:
            return actions + self.action.start
        centre, reach = self._centre_and_reach
        scaled = (centre + reach * actions).reshape(-1, *self.action.shape)
        return scaled.clip(self.action.low, self.action.high).astype(self.action.dtype)

    def check_fits(self, env: "gym.Env[Any, Any]") -> None:
        """Refuse a simulator whose observations or actions have another size or kind."""
        other = Spaces(env.observation_space, env.action_space)
        if str(self) != str(other):
            raise InputError(f"The task has {other}, but the data had {self}.")

    def __str__(self) -> str:
        observations, actions = self.sizes
        kind = f"{actions} discrete actions" if self.discrete else f"actions of size {actions}"
        if self.image:
            return f"images of {' by '.join(map(str, self.observation.shape or ()))}, {kind}"
        return f"observations of size {observations}, {kind}"

    def to_json(self) -> dict[str, Any]:
        from minari.serialization import serialize_space

        return {name: serialize_space(getattr(self, name)) for name in ("observation", "action")}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Spaces":
        from minari.serialization import deserialize_space

        return cls(deserialize_space(fields["observation"]), deserialize_space(fields["action"]))
