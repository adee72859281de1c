"""What d3rlpy's Decision Transformer scores in ten times the seconds of our `quick` preset.

    .venv/bin/python benchmarks/scores.py .venv-d3rlpy/bin/python

It runs with the settings of its own reproduction script, and again with our learning rate and
warm-up. Both aim for the data's best return, as ours does. See speed.py for the environment.
"""

import argparse

from peer import d3rlpy_on

import offrl_lab as orl

DATASETS = ["hopper-medium-replay", "halfcheetah-medium-expert"]
PUBLISHED_RATE, PUBLISHED_WARMUP = 1e-4, 10_000
TRIAL_UPDATES, EPISODES = 20, 10


def main(peer_python: str, datasets: list[str], factor: float) -> None:
    print("| Dataset | Library | Settings | Updates | Seconds | Score |\n|---|---|---|--:|--:|--:|")
    for name in datasets:
        data = orl.load(name, progress=False)
        ours = orl.train("dt", data, device="cpu", progress=False)
        score = orl.evaluate(ours, EPISODES).score
        row(name, "offrl_lab", "`quick`", ours.run.steps, ours.run.seconds, score)
        with d3rlpy_on(peer_python, data) as ask:
            ask("dt 1")  # the first call is slow
            updates = int(factor * ours.run.seconds * TRIAL_UPDATES / ask(f"dt {TRIAL_UPDATES}"))
            for label, rate, warmup in (
                ("Published", PUBLISHED_RATE, PUBLISHED_WARMUP),
                ("Our rate and warm-up", ours.config.rate, round(ours.config.warmup * updates)),
            ):
                seconds = ask(f"dt {updates} {rate} {max(1, warmup)}")
                earned = ask(f"play {data.task.id} {EPISODES} {data.returns.max()}")
                row(name, "d3rlpy", label, updates, seconds, data.task.reference.score(earned))


def row(name: str, library: str, label: str, updates: int, seconds: float, score: float) -> None:
    cells = name, library, label, f"{updates:,}", f"{seconds:.0f}", f"{score:.1f}"
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", help="a Python that has d3rlpy")
    parser.add_argument("--datasets", nargs="+", default=DATASETS)
    parser.add_argument("--factor", type=float, default=10, help="its seconds for each of ours")
    main(**vars(parser.parse_args()))
