"""Install into a new environment, away from the checkout, and build the book there."""

import subprocess
import sys
import venv
import zipfile

import pytest
from conftest import ROOT

pytestmark = pytest.mark.install


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-3000:]
    return result.stdout


def test_a_wheel_builds_the_book_and_a_git_url_gives_the_same(tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "cache" in name]
    venv.create(tmp_path / "env", with_pip=True)
    pip, command = (tmp_path / "env" / "bin" / name for name in ("pip", "recsys"))
    pins = tmp_path / "pins.txt"
    pins.write_text((ROOT / "requirements.txt").read_text())

    run(pip, "install", "-c", pins, wheel, cwd=tmp_path)
    run(command, "book", "-p", "alpha", "0.5", "--out", "mon livre é", cwd=tmp_path)
    assert "run has alpha = 0.5" in (tmp_path / "mon livre é/chapters/03_erpm.html").read_text(
        "utf-8"
    )

    run(pip, "install", "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}", cwd=tmp_path)
    run(command, "book", "--stored", cwd=tmp_path)
    assert "run has alpha = 1," in (tmp_path / "_build/html/chapters/03_erpm.html").read_text(
        "utf-8"
    )
