"""Draw the README's picture: chapter 1's two methods, each by its median seed's median episode.

python tools/readme_picture.py
"""

from pathlib import Path

import numpy as np

import offrl_lab as orl
from offrl_lab.viz.page import render
from offrl_lab.viz.rollout_replay import poses, tracks_of

data = orl.load("hopper-medium-replay")


def typical(name: str, **settings: int) -> orl.Dataset:
    agents = (orl.train(name, data, steps=4000, seed=seed, **settings) for seed in range(3))
    runs = [orl.record(None, agent, episodes=9) for agent in agents]
    played = sorted(runs, key=lambda run: run.returns.mean())[1]
    return played.select(np.argsort(played.returns)[[4]])


episodes = {
    "Behaviour cloning": typical("bc"),
    "Decision Transformer": typical("dt", batch_size=192, context=1, horizon=1),
}
colours = dict(zip(episodes, (orl.viz.COLOURS["bc"], orl.viz.COLOURS["dt"]), strict=True))
picture = render(poses(tracks_of(episodes, colours=colours)))
(Path(__file__).parents[1] / "docs/hoppers.webp").write_bytes(picture)
