"""Minari datasets, read and written through Minari's own storage classes."""

import json
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import h5py
import minari
import numpy as np
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_dataset import parse_dataset_id
from minari.dataset.minari_storage import MinariStorage
from minari.storage.datasets_root_dir import get_dataset_path

from offrl_lab.data.assemble import from_episodes
from offrl_lab.data.dataset import Dataset, Episode
from offrl_lab.data.formats import check_size, reading
from offrl_lab.data.formats.hdf5 import hdf5_bytes
from offrl_lab.data.formats.parquet import parquet_bytes
from offrl_lab.data.spaces import Space, decode, encode
from offrl_lab.errors import InputError
from offrl_lab.files import PathLike, atomic
from offrl_lab.tasks.games import ANY_ATARI, ATARI, CONSOLE, SCREEN, screen
from offrl_lab.tasks.task import EnvLike, Reference, Simulators, Task

OURS = "offrl_lab"  # the metadata key for what Minari's format has no place for
FORMAT_VERSION = 1


def read_minari(folder: Path, env: EnvLike | None = None, episodes: int | None = None) -> Dataset:
    """Read a dataset's folder, or the `data` folder inside it."""
    folder = folder / "data" if (folder / "data").is_dir() else folder
    with reading(folder, "Minari dataset"):
        metadata = MinariStorage.read_raw_metadata(folder)
        ours = _check_metadata(folder, metadata)
        storage = MinariStorage.read(folder)
        wanted = range(min(storage.total_episodes, episodes or storage.total_episodes))
        if metadata["data_format"] == "hdf5":
            with h5py.File(folder / "main_data.hdf5") as file:
                check_size(folder, sum(hdf5_bytes(file[f"episode_{i}"]) for i in wanted))
        else:
            check_size(folder, sum(_arrow_bytes(folder / str(i), storage.FORMAT) for i in wanted))
        space, padded = storage.observation_space, set(ours.get("padded_episodes", ()))
        task, raws = _task(metadata), storage.get_episodes(wanted)
        if task and task.id.startswith("ALE/") and space.shape == CONSOLE:
            task, space, raws = _prepared(task, metadata), SCREEN, map(_shrunk, raws)
        read = [_episode(space, raw, raw["id"] in padded) for raw in raws]

    data = from_episodes(read, space, storage.action_space, task)
    if env is not None:
        with Simulators(env) as simulators:
            data.spaces.check_fits(simulators.first)
            if not (task and env == task.id):
                data = replace(data, task=simulators.task)
    flags: dict[str, Any] = {flag: bool(ours.get(flag)) for flag in ("sparse", "loose")}
    flags["has_rewards"] = bool(ours.get("has_rewards", True))
    return replace(data, name=str(metadata.get("dataset_id", folder.parent.name)), **flags)


def _check_metadata(folder: Path, metadata: dict[str, Any]) -> dict[str, Any]:
    if not {"observation_space", "action_space"} <= set(metadata):
        # Minari would find the spaces by importing whatever code the file names.
        raise InputError(
            f"{folder}/metadata.json does not state its observation and action spaces."
        )
    ours = dict(metadata.get(OURS, {}))
    if ours.get("version", 1) > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer offrl_lab. Upgrade to read it.")
    return ours


def _arrow_bytes(episode: Path, kind: str) -> int:
    files = episode.glob(f"*.{kind}")
    return sum(parquet_bytes(f) if kind == "parquet" else f.stat().st_size for f in files)


def _episode(space: Space, raw: dict[str, Any], padded: bool) -> Episode:
    observations, steps = encode(space, raw["observations"]), len(raw["rewards"])
    if len(observations) != steps + 1:
        raise InputError(
            f"Episode {raw['id']} has {len(observations)} observations for {steps} steps; "
            "Minari stores one more observation than steps."
        )
    final = None if padded else observations[-1]
    terminated = bool(raw["terminations"][-1:].any())
    return Episode(observations[:-1], raw["actions"], raw["rewards"], terminated, final)


