"""The robot-arm tasks as robomimic set them up, and how a file of its demonstrations may differ."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from offrl_lab.tasks.task import SUCCESS, Task


class Scene(NamedTuple):
    robosuite_name: str
    object_size: int  # numbers in the "object" observation
    time_limit: int
    arms: int = 1


SCENES = {
    "lift": Scene("Lift", 10, 400),
    "can": Scene("PickPlaceCan", 14, 400),
    "square": Scene("NutAssemblySquare", 14, 400),
    "transport": Scene("TwoArmTransport", 41, 700, arms=2),
}
VERSION = "1.5"  # of robosuite. Earlier ones fill the "object" observation differently
CONTROL_RATE = 20
# An action moves the hand's goal by up to 5 cm and half a radian, and opens or closes its fingers.
CONTROLLER = {
    "type": "OSC_POSE",
    "input_max": 1,
    "input_min": -1,
    "output_max": [0.05, 0.05, 0.05, 0.5, 0.5, 0.5],
    "output_min": [-0.05, -0.05, -0.05, -0.5, -0.5, -0.5],
    "kp": 150,
    "impedance_mode": "fixed",
    "uncouple_pos_ori": True,
    "input_type": "delta",
    "input_ref_frame": "world",
    "interpolation": None,
    "gripper": {"type": "GRIP"},
}
# What older files call two of those, with the values that mean the same.
ALIASES = {"control_delta": True, "damping": 1, "damping_ratio": 1}
HAND = {"eef_pos": 3, "eef_quat": 4, "gripper_qpos": 2}


def arm_task(scene: str, shaped: bool = False) -> Task:
    name = f"offrl_lab/Arm-{scene.title()}-v0"
    return Task(name, {"shaped": True} if shaped else {}, stated_reference=SUCCESS)


def observation_sizes(scene: str) -> dict[str, int]:
    hands = range(SCENES[scene].arms)
    sizes = {f"robot{hand}_{part}": size for hand in hands for part, size in HAND.items()}
    return {"object": SCENES[scene].object_size} | sizes


def mismatches(scene: str, recorded: Mapping[str, Any], sizes: Mapping[str, int]) -> Iterator[str]:
    """How a file's `env_args` and the sizes of its observations differ from our simulator's."""
    settings, arms = recorded.get("env_kwargs", {}), SCENES[scene].arms
    if not str(recorded.get("env_version")).startswith(VERSION):
        yield f"robosuite is version {recorded.get('env_version', 'unknown')}, not {VERSION}"
    robots = settings.get("robots")
    if ([robots] if isinstance(robots, str) else robots) != ["Panda"] * arms:
        yield f"robots is {robots}, not {['Panda'] * arms}"
    if settings.get("control_freq", CONTROL_RATE) != CONTROL_RATE:
        yield f"control_freq is {settings['control_freq']}, not {CONTROL_RATE}"
    controllers = settings.get("controller_configs") or {}
    for controller in controllers if isinstance(controllers, list) else [controllers]:
        controller = controller.get("body_parts", {}).get("right", controller)
        for name, ours in (CONTROLLER | ALIASES).items():
            # One arm stands square to the world, so its base's frame is the same.
            same = (name, arms) == ("input_ref_frame", 1) and controller.get(name) == "base"
            if controller.get(name, ours) != ours and not same:
                yield f"the controller's {name} is {controller[name]!r}, not {ours!r}"
    if dict(sizes) != observation_sizes(scene):
        yield f"the observations are {dict(sizes)}, not {observation_sizes(scene)}"
