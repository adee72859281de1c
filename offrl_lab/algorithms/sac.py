"""Soft Actor-Critic (Haarnoja et al., 2018): the online learner that made the built-in data.

It does nothing about being offline, so training it on a fixed log shows what goes wrong.
"""

from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from offrl_lab.algorithms.actor_critic import ActorCritic, ActorCriticConfig
from offrl_lab.algorithms.base import Metrics
from offrl_lab.data.batches import Shapes, Steps, Windows
from offrl_lab.nets.critics import TwinCritic
from offrl_lab.nets.gaussian import SquashedGaussian
from offrl_lab.nets.mlp import mlp
from offrl_lab.nets.optimiser import Optimiser


class SAC(ActorCritic):
    Config = ActorCriticConfig
    presets: ClassVar[dict[str, dict[str, Any]]] = {"paper": ActorCritic.PUBLISHED}

    def __init__(
        self, config: ActorCriticConfig, shapes: Shapes, critic: type[TwinCritic] = TwinCritic
    ) -> None:
        actor = mlp(shapes.observations, config.actor_hidden, 2 * shapes.actions)
        super().__init__(config, shapes, critic)
        self.actor = actor
        self.log_temperature = nn.Parameter(torch.zeros(()))
        self.actor_optimiser = Optimiser(
            [*self.actor.parameters(), self.log_temperature], config.actor_rate
        )

    def policy(self, observations: Tensor) -> SquashedGaussian:
        return SquashedGaussian.from_output(self.actor(observations))

    @torch.no_grad()
    def next_value(self, next_observations: Tensor) -> Tensor:
        """The gloomier target critic's value of the policy's next action, plus entropy."""
        action, log_prob = self.policy(next_observations).sample()
        q = self.target(next_observations, action).amin(0)
        return q - self.log_temperature.exp() * log_prob

    def actor_loss(self, batch: Steps) -> tuple[Tensor, Metrics]:
        """Climb the critics, with a reward for entropy that holds it near -1 per dimension."""
        action, log_prob = self.policy(batch.observations).sample()
        q = self.q(batch.observations, action).mean()
        entropy = -log_prob.mean()
        loss = -q - self.log_temperature.detach().exp() * entropy
        temperature_loss = self.log_temperature * (entropy.detach() + self.shapes.actions)
        return loss + temperature_loss, {"actor_loss": loss, "q_policy": q, "entropy": entropy}

    def act(self, history: Windows) -> Tensor:
        return self.policy(history.observations[:, -1]).mode()

    def explore(self, history: Windows) -> Tensor:
        return self.policy(history.observations[:, -1]).sample()[0]
