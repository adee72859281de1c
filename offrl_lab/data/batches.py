"""What an algorithm sees of the data: normalised tensors or images, with actions in [-1, 1]."""

from typing import NamedTuple

from torch import Tensor

from offrl_lab.data.spaces import Spaces

LEAST_SCREEN = 36  # pixels a side. Smaller images would vanish under DQN's strides


class Shapes(NamedTuple):
    """The sizes that networks are built to. `actions` counts dimensions, or choices if discrete."""

    observations: int
    actions: int
    discrete: bool = False
    image: tuple[int, ...] | None = None  # channels, height and width

    @classmethod
    def of(cls, spaces: Spaces) -> "Shapes":
        return cls(*spaces.sizes, spaces.discrete, spaces.image)

    @property
    def family(self) -> str:
        """The kind of observation, which decides the convolutions and the presets."""
        if self.image is None:
            return "vectors"
        return "screens" if min(self.image[1:]) >= LEAST_SCREEN else "boards"


class Pairs(NamedTuple):
    """Observations with the actions taken at them."""

    observations: Tensor
    actions: Tensor


class Steps(NamedTuple):
    """Transitions. `terminals` is 1 where the task ended the episode, and 0 at a time-out."""

    observations: Tensor
    actions: Tensor
    rewards: Tensor
    next_observations: Tensor
    terminals: Tensor


class Windows(NamedTuple):
    """Consecutive steps of one episode, with axes (batch, time, ...).

    A window that meets its episode's end is padded on the right, where `mask` is 0. Causal
    attention never looks right, so padding needs masking only in the loss. `spans` says how many
    steps old each observation and return-to-go is: 0 unless its frame was dropped.
    """

    observations: Tensor
    actions: Tensor
    returns_to_go: Tensor
    timesteps: Tensor
    mask: Tensor
    spans: Tensor

    @classmethod
    def of(cls, observations: Tensor) -> "Windows":
        """Windows of one step, for a policy that reads nothing but the observation."""
        return cls(observations[:, None], *[observations.new_empty(0)] * 5)
