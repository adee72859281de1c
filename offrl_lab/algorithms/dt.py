"""The Decision Transformer (Chen et al., 2021): imitation that is told how the episode went."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn

from offrl_lab.algorithms.bc_transformer import BCTransformer, TransformerConfig
from offrl_lab.algorithms.settings import Positive, Real
from offrl_lab.data.batches import Shapes, Windows
from offrl_lab.data.dataset import Dataset


@dataclass(frozen=True)
class DTConfig(TransformerConfig):
    target_return: Real | None = None  # what to ask for when acting. None: the data's best
    return_scale: Positive | None = None  # multiplies returns. None: makes their mean size 1


class DecisionTransformer(BCTransformer):
    Config = DTConfig
    reads_rewards = True
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "paper": dict(
            steps=50_000,
            batch_size=512,
            context=20,
            layers=3,
            width=128,
            dropout=0.1,
            published_start=True,
            rate=6e-4,
            warmup=0.1,
            schedule="constant",
            return_scale=0.001,
            horizon=1_000,
        )
    }
    image_presets: ClassVar = {
        key: changes | {"return_scale": None}
        for key, changes in BCTransformer.image_presets.items()
    }

    def __init__(self, config: DTConfig, shapes: Shapes) -> None:
        super().__init__(config, shapes)
        self.embed_return = nn.Linear(1, config.width)
        self.optimiser.parameters += self.embed_return.parameters()

    @classmethod
    def prepare(cls, config: DTConfig, data: Dataset) -> tuple[DTConfig, Dataset]:
        if config.target_return is None:
            config = replace(config, target_return=float(data.returns.max()))
        if config.return_scale is None:
            size = float(np.abs(data.returns_to_go()).mean())
            config = replace(config, return_scale=1 / (size or 1.0))
        return super().prepare(config, data)

    def tokens(self, windows: Windows) -> list[Tensor]:
        """Put the return-to-go before each state, so that the action can depend on it."""
        returns = self.config.return_scale * windows.returns_to_go.unsqueeze(-1)
        return [self.embed_return(returns), *super().tokens(windows)]
