"""A policy as a `torch.export` program, in the task's own units."""

import copy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from offrl_lab.data.batches import Windows
from offrl_lab.errors import InputError
from offrl_lab.files import PathLike, atomic
from offrl_lab.training.agent import Agent


class Policy(nn.Module):
    """From a batch of flat observations to a batch of actions."""

    mean: Tensor
    std: Tensor
    low: Tensor
    high: Tensor

    def __init__(self, agent: Agent) -> None:
        super().__init__()
        self.nets, space = copy.deepcopy(agent.algorithm).cpu().eval(), agent.spaces.action
        self.discrete, self.shape = agent.spaces.discrete, space.shape
        bounds = (
            (space.start, space.start + space.n - 1) if self.discrete else (space.low, space.high)
        )
        kind = np.int64 if self.discrete else np.float32
        for name, array in agent.normaliser._asdict().items():
            self.register_buffer(name, torch.tensor(array))
        for name, bound in zip(("low", "high"), bounds, strict=True):
            self.register_buffer(name, torch.tensor(np.asarray(bound, kind).reshape(-1)))

    def forward(self, observations: Tensor) -> Tensor:
        zeros = torch.zeros_like(observations[:, :1])
        return self.decide(observations[:, None], zeros, zeros, zeros.long(), zeros.long())

    def decide(self, states: Tensor, actions: Tensor, to_go: Tensor, *clocks: Tensor) -> Tensor:
        timesteps, spans = clocks
        states, mask = (states - self.mean) / self.std, torch.ones_like(to_go)
        chosen = self.nets.act(Windows(states, actions, to_go, timesteps, mask, spans))
        if self.discrete:
            return chosen + self.low
        scaled = self.low + (chosen + 1) / 2 * (self.high - self.low)
        return scaled.clamp(self.low, self.high).unflatten(-1, self.shape or (1,))


class SequencePolicy(Policy):
    """From a batch of recent histories, with axes (batch, time, ...), to the next actions."""

    def forward(  # type: ignore[override]
        self, observations: Tensor, actions: Tensor, to_go: Tensor, timesteps: Tensor, spans: Tensor
    ) -> Tensor:
        if self.discrete:
            unit = (actions - self.low).clamp(min=0)  # the newest is only a placeholder
        else:
            unit = 2 * (actions - self.low) / (self.high - self.low).clamp(min=1e-30) - 1
            unit = unit.clamp(-1, 1)
        return self.decide(observations, unit, to_go, timesteps, spans)


def export_agent(agent: Agent, path: PathLike) -> None:
    file = Path(path).expanduser()
    if file.suffix != ".pt2" or file.is_dir():
        raise InputError(f"PyTorch loads an export from a file that ends in .pt2; got {file}.")
    if agent.spaces.image:
        raise InputError("Agents that read images cannot be exported. Use agent.save.")
    nets, axes = agent.algorithm, {0: torch.export.Dim.DYNAMIC}
    examples: tuple[Tensor, ...] = (torch.zeros(2, nets.shapes.observations),)
    if nets.batches == "windows":
        window = (2, min(nets.acting_context, 2))
        actions = torch.zeros(*window, nets.shapes.actions)
        examples = (
            torch.zeros(*window, nets.shapes.observations),
            torch.zeros(window).long() if nets.shapes.discrete else actions,
            torch.zeros(window),
            torch.zeros(window).long(),
            torch.zeros(window).long(),
        )
        axes |= {1: torch.export.Dim.DYNAMIC} if nets.acting_context > 1 else {}
    policy = (SequencePolicy if nets.batches == "windows" else Policy)(agent).requires_grad_(False)
    program = torch.export.export(policy, examples, dynamic_shapes=[axes] * len(examples))
    with atomic(file) as scratch:
        torch.export.save(program, scratch)
