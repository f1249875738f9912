"""Our entries in Claude Code's settings file. Everything else in it stays as it is."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from plainhook._json_record import Json, copy_json
from plainhook.adapters.claude import events
from plainhook.errors import PlainhookError
from plainhook.host import Host

_OURS = re.compile(r"\bplainhook hook claude\b")
_BOM = "\N{ZERO WIDTH NO-BREAK SPACE}"


def user_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "settings.json"


def project_file(root: Path) -> Path:
    """Not the shared `settings.json`: the command holds a path on this machine."""
    return root / ".claude" / "settings.local.json"


def command(*arguments: str) -> str:
    """A shell command that runs this plainhook, and imports nothing from the project."""
    return shlex.join([Path(sys.executable).as_posix(), "-E", "-P", "-m", "plainhook", *arguments])


def entries(host: Host, config: Path | None) -> dict[str, Json]:
    """What to run for each event."""
    flags = ("--config", os.fspath(config)) if config else ()
    entry = {
        "type": "command",
        "command": command("hook", "claude", *flags),
        "timeout": events.timeout(host),
    }
    closed = {"onFailure": "block"} if host.protected_tools() else {}
    return dict.fromkeys(events.HANDLERS, entry) | {"PreToolUse": entry | closed}


def installed(file: Path) -> dict[str, Json]:
    return {name: entry for name, _, entry in _ours(_read(file)[1])}


def write(file: Path, wanted: dict[str, Json]) -> bool:
    """Make our entries the `wanted` ones, which may be none, and say whether that is a change."""
    text, before = _read(file)
    settings = copy_json(before)
    missing = dict(wanted)
    for name, group, entry in list(_ours(settings)):
        if missing.get(name) == entry:
            del missing[name]
            continue
        for container, item in ((group["hooks"], entry), (settings["hooks"][name], group)):
            container.remove(item)
            if container:
                break
        else:
            del settings["hooks"][name]
    for name, entry in missing.items():
        settings.setdefault("hooks", {}).setdefault(name, []).append({"hooks": [entry]})
    if settings == before:
        return False
    if not settings["hooks"]:
        del settings["hooks"]
    _replace(file.resolve(), _in_the_style_of(text, settings))
    return True


def _read(file: Path) -> tuple[str, Json]:
    try:
        text = file.read_bytes().decode() if file.exists() else ""
        settings = json.loads(text.removeprefix(_BOM).strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise PlainhookError(f"{file} is not JSON in UTF-8, so it is unchanged: {error}") from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not (isinstance(hooks, dict) and all(isinstance(v, list) for v in hooks.values())):
        raise PlainhookError(f"{file} is unchanged: its `hooks` must map events to lists")
    return text, settings


def _ours(settings: Json) -> Iterator[tuple[str, Json, Json]]:
    for name, groups in settings.get("hooks", {}).items():
        for group in groups:
            match group:
                case {"hooks": list(found)}:
                    for entry in found:
                        if isinstance(entry, dict) and _OURS.search(str(entry.get("command"))):
                            yield name, group, entry


def _in_the_style_of(old: str, settings: Json) -> str:
    indent = re.search(r"^[ \t]+", old, re.MULTILINE)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=old.isascii())
    text += "\n" if old.endswith("\n") or not old else ""
    return _BOM * old.startswith(_BOM) + (text.replace("\n", "\r\n") if "\r\n" in old else text)


def _replace(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f"{file.name}.plainhook")
    draft.touch(mode=0o600)  # Settings may hold keys.
    draft.write_bytes(text.encode(errors="backslashreplace"))
    if file.exists():
        shutil.copymode(file, draft)
    draft.replace(file)
