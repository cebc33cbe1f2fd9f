"""Fetch an archive. Either the whole, checked file arrives or nothing does."""

import hashlib
import subprocess
import sys
import tempfile
import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path

from recsys.console import progress_bar
from recsys.errors import InputError

MAX_DOWNLOAD_BYTES = 2**30


class DownloadFailed(InputError):
    """One source did not deliver; the message says why."""


def _install(fetch: Callable[[Path], Path], target: Path, sha256: str | None) -> Path:
    """Fetch into a scratch folder and rename, so that several processes can do it at once."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".download-") as scratch:
        file = fetch(Path(scratch))
        if not zipfile.is_zipfile(file):
            raise DownloadFailed("what arrived is not a whole zip file")
        if sha256 and hashlib.sha256(file.read_bytes()).hexdigest() != sha256:
            raise DownloadFailed("what arrived does not have the expected SHA-256 hash")
        return file.replace(target)


def download(url: str, sha256: str | None, target: Path) -> Path:
    """Save the zip at `url` as `target`, checking its hash if one is given."""

    with warnings.catch_warnings(action="ignore"):  # in a notebook it asks for ipywidgets
        import pooch

    def fetch(scratch: Path) -> Path:
        with progress_bar(target.name, delay=0.2, total=1, unit="B", unit_scale=True) as bar:
            count = bar.update

            def update(size: int) -> None:
                count(size)
                if max(bar.n, bar.total) > MAX_DOWNLOAD_BYTES:
                    raise DownloadFailed(f"it is over the limit of {MAX_DOWNLOAD_BYTES >> 30} GB")

            bar.update = update
            getter = pooch.HTTPDownloader(bar, chunk_size=2**16, timeout=20)
            try:
                getter(url, str(scratch / target.name), None)
            except OSError as error:  # which the errors of requests are
                reason = getattr(getattr(error, "response", None), "status_code", None)
                raise DownloadFailed(f"HTTP {reason}" if reason else type(error).__name__) from None
        return scratch / target.name

    return _install(fetch, target, sha256)


def download_wheel(requirement: str, sha256: str, target: Path) -> Path:
    """Save a package's wheel from the index that pip is set up for, without installing it."""

    def fetch(scratch: Path) -> Path:
        options = [
            "--no-deps",
            "--only-binary",
            ":all:",
            "--retries",
            "1",
            "--timeout",
            "20",
            "--no-input",
        ]
        command = [
            sys.executable,
            "-m",
            "pip",
            "download",
            *options,
            "-d",
            str(scratch),
            requirement,
        ]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode:
            raise DownloadFailed(f"pip could not fetch {requirement}")
        return next(scratch.glob("*.whl"))

    return _install(fetch, target, sha256)
