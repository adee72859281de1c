"""robomimic's layout: a group for each demonstration, with named observations."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gymnasium.spaces import Box

from offrl_lab.data.dataset import Dataset
from offrl_lab.data.formats import check_size, naturally
from offrl_lab.data.formats.episodes import Fields
from offrl_lab.data.spaces import Spaces
from offrl_lab.errors import InputError, unknown
from offrl_lab.tasks.arm_settings import SCENES, arm_task, mismatches
from offrl_lab.tasks.task import EnvLike

USUAL_KEYS = ("object", "robot0_eef_pos", "robot0_eef_quat", "robot0_gripper_qpos")


def read_demos(
    path: Path, file: Any, filter_key: str | None, keys: Sequence[str] | None, most: int | None
) -> tuple[dict[str, Fields], dict[str, Any]]:
    """The demonstrations, and the options for joining them that the file implies."""
    data, masks = file["data"], file.get("mask", {})
    if filter_key is not None and filter_key not in masks:
        raise unknown("filter_key", filter_key, masks)
    names = [name.decode() for name in masks[filter_key]] if filter_key else list(data)
    demos = {name: data[name] for name in sorted(names, key=naturally)[:most]}
    if not demos:
        raise InputError(f"{path} holds no demonstrations.")
    for name in (name for name, demo in demos.items() if not demo.get("obs")):
        raise InputError(
            f"{name} of {path} has no observations. They have to be extracted first, by replaying "
            "its simulator states with robomimic's dataset_states_to_obs.py."
        )
    notes, first = [], next(iter(demos.values()))["obs"]
    if keys is None:
        flat = [key for key in first if first[key].ndim <= 2]
        # With two arms, the usual keys would leave out the second.
        usual = [*USUAL_KEYS, *(key.replace("0", "1") for key in USUAL_KEYS[1:])]
        keys = [key for key in flat if key in usual] if set(USUAL_KEYS) <= set(flat) else flat
        if unused := sorted(set(first) - set(keys)):
            notes.append(f"Observations not read (see observation_keys=): {', '.join(unused)}.")
    keys = sorted({keys} if isinstance(keys, str) else set(keys))
    if not keys:
        raise InputError(f"Choose observation_keys= for {path} from: {', '.join(first)}.")
    notes.append(f"Observations are flattened in this order: {', '.join(keys)}.")

    nodes = {name: _nodes(name, demo, keys) for name, demo in demos.items()}
    check_size(path, sum(node.nbytes for own in nodes.values() for node in own.values()))
    episodes: dict[str, Fields] = {name: {} for name in nodes}
    for name, own in nodes.items():
        for (field, key), node in own.items():
            episodes[name][field] = (
                episodes[name].get(field, {}) | {key: node[()]} if key else node[()]
            )
    settings = _recorded(file).get("env_kwargs", {})
    return episodes, {"notes": notes, "time_limit": settings.get("max_episode_steps")}


def with_arm(data: Dataset, file: Any, env: EnvLike | None) -> Dataset:
    """Give the data our simulator of its task, if that was set up as the file's was."""
    recorded = _recorded(file)
    scene = next((k for k, v in SCENES.items() if v.robosuite_name == recorded.get("env_name")), "")
    asked = data.task is not None and data.task.id.startswith("offrl_lab/Arm")
    if not scene or (env is not None and not asked):
        return data
    parts: Any = data.spaces.observation
    task = arm_task(scene, bool(recorded.get("env_kwargs", {}).get("reward_shaping")))
    problems = list(mismatches(scene, recorded, {k: v.shape[-1] for k, v in parts.items()}))
    if data.task and data.task.id != task.id:
        problems.insert(0, f"the task is {recorded['env_name']}")
    if not problems:
        actions = Box(-1.0, 1.0, (7 * SCENES[scene].arms,))
        notes = tuple(note for note in data.notes if not note.startswith("No task was given"))
        return replace(data, task=task, spaces=Spaces(parts, actions), notes=notes)
    differences = f"In the file, {'; '.join(problems)}."
    if asked:
        raise InputError(f"The data does not fit the task {env}. {differences}")
    return replace(data, notes=(*data.notes, f"It cannot be scored on {task.id}. {differences}"))


def _recorded(file: Any) -> dict[str, Any]:
    return dict(json.loads(file["data"].attrs.get("env_args", "{}")))


def _nodes(name: str, demo: Any, keys: Sequence[str]) -> dict[tuple[str, str], Any]:
    """The arrays to read, by field and key. `states` is the simulator's, and is never read."""
    for key in (key for key in keys if key not in demo["obs"]):
        raise unknown(f"observation key in {name}:", key, demo["obs"])
    nodes = {("observations", key): demo["obs"][key] for key in keys}
    if all(key in demo.get("next_obs", ()) for key in keys):
        nodes |= {("next_observations", key): demo["next_obs"][key] for key in keys}
    plain = {"actions": "actions", "rewards": "rewards", "dones": "dones"}
    return nodes | {(field, ""): demo[key] for field, key in plain.items() if key in demo}
