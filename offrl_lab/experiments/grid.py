"""An experiment is a table: datasets, algorithms and factors, crossed with seeds."""

import hashlib
import inspect
import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from offrl_lab import algorithms
from offrl_lab.catalog.load import MINARI_ID
from offrl_lab.catalog.recipes import RECIPES
from offrl_lab.data import transforms
from offrl_lab.data.dataset import Dataset
from offrl_lab.errors import InputError, unknown

MEASURES = ("score", "best_score", "pretrained_score", "mean_return", "seconds")
JUDGEMENTS = ("imitation_loss", "estimate", "estimate_low", "estimate_high", "discounted_return")
COSTS = ("parameters", "updates", "flops", "data_steps", "held_out_loss", "early_score")
RESERVED = ("dataset", "algorithm", "seed", "source", "preset", *MEASURES, *JUDGEMENTS, *COSTS)
JOINS = ("add", "concat", "mix")  # transforms whose first argument is another dataset


@dataclass(frozen=True)
class Change:
    """What one level of a factor does to a run. The default does nothing.

    Attributes:
        transform: The name of one of `orl.transforms` and its arguments, as in `("best", 0.2)`.
            Name another dataset by its built-in name: `("add", "hopper-random")`.
        settings: Settings for `orl.train`.
    """

    transform: Any = ()
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if isinstance(self.transform, str):
            object.__setattr__(self, "transform", (self.transform,))
        if self.transform and self.transform[0] not in transforms.__all__:
            raise unknown("transform", self.transform[0], transforms.__all__)


Level = Change | Callable[[dict[str, Any]], Change]


@dataclass(frozen=True)
class Cell:
    """All that decides a run's result, apart from its seed."""

    labels: dict[str, Any]  # its place in the table
    algorithm: Any  # a built-in name, or a class
    data: str | Dataset
    identity: dict[str, Any]  # what it computes, whatever a grid calls it

    @property
    def key(self) -> str:
        """Equal for cells that compute the same, so that grids share their runs."""
        return _digest(json.dumps(self.identity, sort_keys=True).encode())

    def __str__(self) -> str:
        return " ".join(f"{name}={label}" for name, label in self.labels.items())


