"""Fisher-BRC (Kostrikov et al., 2021): a critic that is the log's own policy plus a gentle offset.

Q(s, a) = offset(s, a) + log behaviour(a | s). The second term falls steeply away from the logged
actions, and a penalty keeps the offset too flat to cancel that fall.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from offrl_lab.algorithms.actor_critic import ActorCritic, ActorCriticConfig
from offrl_lab.algorithms.base import Metrics
from offrl_lab.algorithms.sac import SAC
from offrl_lab.algorithms.settings import (
    Count,
    Depth,
    Positive,
    Real,
    Schedule,
    Share,
    Size,
    Weight,
)
from offrl_lab.data.batches import Shapes, Steps
from offrl_lab.nets.gaussian import SquashedMixture
from offrl_lab.nets.mlp import mlp
from offrl_lab.nets.optimiser import Optimiser


@dataclass(frozen=True)
class FisherBRCConfig(ActorCriticConfig):
    steps: Count = 18_000  # of both stages together
    batch_size: Size = 128
    schedule: Schedule = "cosine"
    actor_rate: Positive = 3e-3
    critic_rate: Positive = 3e-3
    tau: Share = 0.05
    actor_every: Count = 2
    behaviour_share: Share = 0.3  # the part of training that first fits the behaviour model
    behaviour_rate: Positive = 4e-3
    # Gaussians in the behaviour model. In a short run, spare ones can trap the actor.
    components: Depth = 1
    penalty: Weight = 0.1  # on the offset's slope
    reward_bonus: Real = 5.0  # added to every reward, which favours staying alive


class FisherBRC(SAC):
    Config = FisherBRCConfig
    config: FisherBRCConfig
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "paper": ActorCritic.PUBLISHED
        | dict(
            steps=2_000_000,
            actor_every=1,
            behaviour_share=0.5,
            behaviour_rate=1e-3,
            components=5,
            actor_hidden=(256, 256, 256),
            critic_hidden=(256, 256, 256),
            normalise=False,
        )
    }

    def __init__(self, config: FisherBRCConfig, shapes: Shapes) -> None:
        super().__init__(config, shapes)  # here `critic` and `target` are the offsets
        outputs = SquashedMixture.outputs(shapes.actions, config.components)
        self.behaviour_net = mlp(shapes.observations, config.actor_hidden, outputs)
        self.behaviour_log_temperature = nn.Parameter(torch.zeros(()))
        self.behaviour_optimiser = Optimiser(
            [*self.behaviour_net.parameters(), self.behaviour_log_temperature],
            config.behaviour_rate,
        )
        self.fitting_behaviour = True

    def behaviour(self, observations: Tensor) -> SquashedMixture:
        return SquashedMixture.from_output(self.behaviour_net(observations), self.config.components)

    def behaviour_loss(self, batch: Steps) -> tuple[Tensor, Metrics]:
        """Fit the logged actions by likelihood, keeping the entropy near -1 per dimension."""
        behaviour, log_temperature = (
            self.behaviour(batch.observations),
            self.behaviour_log_temperature,
        )
        misfit, entropy = -behaviour.log_prob(batch.actions).mean(), behaviour.entropy().mean()
        loss = misfit - log_temperature.detach().exp() * entropy
        temperature_loss = log_temperature.exp() * (entropy.detach() + self.shapes.actions)
        return loss + temperature_loss, {"behaviour_loss": misfit}

    def q(self, observations: Tensor, actions: Tensor) -> Tensor:
        return super().q(observations, actions) + self.behaviour(observations).log_prob(actions)

    @torch.no_grad()
    def next_value(self, next_observations: Tensor) -> Tensor:
        action, _ = self.policy(next_observations).sample()
        offset = self.target(next_observations, action).amin(0)
        return offset + self.behaviour(next_observations).log_prob(action)

    def critic_loss(self, batch: Steps) -> tuple[Tensor, Metrics]:
        """The Bellman error, plus the offsets' squared slopes at the policy's actions."""
        with torch.no_grad():
            log_behaviour = self.behaviour(batch.observations).log_prob(batch.actions)
            action, _ = self.policy(batch.observations).sample()
        q = self.critic(batch.observations, batch.actions) + log_behaviour
        batch = batch._replace(rewards=batch.rewards + self.config.reward_bonus)
        loss, metrics = self.bellman_error(batch, q, self.next_value(batch.next_observations))
        slope = self.critic.slopes(batch.observations, action).square().sum((0, -1)).mean()
        return loss + self.config.penalty * slope, metrics | {"slope": slope}

    def update(self, batch: Steps) -> Metrics:
        if not self.fitting_behaviour:
            return super().update(batch)
        loss, metrics = self.behaviour_loss(batch)
        self.behaviour_optimiser.minimise(loss)
        return metrics

    def set_progress(self, progress: float) -> None:
        """Each stage has its own schedule. The first cuts its rate tenfold at 80% and at 90%."""
        share = self.config.behaviour_share
        self.fitting_behaviour = progress < share
        if self.fitting_behaviour:
            cuts = (progress > 0.8 * share) + (progress > 0.9 * share)
            self.behaviour_optimiser.schedule = 0.1**cuts
        else:
            super().set_progress((progress - share) / (1 - share))
