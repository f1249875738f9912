"""Compilers and interpreters for tests, installed from conda-forge when they are not on PATH."""

import fcntl
import shutil
import subprocess
from pathlib import Path

from support.rig.programs import cache_folder, require, unavailable

PACKAGES = {
    "go": "go-nocgo=1.25",
    "java": "openjdk=17",
    "kotlinc": "kotlin=2.3.20",
    "php": "php=8.5.9",
    "pwsh": "powershell=7.6.6",
    "ruby": "ruby=4.0.6",
}
"""For each program, the pinned package that has it."""


def toolchain(program):
    """The path of `program`. The first use installs it in the tests' cache if it is missing."""
    if found := shutil.which(program):
        return Path(found)
    folder = cache_folder() / "conda" / PACKAGES[program].replace("=", "-")
    folder.parent.mkdir(parents=True, exist_ok=True)
    # An environment cannot be built aside and renamed, since its files hold its path.
    finished = Path(f"{folder}.finished")
    if finished.exists():
        return folder / "bin" / program
    with (folder.parent / "lock").open("w") as lock:  # All the installs share a package cache.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            _install(PACKAGES[program], folder)
            finished.touch()
    return folder / "bin" / program


def _install(package, folder):
    shutil.rmtree(folder, ignore_errors=True)
    options = ["--root-prefix", folder.parent / "root", "--prefix", folder]
    options += ["--override-channels", "--channel", "conda-forge", "--yes", "--quiet"]
    done = subprocess.run(
        [require("micromamba"), "create", *options, package],
        capture_output=True,
        encoding="utf-8",
        timeout=900,
        check=False,
    )
    if done.returncode != 0:
        unavailable(f"micromamba could not install {package}: {done.stderr.strip()}")