@dataclass(frozen=True)
class Grid:
    """Every combination of a dataset, an algorithm and one level of each factor.

    Attributes:
        datasets: Built-in names and Minari ids, or a mapping from labels to those and datasets.
        algorithms: Built-in names, or a mapping from labels to names and `Algorithm` subclasses.
        factors: For each factor, its levels and the `Change` that each makes. A level may be a
            function that returns one, given a dict of the cell's labels and its "preset".
        seeds: How many seeds, counted from 0, or which.
        settings: Settings for every run. They come before any factor's.
        adjust: A change, or a function that returns one, that comes before all others.
        trials: Ways to score each trained agent, as dicts of arguments for `evaluate`. Results
            have a row for each trial, and a column for each argument.
        held_out: A share of the episodes to keep from training. If it is set, each agent is also
            judged without the simulator, and results gain the columns in `JUDGEMENTS`.
        costs: Set a tenth of the episodes aside before any transform, and give results the columns
            in `COSTS`. It is for methods that imitate.
    """

    name: str
    datasets: Sequence[str] | Mapping[str, str | Dataset]
    algorithms: Sequence[str] | Mapping[str, Any]
    factors: Mapping[str, Mapping[Any, Level]] = field(default_factory=dict)
    seeds: int | Sequence[int] = 5
    settings: Mapping[str, Any] = field(default_factory=dict)
    adjust: Level = field(default_factory=Change)
    trials: Sequence[Mapping[str, Any]] = ()
    held_out: float = 0.0
    costs: bool = False

    def __post_init__(self) -> None:
        if not self.name.replace("-", "").replace("_", "").isalnum():
            raise InputError(f"A grid's name takes letters, digits, - and _; got {self.name!r}.")
        for name in set(self.factors) & set(RESERVED):
            raise InputError(f"A factor cannot be called {name!r}: results have that column.")

    def axes(self) -> dict[str, dict[Any, Any]]:
        axes = {"dataset": self.datasets, "algorithm": self.algorithms, **self.factors}
        return {
            name: dict(levels) if isinstance(levels, Mapping) else {x: x for x in _many(levels)}
            for name, levels in axes.items()
        }

    def trial_columns(self) -> list[str]:
        return list(dict.fromkeys(name for trial in self.trials for name in trial))

    def trials_with(self, **choices: Any) -> list[int]:
        """Which trials have the chosen arguments. A grid with none has one plain trial."""
        trials = dict(enumerate(self.trials or [{}]))
        for name, chosen in choices.items():
            known, wanted = [trial.get(name) for trial in self.trials], _many(chosen)
            for value in (value for value in wanted if value not in known):
                raise unknown(name, value, map(str, known))
            trials = {i: trial for i, trial in trials.items() if trial.get(name) in wanted}
        return list(trials)

    def with_settings(self, settings: Mapping[str, Any] | None) -> "Grid":
        return replace(self, settings={**self.settings, **(settings or {})})

    def only(self, **choices: Any) -> "Grid":
        """Narrow the grid, as in `only(algorithm="dt", reward=["dense", "sparse"])`."""
        axes = self.axes()
        for name, chosen in choices.items():
            if name not in axes:
                raise unknown("column", name, axes)
            labels = {str(label): label for label in axes[name]}  # a shell gives only text
            for text in set(map(str, _many(chosen))) - set(labels):
                raise unknown(name, text, labels)
            axes[name] = {labels[t]: axes[name][labels[t]] for t in map(str, _many(chosen))}
        datasets, methods = axes.pop("dataset"), axes.pop("algorithm")
        return replace(self, datasets=datasets, algorithms=methods, factors=axes)

    def cells(self, preset: str = "quick") -> Iterator[Cell]:
        axes = self.axes()
        recipes = {label: _data_identity(data) for label, data in axes["dataset"].items()}
        methods = {label: _code_identity(method) for label, method in axes["algorithm"].items()}
        for combination in itertools.product(*axes.values()):
            labels = dict(zip(axes, combination, strict=True))
            data, method, *levels = (axes[name][label] for name, label in labels.items())
            at = labels | {"preset": preset}
            first, *changes = (x(at) if callable(x) else x for x in (self.adjust, *levels))
            identity: dict[str, Any] = {
                "algorithm": methods[labels["algorithm"]],
                "data": recipes[labels["dataset"]],
                "transforms": [_step(c.transform) for c in (first, *changes) if c.transform],
                "preset": preset,
                "overrides": {k: v for c in (first, self, *changes) for k, v in c.settings.items()},
            }
            if self.trials:
                identity["trials"] = list(map(dict, self.trials))
            if self.held_out:
                identity["held_out"] = self.held_out
            if self.costs:
                identity["costs"] = True
            yield Cell(labels, method, data, json.loads(json.dumps(identity, default=_plain)))


def _many(values: Any) -> list[Any]:
    return [values] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)


def _step(transform: tuple[Any, ...]) -> tuple[Any, ...]:
    name, *arguments = transform
    if name in JOINS and (not arguments or not isinstance(arguments[0], str)):
        raise InputError(
            f"In a grid, {name} takes a built-in dataset's name; got {arguments!r:.60}."
        )
    return (name, _data_identity(arguments[0]), *arguments[1:]) if name in JOINS else transform


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise InputError(f"A grid's settings and arguments must be numbers or text: {value!r:.60}")
    return value.tolist()


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"|".join(parts)).hexdigest()[:16]


def _data_identity(data: str | Dataset) -> str:
    """A built-in dataset is known by its recipe, Minari's by its id, and others by contents."""
    if isinstance(data, Dataset):
        return data.fingerprint()
    if "/" in data and MINARI_ID.fullmatch(data):
        return data
    if data not in RECIPES:
        raise unknown("dataset", data, RECIPES, "For your own, pass {'label': orl.load(...)}.")
    return _recipe_identity(data)


@cache
def _recipe_identity(name: str) -> str:
    return f"{name}@{RECIPES[name].sizes['quick']}-{RECIPES[name].fingerprint()}"


def _code_identity(method: Any) -> str:
    """A built-in algorithm is known by its revision, and a user's by its code and defaults."""
    if isinstance(method, str):
        name = algorithms.canonical(method)
        if name in algorithms.BUILT_IN:
            return f"{name}@{algorithms.BUILT_IN[name].revision}"
        method = algorithms.lookup(name)
    functions = (f for _, f in inspect.getmembers(method) if inspect.isroutine(f))
    own = [f for f in functions if hasattr(f, "__code__") and not f.__module__.startswith("torch")]
    facts = [repr((method.Config(), method.presets)), *map(_body, own)]
    return f"{method.__name__}@{_digest(*map(str.encode, facts))}"


def _body(function: Any) -> str:
    try:
        return inspect.getsource(function)
    except OSError:  # typed at a prompt, which keeps no source
        return repr(
            (function.__code__.co_code, function.__code__.co_names, function.__code__.co_consts)
        )
