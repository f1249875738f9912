"""Find or install the outside programs that tests drive."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import platformdirs
import pytest

from rig.network import Network
from rig.sandbox import Sandbox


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
    cache = cache_folder()
    cache.mkdir(parents=True, exist_ok=True)
    folder = cache / f"{package.lstrip('@').replace('/', '-')}-{version}"
    with Path(f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            _npm_install(f"{package}@{version}", folder)
    return folder / "node_modules"


def _npm_install(spec, folder):
    npm = require("npm")
    # Built aside and then renamed, so an interrupted install is never taken for a finished one.
    with (
        tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
        Network() as network,
        Sandbox(Path(scratch), network) as sandbox,
    ):
        flags = ["--prefix", sandbox.project, "--no-audit", "--no-fund", "--no-update-notifier"]
        done = subprocess.run(
            [npm, "install", "--ignore-scripts", *flags, spec],
            capture_output=True,
            encoding="utf-8",
            timeout=900,
            check=False,
        )
        if done.returncode == 0:
            # Install scripts try out the program, so they get the same isolation as the tests.
            done = sandbox.run([npm, "rebuild", *flags], timeout=300)
        if done.returncode != 0:
            unavailable(f"npm could not install {spec}: {done.stderr.strip()}")
        sandbox.project.rename(folder)
