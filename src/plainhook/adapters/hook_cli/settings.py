"""Our hooks in an agent's settings file. Every other character of the file stays as it is."""

import hashlib
import json
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from plainhook import Host, Json, PlainhookError
from plainhook.adapters.hook_cli.json_editor import JsonEditor, JsonPath
from plainhook.adapters.hook_cli.table import HookAgent, Registration, Scope, hook_timeout
from plainhook.adapters.kit.process import state_directory
from plainhook.files import write_file

_NEW_FILE = "{}\n"


def command(scope: Scope, *arguments: str) -> tuple[str, ...]:
    """The words that run plainhook: this very one, or for a team the one on each user's PATH."""
    if scope == "project":
        return ("plainhook", *arguments)
    # -E and -P keep Python from importing anything of the project's.
    return (Path(sys.executable).as_posix(), "-E", "-P", "-m", "plainhook", *arguments)


def registrations(
    agent: HookAgent, scope: Scope, host: Host, config: Path | None
) -> list[Registration]:
    """The hooks to install. Those for a team must not depend on one user's options."""
    is_shared = scope == "project"
    flags = ["--project"] if is_shared else ["--config", str(config)] if config else []
    fails_closed = not is_shared and bool(host.protected_tools())
    return [
        Registration(
            event=event,
            argv=command(scope, "hook", agent.name, *flags)
            + (() if agent.names_event else ("--event", event)),
            scope=scope,
            timeout=hook_timeout(host),
            fails_closed=fails_closed and "execute.before" in handler.hooks,
        )
        for event, handler in agent.events.items()
    ]


def has_own_install(agent: HookAgent, root: Path) -> bool:
    """Whether this user has installed hooks for the project, besides any that it commits."""
    for scope in agent.settings.scopes:
        with suppress(PlainhookError, OSError):
            if scope != "project" and Settings(agent, scope, root).installed():
                return True
    return False


@attrs.frozen
class Installed:
    """One of our hooks in a settings file."""

    event: str
    path: JsonPath
    """What to remove: the hook, or its group if that holds no other."""
    hook: Json
    item: Json
    """The item of the event's list: the hook itself, or its group."""


class Settings:
    """One settings file. `set_hooks` changes `text`, and `save` writes that to `file`."""

    def __init__(self, agent: HookAgent, scope: Scope, root: Path) -> None:
        self.file = agent.settings.path(scope, root)
        self._agent, self._scope = agent, scope
        self._is_ours = re.compile(rf"\bplainhook\W+hook\W+{re.escape(agent.name)}(?![\w-])").search
        try:
            self.old_text = self.file.read_bytes().decode() if self.file.exists() else None
            text = self.old_text if (self.old_text or "").strip("\ufeff \t\r\n") else None
            self._editor = JsonEditor(
                text or _NEW_FILE, allows_comments=agent.settings.allows_comments
            )
            value = self._editor.value
        except (ValueError, RecursionError) as error:
            fault = f"{self.file} is not JSON in UTF-8, so it is unchanged: {error}"
            raise PlainhookError(fault) from None
        hooks = value.get("hooks", {}) if isinstance(value, dict) else None
        if not isinstance(hooks, dict) or not all(
            isinstance(hooks.get(event, []), list) for event in agent.events
        ):
            raise PlainhookError(f"{self.file} is unchanged: its `hooks` must map events to lists")
        self.text = self.old_text
        """The file's new content. None means that there should be no file."""
        self._already_empty = self._read_record() if self.installed() else self._empty_parts()

    def installed(self) -> list[Installed]:
        """Our hooks, in the order of the file."""
        found = []
        for event, items in self._editor.value.get("hooks", {}).items():
            for index, item in _tables(items):
                path = ("hooks", event, index)
                group = list(_tables(item.get("hooks", [item])))
                for inner, hook in group:
                    if self._is_ours(json.dumps(hook)):
                        own = path if len(group) == 1 else (*path, "hooks", inner)
                        found.append(Installed(event, own, hook, item))
        return found

    def set_hooks(self, wanted: Mapping[str, Json]) -> None:
        """Make our hooks the `wanted` items, by event. With none, all that we added is removed."""
        editor, missing = self._editor, dict(wanted)
        before = editor.text
        # An agent may know a hook by its index, so ours is replaced where it stands.
        for ours in reversed(self.installed()):
            is_whole_item = ours.path[3:] == ()
            if not (is_whole_item and ours.event in missing):
                editor.remove(ours.path)
                self._remove_if_empty(("hooks", ours.event))
            elif (item := missing.pop(ours.event)) != ours.item:
                editor.replace(ours.path, item)
        for event, item in missing.items():
            self._add(event, item)
        if editor.text != before:
            self._remove_if_empty(("hooks",))
            self.text = self._final_text()

    def save(self) -> None:
        """Write the change, if there is one."""
        if self.text == self.old_text:
            return
        if self.installed() and self._already_empty:
            write_file(self._record, json.dumps(self._already_empty).encode())
        elif self._record.exists():
            self._record.unlink()
        if self.text is not None:
            write_file(self.file, self.text.encode(), private=self._scope != "project")
            return
        self.file.unlink()
        if self._scope != "user":
            with suppress(OSError):
                self.file.parent.rmdir()

    def _add(self, event: str, item: Json) -> None:
        editor = self._editor
        for key, value in {**self._agent.settings.header, "hooks": {}}.items():
            if key not in editor.value:
                editor.append((), value, key)
        if event not in editor.value["hooks"]:
            editor.append(("hooks",), [], event)
        editor.append(("hooks", event), item)

    def _remove_if_empty(self, path: tuple[str, ...]) -> None:
        value = self._editor.value
        for key in path:
            value = value[key]
        if not value and "/".join(path) not in self._already_empty:
            self._editor.remove(path)

    def _final_text(self) -> str | None:
        """A file that holds nothing but what we added goes back to being absent or blank."""
        editor = self._editor
        if editor.value not in ({}, self._agent.settings.header):
            return editor.text
        if "" in self._already_empty:
            return self._already_empty[""]
        has_comment = "/" in editor.text
        return editor.text if has_comment or self.file.is_symlink() else None

    def _empty_parts(self) -> dict[str, str]:
        """What is empty before an install, and so must not be taken for ours by an uninstall.

        The keys are paths such as `hooks/Stop`. The empty path is the file, and has its text.
        """
        value = self._editor.value
        if self.old_text is not None and value in ({}, self._agent.settings.header):
            return {"": self.old_text}
        if value.get("hooks") == {}:
            return {"hooks": ""}
        return {f"hooks/{key}": "" for key, items in value.get("hooks", {}).items() if items == []}

    @property
    def _record(self) -> Path:
        """Where `_empty_parts` waits for the uninstall."""
        name = hashlib.sha256(bytes(self.file.absolute())).hexdigest()[:16]
        return state_directory() / "installs" / f"{name}.json"

    def _read_record(self) -> dict[str, str]:
        with suppress(OSError, ValueError):
            return dict(json.loads(self._record.read_bytes()))
        return {}


def _tables(items: Any) -> Iterator[tuple[int, Json]]:
    """The tables in a list, with their indexes. The agent reports anything else that is there."""
    for index, item in enumerate(items if isinstance(items, list) else ()):
        if isinstance(item, dict):
            yield index, item
