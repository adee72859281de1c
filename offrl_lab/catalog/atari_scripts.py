"""Scripted Atari players. They read the console's RAM, which no learner ever sees.

Each takes the RAM now and one step ago, and names an action. The addresses are among those that
Anand et al. (2019) annotated.
"""

from collections.abc import Callable, Sequence

Ram = Sequence[int]
CUBES = ((21,), (52, 54), (83, 85, 87), (98, 100, 102, 104), (1, 3, 5, 7, 9), range(32, 43, 2))
HOPS = {"RIGHT": (1, 1), "DOWN": (1, 0), "UP": (-1, 0), "LEFT": (-1, -1)}  # in rows and places
LANES = {30: 103, 31: 79, 32: 55, 33: 31}  # the address of each lane's enemy, and its depth


def _ahead(now: Ram, before: Ram, address: int, steps: float) -> float:
    return now[address] + steps * (now[address] - before[address])


def _steer(error: float, slack: float, less: str, more: str) -> str:
    return "NOOP" if abs(error) <= slack else more if error > 0 else less


def pong(now: Ram, before: Ram) -> str:
    """Keep the paddle level with where the ball is about to be."""
    ball = _ahead(now, before, 54, 2) if now[54] and before[54] else 120
    return _steer(ball - _ahead(now, before, 51, 1) - 6, 7, "RIGHT", "LEFT")


def breakout(now: Ram, before: Ram) -> str:
    """Serve, and keep the paddle under where the ball is about to be."""
    if not (now[101] and before[101]):
        return "FIRE"
    return _steer(_ahead(now, before, 99, 2) - _ahead(now, before, 72, 0.7) - 6, 7, "LEFT", "RIGHT")


def qbert(now: Ram, before: Ram) -> str:
    """Hop towards the nearest cube of another colour, heedless of enemies."""
    row = min(max(round((now[67] - 25) / 28), 0), 5)
    place = min(max(round((now[43] - 77) / 26 + row / 2), 0), row)
    cubes = {(r, p): now[address] for r, line in enumerate(CUBES) for p, address in enumerate(line)}
    wanted = [cube for cube, colour in cubes.items() if colour != cubes[row, place]] or [(5, 0)]
    landings = {name: (row + down, place + along) for name, (down, along) in HOPS.items()}

    def hops_left(name: str) -> int:
        r, p = landings[name]
        return min(abs(p - q) + abs(r - p - (s - q)) for s, q in wanted)

    return min((name for name in HOPS if landings[name] in cubes), key=hops_left)


def seaquest(now: Ram, before: Ram) -> str:
    """Line up with the nearest enemy and fire. It rescues nobody, so it dies when the air ends."""
    x, depth, facing_left = now[70], now[97], bool(now[86])
    seen = [address for address in LANES if now[address] < 160]
    if not seen:
        return _steer(67 - depth, 3, "UP", "DOWN")
    enemy = min(seen, key=lambda address: abs(LANES[address] - depth))
    if (now[enemy] < x) != facing_left:
        return "RIGHT" if facing_left else "LEFT"
    move = _steer(LANES[enemy] - depth, 2, "UP", "DOWN")
    return f"{move}FIRE".removeprefix("NOOP")


SCRIPTS: dict[str, Callable[[Ram, Ram], str]] = {
    script.__name__: script for script in (breakout, qbert, seaquest, pong)
}
