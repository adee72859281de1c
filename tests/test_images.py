"""Learning from images: what a network is shown, in training and in play."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from helpers import train
from hypothesis import given
from hypothesis import strategies as st

import offrl_lab as orl
from offrl_lab.data.batches import Shapes
from offrl_lab.data.frames import Frames
from offrl_lab.data.sampling import Normaliser, StepSampler
from offrl_lab.nets.images import Convolutions, contrasts


class Comet(gym.Env):
    """A bar slides left or right, and the right action names its direction.

    One grey frame cannot tell which. With `trail`, a second channel shows where it has just been.
    """

    action_space = gym.spaces.Discrete(2)

    def __init__(self, trail=False):
        self.trail = trail
        self.observation_space = gym.spaces.Box(0, 255, (3, 8, 2) if trail else (3, 8), np.uint8)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x, self.right, self.t = self.np_random.integers(8), self.np_random.integers(2), 0
        return self.frame(), {}

    def frame(self):
        planes = np.zeros((3, 8, 2), np.uint8)
        planes[:, self.x % 8, 0] = planes[:, (self.x - 2 * self.right + 1) % 8, 1] = 255
        return planes if self.trail else planes[..., 0]

    def step(self, action):
        self.x, self.t = self.x + 2 * self.right - 1, self.t + 1
        return self.frame(), float(action == self.right), False, self.t == 6, {}


def numbered(lengths):
    """Grey frames whose every pixel is the row's number. Final frames count from 200."""
    last, count = np.cumsum(lengths) - 1, sum(lengths)
    frames = np.arange(count, dtype=np.uint8)[:, None, None] * np.ones((3, 3), np.uint8)
    following = frames + 1
    following[last] = 200 + np.arange(len(last))[:, None, None]
    ends = np.isin(np.arange(count), last)
    return orl.Dataset.from_arrays(
        frames, np.arange(count) % 2, np.ones(count), ends, None, following
    )


def test_stacks_never_reach_into_another_episode():
    data = numbered([2, 5])
    sampler = StepSampler(data, Normaliser.identity(1), torch.device("cpu"))
    steps = sampler.at(torch.tensor([0, 1, 2, 6]))
    seen, following = (x[..., 0, 0].tolist() for x in (steps.observations, steps.next_observations))
    assert seen == [[0, 0, 0, 0], [0, 0, 0, 1], [2, 2, 2, 2], [3, 4, 5, 6]]
    assert following == [[0, 0, 0, 1], [0, 0, 1, 200], [2, 2, 2, 3], [4, 5, 6, 201]]
    assert steps.observations.dtype == torch.uint8 and sampler.frames.data is data  # no copy


@pytest.fixture(scope="module")
def watcher():
    return train("bc", numbered([3, 3]), steps=1)


@given(st.lists(st.integers(1, 7), min_size=1, max_size=3))
def test_an_agent_is_shown_the_stacks_that_it_trained_on(watcher, lengths):
    data = numbered(lengths)
    for start, end in zip(data.starts, data.ends, strict=True):
        memory = watcher.start(1)
        for row in range(start, end):
            memory.act(data.observations[row, None], np.zeros(1))
            stored = Frames(data)[np.array([row])]
            np.testing.assert_array_equal(memory.windows().observations[:, -1], stored)


@pytest.mark.parametrize(
    "name, trail", [("bc", False), ("dt", False), ("cql", False), ("bc_transformer", True)]
)
def test_learners_see_motion(name, trail, tmp_path):
    env = Comet(trail)
    policy = "random" if name == "cql" else lambda _: int(env.right)
    data = orl.record(env, policy, episodes=60, progress=False)
    options = {"discount": 0, "penalty": 0} if name == "cql" else {}
    train(name, data, steps=200, batch_size=32, **options).save(tmp_path)
    agent = orl.load_agent(tmp_path)
    assert orl.evaluate(agent, env=lambda: Comet(trail)).mean_return >= 5  # chance is 3
    agent.act(env.reset(seed=0)[0])
    assert agent.act(None, dropped=True) in (0, 1)


def test_screens_get_dqns_convolutions():
    shapes = Shapes.of(numbered([2]).spaces)
    assert (shapes.image, shapes.family) == ((4, 3, 3), "boards")
    screens = torch.zeros(2, 5, 4, 84, 84, dtype=torch.uint8)
    net = Convolutions(4, shapes._replace(image=(4, 84, 84)).family)
    assert net(screens).shape == (2, 5, 3136)
    assert sum(weights.numel() for weights in net.parameters()) == 8_224 + 32_832 + 36_928


def test_contrasts_hide_what_stands_still():
    pixels = torch.rand(1, 1, 5, 5).repeat(1, 4, 1, 1)
    pixels[0, 0, 2, 3] += 0.25
    shown = contrasts(pixels)
    assert shown[0, :3].nonzero().tolist() == [[0, 2, 3]]
    torch.testing.assert_close(shown[0, 3], pixels[0, 3] - pixels[0, 3].mean())


def test_sampled_actions_follow_the_evaluations_seed():
    data = orl.record(Comet(), "random", episodes=5, progress=False)
    agent = train("dt", data, steps=2, head="sampled")
    first, again, other = (orl.record(Comet, agent, 8, seed, progress=False) for seed in (0, 0, 1))
    assert first.actions.tolist() == again.actions.tolist() != other.actions.tolist()
    assert 0.2 < first.actions.mean() < 0.8


def test_what_cannot_be_done_with_images_is_named(watcher, tmp_path):
    def amounts(shape):
        return orl.Dataset.from_arrays(np.zeros(shape, "u1"), [0.0, 1.0], [0, 0], [0, 1])

    grey = numbered([4])
    for name, data, settings, cause in [
        ("td3bc", amounts((2, 5, 5)), {}, "cannot read images"),
        ("bc", amounts((2, 3, 64, 64)), {}, r"\(height, width, channel\)"),
        ("bc", amounts((2, 5, 5)), {"head": "sampled"}, "for discrete actions"),
        ("bc", grey, {"context": 2}, "bc_transformer"),
        ("bc", orl.transforms.mix(grey, grey), {}, "whole episodes"),
    ]:
        with pytest.raises(orl.InputError, match=cause):
            train(name, data, steps=1, **settings)
    with pytest.raises(orl.InputError, match="cannot be exported"):
        watcher.export(tmp_path / "policy.pt2")
