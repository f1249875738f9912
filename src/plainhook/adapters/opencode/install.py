"""The plugin directory that OpenCode loads: a copy of the shim, and how to start the worker."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

import attrs

from plainhook import PlainhookError
from plainhook.adapters.kit.process import state_directory

PROGRAMS = {"opencode": "OpenCode", "kilo": "Kilo"}
"""The programs that load this plugin, with their titles. Kilo is built on OpenCode V1."""

_SHIM = Path(__file__).with_name("shim")
_LAUNCH = "launch.json"
# V1 discovers files but not directories. V2 finds this too, and wants an id and a `setup`.
_V1_LOADER = b"""// Written by `plainhook install opencode`, so that OpenCode V1 finds the plugin.
import plainhook from "./plainhook/index.js"

export default { id: "plainhook-v1", server: plainhook.server, setup() {} }
"""


@attrs.frozen
class Launch:
    """What `launch.json` holds. Every path is absolute, since OpenCode's environment varies.

    A project's committed copy has no path. Its shim asks the `plainhook` on each user's PATH.
    """

    python: str | None
    log: str | None
    config: str | None
    files: list[str]
    """What was installed, so that nothing else is ever removed."""


def global_directory(program: str = "opencode") -> Path:
    """Where the shim goes for all of this user's projects."""
    # OpenCode uses the XDG layout on every system.
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return config / program / "plugins" / "plainhook"


def project_directory(root: Path, program: str = "opencode") -> Path:
    """Where the shim goes for one project."""
    return root / f".{program}" / "plugins" / "plainhook"


def log_file() -> Path:
    """The log that the shim and the worker share."""
    return state_directory() / "opencode.log"


def own_paths() -> dict[str, str]:
    """The fields of a `Launch` that belong to this machine."""
    return {"python": sys.executable, "log": str(log_file())}


def read_launch(directory: Path) -> Launch | None:
    """None if plainhook is not installed there."""
    try:
        return Launch(**json.loads((directory / _LAUNCH).read_bytes()))
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
        return None


def stale_files(directory: Path) -> list[str]:
    """The shim's files that are missing there, or are not this version's."""
    stale = [name for name, data in _shim().items() if not _holds(directory / name, data)]
    loader = _v1_loader(directory)
    return [*stale, loader.name] if loader and not _holds(loader, _V1_LOADER) else stale


def install(directory: Path, config: Path | None, *, is_shared: bool = False) -> None:
    """The shim is copied, so that it can still report an interpreter that has gone."""
    shim, earlier = _shim(), read_launch(directory)
    ours = earlier or ((directory / _LAUNCH).exists() and (directory / "worker.js").exists())
    if not ours and (taken := [name for name in (*shim, _LAUNCH) if (directory / name).exists()]):
        raise PlainhookError(f"{directory / taken[0]} is not plainhook's; choose another directory")
    if (loader := _v1_loader(directory)) and loader.exists() and not _is_loader(loader):
        raise PlainhookError(f"{loader} is not plainhook's; rename it")
    paths = dict.fromkeys(own_paths()) if is_shared else own_paths()
    launch = Launch(**paths, config=str(config) if config else None, files=sorted(shim))
    files = {_LAUNCH: json.dumps(attrs.asdict(launch), indent=2).encode() + b"\n", **shim}
    # A running OpenCode reloads when index.js changes, so that goes last.
    for name in sorted(files, key=lambda name: name == "index.js"):
        if not _holds(path := directory / name, files[name]):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files[name])
    if loader and not _holds(loader, _V1_LOADER):
        loader.write_bytes(_V1_LOADER)
    if earlier:
        _remove(directory, set(earlier.files) - set(shim))


def uninstall(directory: Path) -> bool:
    """Remove what `install` wrote, and say whether there was anything."""
    if (loader := _v1_loader(directory)) and _is_loader(loader):
        loader.unlink()
    if launch := read_launch(directory):
        _remove(directory, {*launch.files, _LAUNCH})
    return launch is not None


def _v1_loader(directory: Path) -> Path | None:
    """The file that goes beside a directory that OpenCode discovers. A listed one needs none."""
    root = directory.parent.parent.parent
    discovered = any(
        directory in (global_directory(program), project_directory(root, program))
        for program in PROGRAMS
    )
    return directory.with_name("plainhook-v1.js") if discovered else None


def _is_loader(path: Path) -> bool:
    return path.is_file() and b"`plainhook install opencode`" in path.read_bytes()


def _shim() -> dict[str, bytes]:
    paths = (path for path in _SHIM.rglob("*") if path.suffix in (".js", ".json"))
    return {path.relative_to(_SHIM).as_posix(): path.read_bytes() for path in paths}


def _holds(path: Path, data: bytes) -> bool:
    # Git may check a committed copy out with CRLF.
    return path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == data.replace(
        b"\r\n", b"\n"
    )


def _remove(directory: Path, names: set[str]) -> None:
    """Delete these files, and the folders that they leave empty."""
    ours = [
        path for path in directory.rglob("*") if path.relative_to(directory).as_posix() in names
    ]
    for path in ours:
        path.unlink()
    for folder in sorted({path.parent for path in ours}, reverse=True):
        with suppress(OSError):
            folder.rmdir()
