"""HDF5 files: D4RL's flat arrays, d3rlpy's dumps, or robomimic's demonstrations."""

from pathlib import Path
from typing import Any

import h5py

from offrl_lab.data.assemble import from_rows
from offrl_lab.data.dataset import Dataset
from offrl_lab.data.formats import check_size, reading, refuse_options
from offrl_lab.data.formats.episodes import Fields, join_episodes
from offrl_lab.data.formats.fields import match_fields
from offrl_lab.errors import InputError


def read_hdf5(
    path: Path,
    filter_key: str | None = None,
    observation_keys: list[str] | None = None,
    episodes: int | None = None,
    **options: Any,
) -> Dataset:
    from offrl_lab.data.formats.robomimic import read_demos, with_arm

    with reading(path, "HDF5 file"), h5py.File(path, "r") as file:
        if isinstance(file.get("data"), h5py.Group):
            demos, found = read_demos(path, file, filter_key, observation_keys, episodes)
            return with_arm(join_episodes(demos, **found | options), file, options.get("env"))
        refuse_options("robomimic files", filter_key=filter_key, observation_keys=observation_keys)
        if "num_episodes" in file:
            return join_episodes(_d3rlpy_episodes(path, file, episodes), **options)
        if "episode_0" in file:
            raise InputError(f"{path} is part of a Minari dataset, and needs its metadata.json.")
        refuse_options("files that keep episodes apart", episodes=episodes)
        keys = match_fields(path, file)
        check_size(path, sum(hdf5_bytes(file[key]) for key in keys.values()))
        arrays = {field: _read(file[key]) for field, key in keys.items()}
    return from_rows(**arrays, **options)


def _d3rlpy_episodes(path: Path, file: h5py.File, most: int | None) -> dict[str, Fields]:
    """Version 2 writes `actions_7` for episode 7, and `observations_7_0` for a tuple's parts."""
    check_size(path, hdf5_bytes(file))
    episodes, count = {}, int(file["num_episodes"][()])
    for i in range(min(count, most or count)):
        fields = {name: file[f"{name}_{i}"][()] for name in ("actions", "rewards")}
        parts: dict[str, Any] = {}
        while (key := f"observations_{i}_{len(parts)}") in file:
            parts[f"{len(parts):02}"] = file[key][()]
        fields["observations"] = parts or file[f"observations_{i}"][()]
        ended = bool(file[f"terminated_{i}"][()])
        episodes[f"episode {i}"] = fields | {"terminals": ended, "timeouts": not ended}
    return episodes


def hdf5_bytes(node: Any) -> int:
    """The size in memory of an HDF5 array, or of all those under a group."""
    if isinstance(node, h5py.Dataset):
        return int(node.nbytes)
    sizes: list[int] = []
    node.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
    return sum(sizes)


def _read(node: Any) -> Any:
    """An array, or a dict of arrays for a group such as dict observations."""
    if isinstance(node, h5py.Dataset):
        return node[()]
    arrays: dict[str, Any] = {}
    node.visititems(
        lambda key, item: arrays.update({key: item[()]}) if isinstance(item, h5py.Dataset) else None
    )
    return arrays
