"""MinAtar (Young and Tian, 2019): Atari games redrawn on a board of 10 by 10 squares."""

from typing import Any

import gymnasium as gym
import minatar
import numpy as np
from numpy.typing import NDArray

from offrl_lab.tasks.games import MINATAR

TIME_LIMIT = 1_000
Board = NDArray[np.uint8]


class MinAtar(gym.Env[Board, Any]):
    """Each kind of object has a channel, which is 255 where there is one.

    As is usual for these games, a tenth of the actions are replaced by the one before.
    """

    def __init__(self, game: str) -> None:
        self.game = minatar.Environment(game)
        self.moves = self.game.minimal_action_set()
        self.observation_space = gym.spaces.Box(0, 255, self.game.state_shape(), np.uint8)
        self.action_space = gym.spaces.Discrete(len(self.moves))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Board, dict[str, Any]]:
        super().reset(seed=seed)
        self.game.seed(int(self.np_random.integers(2**32)))
        self.game.reset()
        self.game.last_action = 0
        return self._board(), {}

    def step(self, action: Any) -> tuple[Board, float, bool, bool, dict[str, Any]]:
        reward, over = self.game.act(self.moves[int(action)])
        return self._board(), float(reward), bool(over), False, {}

    def _board(self) -> Board:
        return self.game.state() * np.uint8(255)


for name, task in MINATAR.items():
    game = {"game": name.replace("-", "_")}
    gym.register(task, f"{__name__}:MinAtar", max_episode_steps=TIME_LIMIT, kwargs=game)
