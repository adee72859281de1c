"""Behaviour cloning: supervised learning of the logged action from the observation."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from offrl_lab.algorithms.base import Algorithm, Metrics
from offrl_lab.algorithms.settings import (
    Count,
    Depth,
    Dropout,
    Layers,
    Positive,
    Schedule,
    Settings,
    Share,
    Size,
    Weight,
)
from offrl_lab.data.batches import Pairs, Shapes, Windows
from offrl_lab.errors import InputError
from offrl_lab.nets.heads import HeadName, make_head
from offrl_lab.nets.images import reader
from offrl_lab.nets.mlp import mlp
from offrl_lab.nets.optimiser import Optimiser


@dataclass(frozen=True)
class BCConfig(Settings):
    steps: Count = 5_000
    warmup: Share = 0.02
    schedule: Schedule = "cosine"
    hidden: Layers = (256, 256)
    rate: Positive = 4e-3
    head: HeadName = "deterministic"  # discrete actions get the likeliest, unless "sampled"
    components: Depth = 5  # Gaussians in the mixture head
    dropout: Dropout = 0.0
    weight_decay: Weight = 0.0
    context: Size = 1  # above 1, the sequence-modelling paper's variant: see `stack_states`


class BC(Algorithm):
    Config = BCConfig
    config: BCConfig
    reads_rewards = False
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "paper": dict(steps=1_000_000, rate=3e-4, warmup=0.0, schedule="constant"),
        "sequence-paper": dict(
            context=20,
            hidden=(128, 128, 128),
            dropout=0.1,
            steps=50_000,
            batch_size=512,
            rate=6e-4,
            weight_decay=1e-4,
            warmup=0.1,
            schedule="constant",
        ),
    }
    image_presets: ClassVar = {
        ("boards", "quick"): dict(hidden=(128,), batch_size=128, rate=3e-3),
        ("screens", "quick"): dict(
            hidden=(128,), steps=3_000, batch_size=32, rate=1e-3, head="sampled"
        ),
    }

    def __init__(self, config: BCConfig, shapes: Shapes) -> None:
        super().__init__(config, shapes)
        self.context = config.context
        self.batches = "pairs" if config.context == 1 else "windows"
        self.head = make_head(config.head, shapes, config.components)
        if shapes.image and config.context > 1:
            raise InputError("BC stacks vectors only. For a context of images, use bc_transformer.")
        self.net = reader(shapes, self.layers)
        self.optimiser = Optimiser(self.parameters(), config.rate, weight_decay=config.weight_decay)

    def layers(self, inputs: int) -> nn.Module:
        config = self.config
        net = mlp(config.context * inputs, config.hidden, self.head.outputs, dropout=config.dropout)
        self.head.start(net[-1])
        return net

    def loss(self, batch: Pairs) -> Tensor:
        """How far the network's actions are from the logged ones. Rewards play no part."""
        return self.head.loss(self.net(batch.observations), batch.actions).mean()

    def update(self, batch: Pairs | Windows) -> Metrics:
        loss = self.loss(batch if isinstance(batch, Pairs) else self.stack_states(batch))
        self.optimiser.minimise(loss)
        return {"action_loss": loss}

    def act(self, history: Windows) -> Tensor:
        pairs = self.stack_states(history) if self.context > 1 else None
        return self.head.act(self.net(pairs.observations if pairs else history.observations[:, -1]))

    def stack_states(self, windows: Windows) -> Pairs:
        """Each window's states side by side, zeros before them, with its last action.

        As in the paper's code, only a window's last action is a target. So an episode's first
        `context - 1` steps are never trained on, and its final step is `context` times too often.
        """
        lengths = windows.mask.sum(1).long()
        rows = torch.arange(len(lengths), device=lengths.device)
        padded = F.pad(windows.observations, (0, 0, self.context, 0))
        recent = lengths[:, None] + torch.arange(self.context, device=lengths.device)
        return Pairs(padded[rows[:, None], recent].flatten(1), windows.actions[rows, lengths - 1])
