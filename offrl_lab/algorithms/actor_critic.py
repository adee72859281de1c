"""The skeleton that SAC, CQL, TD3+BC, IQL and Fisher-BRC share.

Two critics learn by Bellman backups, and an actor learns from the critics. The algorithms differ
in how they value the next state, what they add to the critics' loss, and what the actor wants.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

from torch import Tensor

from offrl_lab.algorithms.base import Algorithm, Metrics, td_target
from offrl_lab.algorithms.settings import Count, Layers, Positive, Settings, Share
from offrl_lab.data.batches import Shapes, Steps
from offrl_lab.nets.critics import Target, TwinCritic
from offrl_lab.nets.optimiser import Optimiser


@dataclass(frozen=True)
class ActorCriticConfig(Settings):
    actor_hidden: Layers = (128, 128)
    critic_hidden: Layers = (128, 128)
    layer_norm: bool = True  # in the critics
    actor_rate: Positive = 1e-3
    critic_rate: Positive = 2e-3
    discount: Share = 0.99
    tau: Share = 0.02  # how far the targets move towards the networks that they copy
    actor_every: Count = 1  # critic updates for each update of the actor and the targets


class ActorCritic(Algorithm):
    actor_optimiser: Optimiser
    PUBLISHED: ClassVar[dict[str, Any]] = dict(  # what most of the papers have in common
        steps=1_000_000,
        batch_size=256,
        schedule="constant",
        actor_hidden=(256, 256),
        critic_hidden=(256, 256),
        layer_norm=False,
        actor_rate=3e-4,
        critic_rate=3e-4,
        tau=0.005,
    )

    def __init__(
        self, config: ActorCriticConfig, shapes: Shapes, critic: type[TwinCritic] = TwinCritic
    ) -> None:
        super().__init__(config, shapes)
        self.critic = critic(
            shapes.observations, shapes.actions, config.critic_hidden, config.layer_norm
        )
        self.target = Target(self.critic)
        self.critic_optimiser = Optimiser(self.critic.parameters(), config.critic_rate)

    def next_value(self, next_observations: Tensor) -> Tensor:
        """What the next states are worth, with no gradient."""
        raise NotImplementedError

    def actor_loss(self, batch: Steps) -> tuple[Tensor, Metrics]:
        raise NotImplementedError

    def critic_loss(self, batch: Steps) -> tuple[Tensor, Metrics]:
        q = self.critic(batch.observations, batch.actions)
        return self.bellman_error(batch, q, self.next_value(batch.next_observations))

    def bellman_error(self, batch: Steps, q: Tensor, next_value: Tensor) -> tuple[Tensor, Metrics]:
        """Each critic's mean squared distance from the backup, summed over the two."""
        target = td_target(batch, next_value, self.config.discount)
        loss = (q - target).square().mean(1).sum()
        return loss, {"td_loss": loss, "q_data": q.mean()}

    def update(self, batch: Steps) -> Metrics:
        loss, metrics = self.critic_loss(batch)
        self.critic_optimiser.minimise(loss)
        self.updates += 1
        if self.updates % self.config.actor_every == 0:
            loss, actor_metrics = self.actor_loss(batch)
            self.actor_optimiser.minimise(loss)
            self.move_targets()
            metrics |= actor_metrics
        return metrics

    def move_targets(self) -> None:
        self.target.follow(self.config.tau)

    def q(self, observations: Tensor, actions: Tensor) -> Tensor:
        """The gloomier critic's estimate."""
        return self.critic(observations, actions).min(0).values
