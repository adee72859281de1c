"""Atari games, prepared as in the sequence-modelling paper. An episode is a whole game."""

from typing import Any

import gymnasium as gym
import numpy as np
from ale_py import ALEInterface, LoggerMode, roms
from numpy.typing import NDArray

from offrl_lab.errors import unknown
from offrl_lab.tasks.games import ANY_ATARI, ATARI, SCREEN, screen

SKIP = 4  # frames for which an action is held
MAX_WAIT = 30  # frames of doing nothing at the start, which is all that varies between games
TIME_LIMIT = 108_000 // SKIP
Screen = NDArray[np.uint8]


class Atari(gym.Env[Screen, Any]):
    """With `sticky`, the console ignores a new action on that share of frames."""

    def __init__(self, game: str, sticky: float = 0.0) -> None:
        if game not in roms.get_all_rom_ids():
            raise unknown("game", game, roms.get_all_rom_ids())
        ALEInterface.setLoggerMode(LoggerMode.Error)
        self.console, self.sticky = ALEInterface(), sticky
        self.console.setFloat("repeat_action_probability", 0.0)  # so that one seed covers all
        self.console.setInt("random_seed", 0)
        self.console.loadROM(str(roms.get_rom_path(game)))
        self.moves, self.switched_on = self.console.getMinimalActionSet(), self.console.cloneState()
        self.observation_space, self.action_space = SCREEN, gym.spaces.Discrete(len(self.moves))
        self.held = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Screen, dict[str, Any]]:
        super().reset(seed=seed)
        self.console.restoreState(self.switched_on)
        self.held = 0
        for _ in range(self.np_random.integers(1, MAX_WAIT + 1)):
            self.console.act(self.moves[0])
        return screen(self.console.getScreenGrayscale()), {}

    def step(self, action: Any) -> tuple[Screen, float, bool, bool, dict[str, Any]]:
        reward, frames = 0.0, []
        for frame, chance in enumerate(self.np_random.random(SKIP)):
            self.held = self.held if chance < self.sticky else int(action)
            reward += self.console.act(self.moves[self.held])
            if frame >= SKIP - 2:  # some sprites are drawn only on every other frame
                frames.append(self.console.getScreenGrayscale())
        return screen(np.maximum(*frames)), reward, self.console.game_over(), False, {}


for task, game in [(ANY_ATARI, {}), *((task, {"game": name}) for name, task in ATARI.items())]:
    gym.register(task, f"{__name__}:Atari", max_episode_steps=TIME_LIMIT, kwargs=game)
