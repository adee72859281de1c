"""Where runs happen: in processes on this machine, or on a Dask cluster."""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import cloudpickle

from offrl_lab.extras import import_extra

Submit = Callable[[bytes], "Future[Any]"]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def pack(function: Callable[..., Any], *arguments: Any) -> bytes:
    """A call that another process can make, even if it uses a class defined in a notebook."""
    return cloudpickle.dumps((function, arguments))


def call_apart(call: bytes, running: "set[subprocess.Popen[bytes]] | None" = None) -> Any:
    """Make a packed call in a process of its own, so that a crash costs only that call."""
    running = set() if running is None else running
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        (Path(folder) / "call").write_bytes(call)
        log = stack.enter_context((Path(folder) / "log").open("w+", errors="replace"))
        env = os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-m", __name__, folder]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=env)
        running.add(stack.enter_context(process))
        stack.callback(running.discard, process)
        if status := process.wait():
            log.seek(0)
            last = log.read().strip().splitlines()[-1:] if status == 1 else []
            raise RuntimeError(last[0] if last else f"its process died with status {status}")
        return pickle.loads((Path(folder) / "result").read_bytes())


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_pool(workers: int | None) -> Iterator[Submit]:
    """One process for each core that this one may use, unless `workers` says otherwise."""
    running: set[subprocess.Popen[bytes]] = set()
    threads = ThreadPoolExecutor(workers or usable_cores())
    try:
        yield lambda call: threads.submit(call_apart, call, running)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for process in list(running):
            process.kill()


@contextmanager
def dask_pool(scheduler: str) -> Iterator[Submit]:
    """Dask itself sends a lost worker's runs to another."""
    distributed = import_extra("distributed", "dask", "A scheduler")
    with distributed.Client(scheduler, set_as_default=False) as client:
        executor = client.get_executor(pure=False)
        yield lambda call: executor.submit(call_apart, call)


def _serve(folder: Path) -> None:
    def stop_with_parent() -> None:
        os.read(0, 1)  # returns only once the parent's end of the pipe has closed
        os._exit(2)

    threading.Thread(target=stop_with_parent, daemon=True).start()
    function, arguments = pickle.loads((folder / "call").read_bytes())
    (folder / "result").write_bytes(pickle.dumps(function(*arguments)))


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
