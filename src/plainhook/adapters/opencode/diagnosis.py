"""Checks an OpenCode install the way that it will really run."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from plainhook import Finding
from plainhook.adapters.kit.process import merge_options
from plainhook.adapters.opencode import install
from plainhook.adapters.opencode.install import Launch

_START_SECONDS = 30
_V2_QUIET = '"plugins": ["-opencode.notifications"]'
_V1_QUIET = '"plugin_enabled": {"internal:notifications": false}'
_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[\]}])')


def diagnose(root: Path, directory: Path | None, program: str = "opencode") -> Iterator[Finding]:
    """Nothing, if plainhook is not installed for that one of `install.PROGRAMS`."""
    title = install.PROGRAMS[program]
    reinstall = f"run `plainhook install {program}` again, with the same --project or --dir"
    listed = dict(_listed_plugins(root, program))
    in_projects = (install.project_directory(folder, program) for folder in _upwards(root))
    discovered = [install.global_directory(program), *in_projects]
    places = [directory] if directory else [*discovered, *listed]
    found = {p.resolve(): launch for p in places if (launch := install.read_launch(p))}
    if len(found) > 1:
        yield Finding(
            "install",
            f"{title} loads only one of " + " and ".join(map(str, found)),
            f"remove the others with `plainhook uninstall {program} --dir DIR`",
        )
    for place, launch in found.items():
        if stale := install.stale_files(place):
            yield Finding("install", f"{place} is out of date ({', '.join(stale)})", reinstall)
        else:
            yield Finding("install", str(place))
        yield _check_log(Path(launch.log or install.log_file()))
        yield from _check_worker(launch, root, listed.get(place, {}), program, reinstall)


def read_jsonc(path: Path) -> Any:
    """OpenCode's config files may hold comments and trailing commas."""
    text = _COMMENT.sub(r"\1", path.read_text("utf-8-sig"))
    return json.loads(_TRAILING_COMMA.sub(r"\1", text))


def _upwards(root: Path) -> list[Path]:
    return [*reversed(root.parents), root]


def _config_folders(root: Path, program: str = "opencode") -> list[Path]:
    """Where OpenCode looks for its config, weakest first."""
    nearby = (place for folder in _upwards(root) for place in (folder, folder / f".{program}"))
    return [install.global_directory(program).parents[1], *nearby]


def _listed_plugins(root: Path, program: str) -> Iterator[tuple[Path, Any]]:
    """The plugin directories that OpenCode's config names, with their options, weakest first."""
    folders = _config_folders(root, program)
    for file in (f / name for f in folders for name in (f"{program}.json", f"{program}.jsonc")):
        try:
            config = read_jsonc(file)
            entries = [*config.get("plugin", []), *config.get("plugins", [])]
        except (OSError, ValueError, AttributeError, TypeError):
            continue  # OpenCode reports faults in its own config.
        for entry in entries:
            match entry:
                case [str(package), options] | {"package": str(package), "options": options}:
                    pass
                case str(package) | [str(package)] | {"package": str(package)}:
                    options = {}
                case _:
                    continue
            yield (file.parent / package.removeprefix("file://")).resolve(), options


def _check_worker(
    launch: Launch, root: Path, options: Any, program: str, reinstall: str
) -> Iterator[Finding]:
    if launch.python is None and not shutil.which("plainhook"):
        fault = "the project's plugin runs `plainhook`, which is not on PATH"
        yield Finding("worker", fault, "install plainhook as a tool, with uv or pipx")
        return
    python = launch.python or sys.executable
    if not Path(python).is_file():
        yield Finding("worker", f"the interpreter {python} is missing", reinstall)
        return
    params = {"directory": str(root), "options": options, "config": launch.config, "trial": True}
    request = json.dumps({"id": 1, "method": "start", "params": params}) + "\n"
    command = [python, "-E", "-P", "-X", "utf8", "-m", f"{__package__}.worker"]
    try:
        done = subprocess.run(
            command, input=request.encode(), capture_output=True, timeout=_START_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        yield Finding("worker", f"it does not start: {error}", reinstall)
        return
    answer = next((line for line in done.stdout.splitlines() if line.startswith(b'{"id":1,')), None)
    hello = answer and json.loads(answer).get("result")
    if not hello:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        yield Finding("worker", f"it does not start: {cause}", reinstall)
        return
    for fault in hello["faults"]:
        remedy = f"correct that option or plugin, then restart {install.PROGRAMS[program]}"
        yield Finding("worker", fault, remedy)
    if not hello["faults"]:
        yield Finding("worker", f"it starts with {python}")
    yield from (Finding(**each) for each in hello.get("findings", ()))
    if hello.get("notifications") and program == "opencode":
        yield from _check_attention(root)


def _check_attention(root: Path) -> Iterator[Finding]:
    """Our notifications pass through OpenCode's setting, which also switches on its own."""
    own = install.global_directory().parents[1]
    v2 = _settings([own / "cli.json"])
    v1 = _settings(f / name for f in _config_folders(root) for name in ("tui.json", "tui.jsonc"))
    v2_on = _entry(v2, "attention", "notifications") or _entry(v2, "attention", "sound")
    v1_on = _entry(v1, "attention", "enabled")
    if not (v1_on or v2_on):
        yield Finding(
            "notify",
            "the notify options do nothing, since OpenCode's attention setting is off",
            f'set "attention": {{"notifications": true, "sound": true}} and {_V2_QUIET} in '
            f'{own / "cli.json"}; on V1, "attention": {{"enabled": true}} and {_V1_QUIET} in '
            "tui.json",
        )
        return
    twice = "OpenCode notifies as well, so you are told twice; to stop that, set"
    doubled = []
    if v2_on and "-opencode.notifications" not in str(v2.get("plugins")):
        doubled.append(f"{twice} {_V2_QUIET} in {own / 'cli.json'}")
    if v1_on and _entry(v1, "plugin_enabled", "internal:notifications") is not False:
        doubled.append(f"{twice} {_V1_QUIET} in tui.json")
    for text in doubled or [
        "OpenCode's attention setting is on, and its own notifications are off"
    ]:
        yield Finding("notify", text)


def _settings(files: Iterable[Path]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for file in files:
        with suppress(OSError, ValueError, AttributeError):  # OpenCode reports these itself.
            settings = merge_options(settings, read_jsonc(file))
    return settings


def _entry(settings: dict[str, Any], table: str, key: str) -> Any:
    return settings[table].get(key) if isinstance(settings.get(table), dict) else None


def _check_log(log: Path) -> Finding:
    nearest = next(path for path in (log, *log.parents) if path.exists())
    if not os.access(nearest, os.W_OK) or nearest.is_dir() == (nearest == log):
        return Finding("log", f"{log} cannot be written", f"make {nearest} writable, or move it")
    lines = log.read_text("utf-8", "replace").splitlines() if log.exists() else []
    errors = [line for line in lines if " ERROR " in line[:26]]
    if not errors:
        return Finding("log", f"no errors in {log}")
    return Finding("log", f"{len(errors)} past errors in {log}; the last is: {errors[-1]}")
