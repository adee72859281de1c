"""Images as networks read them. They are stored once, as bytes, and stacked only when drawn."""

import numpy as np

from offrl_lab.data.dataset import Dataset
from offrl_lab.data.spaces import STACK, Array


def planes(frames: Array, earlier: Array | None = None) -> Array:
    """A batch of frames with axes (frame, channel, height, width).

    One grey frame shows no motion, so each joins the `earlier` stack, or at an episode's start is
    repeated. Frames that have channels of their own are not stacked.
    """
    if frames.ndim > 3:
        return np.moveaxis(frames, -1, 1)
    if earlier is None:
        return frames[:, None].repeat(STACK, 1)
    return np.concatenate([earlier[:, 1:], frames[:, None]], 1)


class Frames:
    """A dataset's images by row, as `planes` would have given them. The finals' rows come last."""

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.before = np.concatenate([np.arange(data.n_steps) - 1, data.ends - 1])
        self.before[data.starts] = data.starts

    def __getitem__(self, rows: Array) -> Array:
        if self.data.observations.ndim > 3:
            return np.moveaxis(self._stored(rows), -1, -3)
        stack = [rows]
        while len(stack) < STACK:
            stack.insert(0, self.before[stack[0]])
        return self._stored(np.stack(stack, -1))

    def _stored(self, rows: Array) -> Array:
        frames = self.data.observations.take(rows, 0, mode="clip")
        final = rows >= self.data.n_steps
        frames[final] = self.data.final_observations[rows[final] - self.data.n_steps]
        return frames
