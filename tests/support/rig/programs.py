"""Find or install the outside programs that tests drive."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import platformdirs
import pytest

from support.rig.network import Network
from support.rig.sandbox import Sandbox


def unavailable(reason):
    """Skip the test, except in CI, where a skip would pass unnoticed."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def require(program):
    """The path of `program`. Without it the test is skipped, or under CI=true fails."""
    return shutil.which(program) or unavailable(f"{program} is not on PATH")


def cache_folder():
    default = platformdirs.user_cache_path("plainhook-tests")
    return Path(os.environ.get("PLAINHOOK_TEST_CACHE") or default).resolve()


def npm_program(package, version, program):
    """The path of `program` from an npm package, which is installed on first use."""
    return npm_modules(package, version) / ".bin" / program


def npm_modules(package, version):
    """The `node_modules` folder that holds an npm package, which is installed on first use."""
    name = f"{package.lstrip('@').replace('/', '-')}-{version}"
    return npm_project(name, None, f"{package}@{version}")


def npm_project(name, manifest, *specs):
    """The `node_modules` for a package.json, or for `specs`, which is kept under `name`."""
    cache = cache_folder()
    cache.mkdir(parents=True, exist_ok=True)
    folder = cache / name
    with Path(f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            _npm_install(folder, manifest, specs)
    return folder / "node_modules"


def _npm_install(folder, manifest, specs):
    npm = require("npm")
    # Built aside and then renamed, so an interrupted install is never taken for a finished one.
    with (
        tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
        Network() as network,
        Sandbox(Path(scratch), network) as sandbox,
    ):
        if manifest:
            shutil.copy(manifest, sandbox.project)
        flags = ["--prefix", sandbox.project, "--no-audit", "--no-fund", "--no-update-notifier"]
        done = subprocess.run(
            [npm, "install", "--ignore-scripts", *flags, *specs],
            capture_output=True,
            encoding="utf-8",
            timeout=900,
            check=False,
        )
        if done.returncode == 0:
            # Install scripts try out the program, so they get the same isolation as the tests.
            done = sandbox.run([npm, "rebuild", *flags], timeout=300)
        if done.returncode != 0:
            unavailable(f"npm could not install {folder.name}: {done.stderr.strip()}")
        sandbox.project.rename(folder)
