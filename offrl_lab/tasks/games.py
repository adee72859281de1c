"""The games' names, and the Atari screen's preparation. Neither needs a simulator."""

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray
from PIL import Image

MINATAR = {
    game: f"offrl_lab/MinAtar-{game.title().replace('-', '')}-v0"
    for game in ("breakout", "seaquest", "asterix", "space-invaders")
}
ATARI = {
    game: f"offrl_lab/Atari-{game.title()}-v0" for game in ("breakout", "qbert", "seaquest", "pong")
}
ANY_ATARI = "offrl_lab/Atari-v0"  # takes game=
CONSOLE = (210, 160, 3)
SCREEN = gym.spaces.Box(0, 255, (84, 84), np.uint8)


def screen(frame: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A console's frame, grey or in colour, averaged down to 84 by 84 greys."""
    return np.array(Image.fromarray(frame).convert("L").resize((84, 84), Image.Resampling.BOX))
