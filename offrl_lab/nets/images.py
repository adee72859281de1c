"""Convolutions that turn images into the vectors that the other networks read."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from offrl_lab.data.batches import Shapes

# Each layer's channels, kernel and stride: DQN's for Atari's screens, and MinAtar's for its boards.
LAYERS = {"screens": ((32, 8, 4), (64, 4, 2), (64, 3, 1)), "boards": ((16, 3, 1),)}


def contrasts(pixels: Tensor) -> Tensor:
    """The newest frame less its mean, after the others' magnified differences from it.

    A ball is a few faint pixels on a bright screen. Shown raw frames, a short run never finds it.
    """
    newest = pixels[:, -1:]
    return torch.cat([4 * (pixels[:, :-1] - newest), newest - newest.mean((2, 3), True)], 1)


class Convolutions(nn.Module):
    """From bytes with axes (..., channel, height, width) to one vector for each image."""

    def __init__(self, channels: int, family: str) -> None:
        super().__init__()
        self.family, self.layers = family, nn.Sequential()
        for outputs, kernel, stride in LAYERS[family]:
            self.layers.extend(
                [nn.Conv2d(channels, outputs, kernel, stride), nn.ReLU(inplace=True)]
            )
            channels = outputs

    def forward(self, images: Tensor) -> Tensor:
        pixels = images.flatten(0, -4) / 255
        pixels = contrasts(pixels) if self.family == "screens" else pixels
        pixels = pixels.contiguous(memory_format=torch.channels_last)
        return self.layers(pixels).movedim(1, -1).reshape(*images.shape[:-3], -1)


def reader(shapes: Shapes, build: Callable[[int], nn.Module]) -> nn.Module:
    """The network that `build` makes for so many inputs, behind convolutions if it reads images."""
    if shapes.image is None:
        return build(shapes.observations)
    convolutions = Convolutions(shapes.image[0], shapes.family)
    return nn.Sequential(convolutions, build(convolutions(torch.zeros(1, *shapes.image)).numel()))
