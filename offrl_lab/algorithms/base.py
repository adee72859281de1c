"""What every algorithm provides to the training loop and to the agent that acts with it."""

import math
from typing import Any, ClassVar, Literal

from torch import Tensor, nn

from offrl_lab.algorithms.settings import Settings
from offrl_lab.data.batches import Shapes, Steps, Windows
from offrl_lab.data.dataset import Dataset
from offrl_lab.errors import InputError
from offrl_lab.nets.optimiser import Optimiser

Metrics = dict[str, Tensor]


class Algorithm(nn.Module):
    """Networks, losses and a rule for acting. It knows nothing of loops, files or devices."""

    Config: ClassVar[type[Settings]]
    presets: ClassVar[dict[str, dict[str, Any]]] = {}  # changes from the defaults, `quick`
    # For algorithms that read images: further changes, by the family of images and the preset.
    image_presets: ClassVar[dict[tuple[str, str], dict[str, Any]] | None] = None
    batches: Literal["pairs", "steps", "windows"] = "steps"  # what `update` is given
    reads_rewards = True
    context = 1  # steps in a window
    updates = 0  # a counter, for algorithms that do some things less often than others

    def __init__(self, config: Any, shapes: Shapes) -> None:
        super().__init__()
        self.config = config
        self.shapes = shapes

    @classmethod
    def prepare(cls, config: Any, data: Dataset) -> tuple[Any, Dataset]:
        """Before training, fill in settings that depend on the data, or choose part of it."""
        return config, data

    @property
    def acting_context(self) -> int:
        """Steps that `act` is given, if the episode has had so many."""
        return self.context

    def draw(self, sampler: Any) -> Any:
        """The next batch."""
        return sampler.sample(self.config.batch_size)

    def update(self, batch: Any) -> Metrics:
        """Learn from one batch, and return the numbers worth plotting."""
        raise NotImplementedError

    def act(self, history: Windows) -> Tensor:
        """Choose an action for the last step of each window."""
        raise NotImplementedError

    def explore(self, history: Windows) -> Tensor:
        """As `act`, for algorithms that go on to gather data of their own."""
        raise NotImplementedError

    def q(self, observations: Tensor, actions: Tensor) -> Tensor:
        """The estimated value of each action, for algorithms that learn one."""
        raise InputError(f"{type(self).__name__} learns no Q-function.")

    def set_progress(self, progress: float) -> None:
        """Set the learning rates for a point in training, between 0 and 1."""
        factor = min(1.0, progress / self.config.warmup) if self.config.warmup else 1.0
        if self.config.schedule == "cosine":
            factor *= self.decay(progress)
        for optimiser in self.optimisers().values():
            optimiser.schedule = factor

    def decay(self, progress: float) -> float:
        return cosine(progress)

    def optimisers(self) -> dict[str, Optimiser]:
        return {name: part for name, part in vars(self).items() if isinstance(part, Optimiser)}

    def training_state(self) -> dict[str, Tensor]:
        """Every tensor that learning changes, sharing memory with the networks and optimisers."""
        state = self.state_dict(prefix="nets.")
        for name, optimiser in self.optimisers().items():
            for kind, tensors in optimiser.start().items():
                state |= {f"{name}.{kind}.{i}": tensor for i, tensor in enumerate(tensors)}
        return state


def cosine(progress: float) -> float:
    """Half a cosine wave, falling from 1 to 0."""
    return (1 + math.cos(math.pi * progress)) / 2


def td_target(batch: Steps, next_value: Tensor, discount: float) -> Tensor:
    """The Bellman backup. Nothing follows a termination, but a time-out still has a future."""
    return batch.rewards + discount * (1 - batch.terminals) * next_value
