"""Draw the README's picture from chapter 1's two methods: the middle of three seeds of each.

python tools/readme_picture.py
"""

from pathlib import Path

import offrl_lab as orl
from offrl_lab.viz.page import render
from offrl_lab.viz.rollout_replay import poses, tracks_of

data = orl.load("hopper-medium-replay")


def middle(name: str, **settings: int) -> orl.Agent:
    agents = [orl.train(name, data, steps=4000, seed=seed, **settings) for seed in range(3)]
    return sorted(agents, key=lambda agent: orl.evaluate(agent, 10).score)[1]


agents = {
    "Behaviour cloning": middle("bc"),
    "Decision Transformer": middle("dt", batch_size=192, context=1, horizon=1),
}
(Path(__file__).parents[1] / "docs/hoppers.webp").write_bytes(render(poses(tracks_of(agents))))
