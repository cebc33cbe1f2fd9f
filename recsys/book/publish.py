"""Put a finished folder in place, replacing only what an earlier run wrote."""

import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from recsys.errors import InputError

MANIFEST = ".recsys-files"


def _files(folder: Path) -> set[str]:
    found = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return {path.relative_to(folder).as_posix() for path in found}


def _others(target: Path) -> set[str]:
    """Return the files in `target` that we did not write."""
    if not target.exists():
        return set()
    if (target / MANIFEST).is_file():
        return _files(target) - {MANIFEST, *(target / MANIFEST).read_text("utf-8").splitlines()}
    if target.is_file() or any(target.iterdir()):
        raise InputError(
            f"{target} holds files that recsys did not write: choose a new or empty folder."
        )
    return set()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ignore Ctrl-C for the moment that it takes to move the files."""
    main = threading.current_thread() is threading.main_thread()
    stops = (signal.SIGINT, signal.SIGTERM) if main else ()
    handlers = [signal.signal(stop, signal.SIG_IGN) for stop in stops]
    try:
        yield
    finally:
        for stop, handler in zip(stops, handlers, strict=True):
            signal.signal(stop, handler)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield an empty folder whose contents go to `target` if the block succeeds."""
    target = target.expanduser().resolve()
    _others(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}-") as scratch:
        fresh = Path(scratch, "new")
        fresh.mkdir()
        yield fresh
        ours, others = _files(fresh), _others(target)
        for name in sorted(others):
            if (fresh / name).exists() or ours & {p.as_posix() for p in Path(name).parents}:
                raise InputError(f"{target / name} is in the way, and recsys did not write it.")
        # Files move one by one, so other people's files and open shells stay where they are.
        with _uninterrupted():
            stale = _files(target) - others - ours - {MANIFEST}
            target.mkdir(exist_ok=True)
            (target / MANIFEST).write_text("\n".join(sorted(ours | stale)), "utf-8")
            for name in stale:
                (target / name).unlink()
            for name in ours:
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(fresh / name, target / name)
            (target / MANIFEST).write_text("\n".join(sorted(ours)), "utf-8")