def _task(metadata: dict[str, Any]) -> Task | None:
    if metadata.get(OURS, {}).get("task"):
        return Task.from_json(metadata[OURS]["task"])
    spec = metadata.get("eval_env_spec") or metadata.get("env_spec")
    task = Task.from_spec(json.loads(spec)) if spec else None
    low, high = metadata.get("ref_min_score"), metadata.get("ref_max_score")
    if task and low is not None and high is not None and high > low:
        return replace(task, stated_reference=Reference(low, high, "the dataset's own references"))
    return task


def _prepared(task: Task, metadata: dict[str, Any]) -> Task:
    """The same Atari game, with the screens that `_shrunk` makes."""
    spec = json.loads(metadata.get("eval_env_spec") or metadata["env_spec"])["kwargs"]
    if spec.get("full_action_space") or spec.get("frameskip") != 4:
        raise InputError(f"This {task.id} data needs a frame skip of 4 and the minimal actions.")
    game = spec["game"]
    return Task(ATARI[game]) if game in ATARI else Task(ANY_ATARI, {"game": game})


def _shrunk(raw: dict[str, Any]) -> dict[str, Any]:
    return raw | {"observations": np.array([screen(frame) for frame in raw["observations"]])}


def write_minari(data: Dataset, dataset_id: str, root: PathLike | None) -> Path:
    try:
        parse_dataset_id(dataset_id)
    except (TypeError, ValueError) as error:
        raise InputError(f"A Minari id looks like 'mine/hopper-v0'; got {dataset_id!r}.") from error
    folder = Path(root).expanduser() / dataset_id if root else get_dataset_path(dataset_id)
    if folder.exists():
        raise InputError(f"{folder} exists already. Choose another id, or delete it first.")
    if cut := data.n_steps - len(data.transition_rows()):
        warnings.warn(
            f"Minari needs a final observation, which {cut:,} cut-off episodes lack. Their last "
            "one is repeated; offrl_lab knows to ignore it, but other libraries will not.",
            stacklevel=3,
        )
    metadata: dict[str, Any] = {
        "dataset_id": dataset_id,
        "minari_version": minari.__version__,
        "description": f"{data.name}, exported by offrl_lab.",
        OURS: {
            "version": FORMAT_VERSION,
            "task": data.task and data.task.to_json(),
            "sparse": data.sparse,
            "loose": data.loose,
            "has_rewards": data.has_rewards,
            "padded_episodes": np.flatnonzero(~data.has_final).tolist(),
        },
    }
    if reference := data.task and data.task.reference:
        metadata |= {"ref_min_score": reference.random, "ref_max_score": reference.expert}
    with atomic(folder) as scratch:
        scratch.mkdir()
        spaces = (data.spaces.observation, data.spaces.action)
        storage = MinariStorage.new(scratch / "data", *spaces, _spec(data), jpeg_encoding=False)
        storage.update_metadata(metadata)
        storage.update_episodes(_buffer(data, index) for index in range(data.n_episodes))
    return folder


def _spec(data: Dataset) -> Any:
    """The Gymnasium spec of the data's task, if its simulator is installed."""
    if data.task is None:
        return None
    try:
        with Simulators(data.task) as simulators:
            return simulators.first.spec
    except InputError:
        return None


def _buffer(data: Dataset, index: int) -> EpisodeBuffer:
    episode = data.episode(index)
    observations = np.concatenate([episode.observations, data.final_observations[index, None]])
    is_last = np.arange(len(episode.rewards)) == len(episode.rewards) - 1
    fields: dict[str, Any] = {
        "observations": decode(data.spaces.observation, observations),
        "actions": episode.actions.reshape(-1, *data.spaces.action.shape),
        "rewards": episode.rewards,
        "terminations": is_last & episode.terminated,
        "truncations": is_last & (not episode.terminated),
    }
    return EpisodeBuffer(id=index, infos={}, **fields)
