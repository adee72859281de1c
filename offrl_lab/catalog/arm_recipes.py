"""The robot arm's datasets, shaped after robomimic's but made by scripts.

Like its PH and MH sets, those of one skill hold only demonstrations that succeeded. Like its MG
sets, the mixed ones hold episodes of one length, from nearly random to good, that go on after a
success.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from offrl_lab.catalog.arm_scripts import Demonstrator, Skill
from offrl_lab.data.dataset import Dataset, Episode
from offrl_lab.evaluation.rollouts import FunctionActor, as_dataset, collect, play
from offrl_lab.progress import progress_bar
from offrl_lab.tasks.arm_settings import SCENES, arm_task
from offrl_lab.tasks.task import Simulators

REVISION = 1  # raise it when a scene, the controller or a skill changes
SKILLS = {
    "proficient": Skill(0.45, 0.05),
    "better": Skill(0.35, 0.08, pauses=0.01, detours=0.003, grasps=0.002),
    "okay": Skill(0.3, 0.1, pauses=0.02, detours=0.007, slips=0.001, grasps=0.004),
    "worse": Skill(0.24, 0.12, pauses=0.035, detours=0.014, slips=0.003, grasps=0.006),
}
# The mean length of robomimic's demonstrations at each skill, which decides a set's size in steps.
LENGTHS = {"lift": (48, 72, 94, 145), "can": (116, 143, 181, 304), "square": (151, 185, 265, 357)}
TREMORS = (3.0, 1.5, 1.0, 0.7, 0.5, 0.3)  # of the mixed sets' demonstrators
FIXED_LENGTH = 150
LONGEST_DEMONSTRATION = 800


@dataclass(frozen=True)
class ArmRecipe:
    scene: str
    kind: str  # a skill, "mixed", "mixed-dense" or "random"

    @property
    def name(self) -> str:
        return f"{self.scene}-{self.kind}"

    @property
    def sizes(self) -> dict[str, int]:
        """About 100 episodes, or for "paper" as many as the paper had."""
        if self.kind not in SKILLS:
            return {"quick": 120 * FIXED_LENGTH, "paper": 1_500 * FIXED_LENGTH}
        length = LENGTHS[self.scene][list(SKILLS).index(self.kind)]
        published = 200 if self.kind == "proficient" else 100
        return {"quick": 100 * length, "paper": published * length}

    def fingerprint(self) -> str:
        return f"r{REVISION}"

    def make(self, steps: int, progress: bool) -> Dataset:
        if self.kind == "mixed":
            from offrl_lab.catalog.load import load

            dense = load(f"{self.name}-dense", size=steps, progress=progress)
            rewards = (dense.rewards >= 1).astype(np.float64)
            return replace(dense, rewards=rewards, task=arm_task(self.scene), name=self.name)
        rng = np.random.default_rng(list(self.name.encode()))
        task = arm_task(self.scene, shaped=self.kind == "mixed-dense")
        played = replace(task, time_limit=LONGEST_DEMONSTRATION)
        if self.kind not in SKILLS:
            played = replace(task, kwargs=task.kwargs | {"carry_on": True}, time_limit=FIXED_LENGTH)
        episodes: list[Episode] = []
        with (
            Simulators(played) as simulators,
            progress_bar(f"Making {self.name} (once)", steps, " steps", progress) as bar,
        ):
            while steps > 0:
                episode = self._play(simulators.first, len(episodes), rng)
                if episode.terminated or self.kind not in SKILLS:
                    episodes.append(episode)
                    steps -= len(episode.rewards)
                    bar.update(len(episode.rewards))
            return replace(as_dataset(episodes, simulators, self.name), task=task)

    def _play(self, env: Any, count: int, rng: np.random.Generator) -> Episode:
        seed = int(rng.integers(2**31))
        policy: Demonstrator | str = "random"
        if self.kind != "random":
            skill = SKILLS.get(self.kind) or Skill(1.0, TREMORS[-1 - count % len(TREMORS)])
            policy = Demonstrator(self.scene, env.unwrapped.scene, skill, rng)
        return collect(play([env], [seed], FunctionActor(env, policy, seed)))[0]


ARM_RECIPES = (
    *(ArmRecipe(scene, skill) for scene in LENGTHS for skill in SKILLS),
    *(ArmRecipe(scene, kind) for scene in ("lift", "can") for kind in ("mixed", "mixed-dense")),
    *(ArmRecipe(scene, "random") for scene in SCENES),
)
