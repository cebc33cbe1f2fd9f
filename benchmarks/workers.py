"""Run one measurement in its own process."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).parent.parent
WORK = ROOT / "_build" / "bench"
PEERS_PYTHON = ROOT / ".venv-bench" / "bin" / "python"
PEERS = ("Surprise", "LensKit", "myFM")


def run(*command: Any, **variables: str) -> tuple[float, float]:
    """Return a command's wall seconds and the peak GB of its largest process."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdout=log, stderr=log, cwd=ROOT, env=os.environ | variables
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            raise RuntimeError(f"{command} failed:\n{log.read()[-3000:]}")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def measure(task: str, folder: Path, **variables: str) -> dict[str, Any]:
    """Run a peer's model or one of our tasks on the data in `folder`."""
    peer = PEERS_PYTHON, ROOT / "benchmarks" / "peers.py"
    worker = peer if task.startswith(PEERS) else (sys.executable, "-m", "benchmarks.ours")
    _, peak = run(*worker, task, folder, **variables)
    with np.load(folder / "result.npz") as saved:
        result = dict(saved) | {"peak": peak}
    print(folder.name, task, result["seconds"].round(3), f"{peak:.2f} GB", file=sys.stderr)
    return result


def data_folder(size: str, ids: str = "integer") -> Path:
    """Return the folder of one data set, making it the first time."""
    folder = WORK / f"{size}-{ids}"
    if not (folder / "movies.csv").exists():
        run(sys.executable, "-m", "benchmarks.ours", "prepare", folder)
    return folder
