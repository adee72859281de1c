"""Scripted demonstrators for the robot arm. They stand in for people, and are not human.

One controller decides from the scene alone what to do next, so it tries again after any slip.
A demonstrator is that controller with a `Skill`: a speed, a tremor, and habits that waste time.
"""

from typing import Any, NamedTuple

import numpy as np

from offrl_lab.data.spaces import Array

OPEN, CLOSED = -1.0, 1.0
UP = np.array([0.0, 0.0, 1.0])
QUARTER = np.pi / 2
PACE = {"lift": 1.0, "can": 2.0, "square": 1.3}  # so that lengths come near those of robomimic's


class Skill(NamedTuple):
    speed: float  # the largest action that it asks of the hand, on Lift
    tremor: float  # noise on each action
    pauses: float = 0.0  # each step's chance of starting one
    detours: float = 0.0  # likewise
    slips: float = 0.0  # likewise, of letting go
    grasps: float = 0.0  # how far, in metres, its chosen hold varies between episodes


class Goal(NamedTuple):
    place: Array
    turn: float  # about the vertical, from where the hand points now
    fingers: float


def _nearest(angle: float, period: float) -> float:
    """The smallest turn that equals `angle`, for a shape that repeats every `period`."""
    return (angle + period / 2) % period - period / 2


class Controller:
    """Where the hand should go next, given the simulator's true state."""

    def __init__(self, name: str, scene: Any, offset: Array) -> None:
        self.name, self.scene, self.offset = name, scene, offset
        self.thing = {"lift": "cube", "can": "Can", "square": "SquareNut"}[name]
        things = [scene.cube] if name == "lift" else scene.objects if name == "can" else scene.nuts
        self.model = next(thing for thing in things if thing.name == self.thing)

    def goal(self) -> Goal:
        scene, state = self.scene, self.scene.sim.data
        site = scene.robots[0].eef_site_id["right"]
        self.hand, self.axes = state.site_xpos[site], state.site_xmat[site].reshape(3, 3)
        self.centre = state.get_body_xpos(self.model.root_body)
        self.facing = state.get_body_xmat(self.model.root_body)[:, 0]
        held = scene._check_grasp(scene.robots[0].gripper["right"], self.model.contact_geoms)
        if self.name == "lift":
            return Goal(self.hand + 0.1 * UP, 0.0, CLOSED) if held else self._reach()
        if self._gap() < 0.03 and not held:  # it has been let go in the right place
            return Goal(self.hand + 0.1 * UP, 0.0, OPEN)
        return self._carry() if held else self._reach()

    def _target(self) -> Array:
        if self.name == "can":
            return self.scene.target_bin_placements[self.scene.object_id]
        return self.scene.sim.data.body_xpos[self.scene.peg1_body_id]

    def _gap(self) -> float:
        return float(np.linalg.norm((self._target() - self.centre)[:2]))

    def _reach(self) -> Goal:
        """Come down on the object along a cone, with the fingers across it, and then close them."""
        hold = self.centre + self.offset + (0.06 * self.facing if self.name == "square" else 0)
        hold = hold + (0.015 * UP if self.name == "can" else 0)
        across = _heading(self.facing) + QUARTER - _heading(self.axes[:, 0])
        turn = {"lift": _nearest(across, QUARTER), "square": _nearest(across, np.pi), "can": 0.0}
        astray = np.linalg.norm((hold - self.hand)[:2]) + 0.05 * abs(turn[self.name])
        fingers = self.scene.sim.data.qpos[
            self.scene.robots[0]._ref_gripper_joint_pos_indexes["right"]
        ]
        if np.linalg.norm(hold - self.hand) < 0.014 and np.ptp(fingers) > 0.008:
            return Goal(hold, turn[self.name], CLOSED)
        return Goal(hold + UP * np.clip(2.5 * (astray - 0.01), 0, 0.12), turn[self.name], OPEN)

    def _carry(self) -> Goal:
        """Rise clear of the bins or the peg, cross, come down and let go."""
        square = self.name == "square"
        turn = _nearest(-_heading(self.facing), QUARTER) if square else 0.0
        clear, low, near = (1.005, 0.86, 0.005) if square else (0.99, 0.93, 0.025)
        shift = self._target() - self.centre
        threaded = self._gap() < 4 * near and self.centre[2] < clear - 0.06
        if threaded or (self._gap() < near and abs(turn) < 0.06):
            shift[2] = low - 0.03 - self.centre[2]
            return Goal(self.hand + shift, turn, OPEN if self.centre[2] < low else CLOSED)
        shift[2] = clear - self.centre[2]
        shift[:2] *= np.clip(1 - (shift[2] - 0.02) / 0.06, 0, 1)
        return Goal(self.hand + shift, turn, CLOSED)


def _heading(direction: Array) -> float:
    return float(np.arctan2(direction[1], direction[0]))


class Demonstrator:
    """A policy for one episode. It reads the simulator, and ignores its observation."""

    def __init__(self, name: str, scene: Any, skill: Skill, rng: np.random.Generator) -> None:
        self.controller = Controller(name, scene, skill.grasps * rng.uniform(-1, 1, 3))
        self.skill, self.rng, self.speed = (
            skill,
            rng,
            PACE[name] * skill.speed * rng.uniform(0.8, 1.2),
        )
        self.habit, self.steps_left, self.stray = "none", 0, np.zeros(3)

    def __call__(self, observation: Any) -> Array:
        goal, controller = self.controller.goal(), self.controller
        self._pick_habit()
        move = 25 * (goal.place - controller.hand)
        move *= min(1, self.speed / max(np.abs(move).max(), 1e-9))
        level = np.cross(controller.axes[:, 2], -UP)
        twist = np.clip(level + goal.turn * UP, -0.4 * self.speed, 0.4 * self.speed)
        if self.habit == "pause":
            move, twist = 0 * move, 0 * twist
        elif self.habit == "detour":
            move = self.stray
        action = np.array([*move, *twist, OPEN if self.habit == "slip" else goal.fingers])
        action += self.skill.tremor * self.rng.standard_normal(7) * [1, 1, 1, 0.3, 0.3, 0.3, 1]
        return action.clip(-1, 1).astype(np.float32)

    def _pick_habit(self) -> None:
        self.steps_left -= 1
        if self.steps_left <= 0:
            chances = np.array([self.skill.pauses, self.skill.detours, self.skill.slips])
            habits = ["pause", "detour", "slip", "none"]
            self.habit = self.rng.choice(habits, p=[*chances, 1 - chances.sum()])
            self.steps_left = 1 if self.habit == "none" else int(self.rng.integers(5, 16))
            self.stray = self.speed * self.rng.uniform([-0.6, -0.6, 0], 0.6)
