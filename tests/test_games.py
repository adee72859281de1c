"""MinAtar and Atari: the simulators, their datasets, and the grids' account of costs."""

import sys
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import assert_same, train

import offrl_lab as orl
from offrl_lab.catalog.recipes import RECIPES
from offrl_lab.tasks.games import ATARI, MINATAR
from offrl_lab.tasks.task import Task

ale_py = pytest.importorskip("ale_py", reason="needs the atari extra")


def test_a_missing_extra_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "minatar", None)
    monkeypatch.delitem(sys.modules, "offrl_lab.tasks.minatar", raising=False)
    with pytest.raises(orl.InputError, match=r'atari extra: pip install "ale-py.*" "minatar'):
        Task(MINATAR["breakout"]).make()


@pytest.mark.parametrize("task", [*MINATAR.values(), ATARI["pong"]])
def test_a_game_is_a_proper_environment_whatever_it_played_before(task):
    env = Task(task, time_limit=40).make()
    check_env(env.unwrapped, skip_render_check=True)
    assert_same(*(orl.record(env, "random", episodes=1, progress=False) for _ in range(2)))


def test_a_step_is_four_frames_and_shows_the_consoles_screen():
    ours = Task(ATARI["qbert"]).make()
    seen = [ours.reset(seed=0)[0], *(ours.step(3)[0] for _ in range(5))][-1]
    console = ours.unwrapped.console
    assert console.getEpisodeFrameNumber() - 5 * 4 in range(1, 31)
    grey = console.getScreenGrayscale().repeat(2, 0).repeat(21, 1).reshape(84, 5, 84, 40)
    assert np.corrcoef(seen.ravel(), grey.mean((1, 3)).ravel())[0, 1] > 0.97


def test_sticky_actions_lag_and_plain_ones_do_not():
    for sticky, least, most in [(0.0, 0, 0), (0.9, 45, 85)]:  # 0.9 ** 4 of 100 is 66
        env, lagged = Task(ATARI["pong"], {"sticky": sticky}).make().unwrapped, 0
        env.reset(seed=0)
        for _ in range(100):
            asked = 3 if env.held == 2 else 2
            env.step(asked)
            lagged += env.held != asked
        assert least <= lagged <= most


@pytest.mark.parametrize("game", MINATAR)
def test_the_ladder_beats_random_play_which_scores_nothing(game):
    late, replay = (RECIPES[f"minatar-{game}-{x}"].make(5_000, False) for x in ("late", "replay"))
    assert late.scores.mean() > 30 and replay.scores.mean() > 5
    assert orl.evaluate("random", 100, env=late.task.id).score == pytest.approx(0, abs=5)


@pytest.mark.parametrize(
    "game, least", [("breakout", 8), ("qbert", 1_000), ("seaquest", 300), ("pong", -19)]
)
def test_each_atari_game_runs_end_to_end_and_its_script_beats_random_play(game, least):
    data = orl.load(f"atari-{game}-late", size=1, progress=False)
    assert data.returns[0] >= least and data.task == Task(ATARI[game])  # so none are sticky
    assert data.observations.nbytes == data.n_steps * 84 * 84
    agent = train("dt", data, steps=2, batch_size=4)
    short = replace(data.task, time_limit=5)
    assert orl.evaluate(agent, 1, env=short.make).lengths.tolist() == [5]


def test_minaris_atari_data_gets_our_screens_and_task(tmp_path):
    gym.register_envs(ale_py)
    env = gym.make("ALE/Pong-v5", max_episode_steps=6, repeat_action_probability=0)
    raw = orl.record(env, "random", episodes=2, progress=False)
    data = orl.load(raw.to_minari("atari/pong/made-up-v0", tmp_path))
    assert data.observations.shape == (12, 84, 84) and data.task == Task(ATARI["pong"])
    assert data.actions.tolist() == raw.actions.tolist()
    ours = data.task.make()
    ours.reset(seed=0)
    assert np.median(data.observations[-1]) == np.median(ours.step(0)[0])  # the same grey
