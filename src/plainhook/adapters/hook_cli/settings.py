"""Our hooks in an agent's settings file. Every other character of the file stays as it is."""

import hashlib
import json
import logging
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import attrs

import plainhook
from plainhook import Json, PlainhookError
from plainhook.adapters.hook_cli.filters import used_events
from plainhook.adapters.hook_cli.json_editor import JsonEditor, JsonPath
from plainhook.adapters.hook_cli.table import HookAgent, Registration, Scope, hook_timeout
from plainhook.adapters.kit import Adapter, explain
from plainhook.adapters.kit.process import state_directory
from plainhook.files import BOM, write_file

log = logging.getLogger("plainhook")

_NEW_FILE = "{}\n"
_IMPORT_FROM_FOLDER = "import sys; sys.path.append(sys.argv.pop(1)); import plainhook.__main__"
# Our command in JSON, however it is quoted or split into arguments.
_OURS = r"\bplainhook(?:\.exe|\.__main__.*?)?\W+hook\W+{name}(?![\w-])"


def command(scope: Scope, *arguments: str) -> tuple[str, ...]:
    """The words that run plainhook: this very one, or for a team the one on each user's PATH."""
    if scope == "project":
        return ("plainhook", *arguments)
    # -E and -P keep Python from importing anything of the project's.
    return (Path(sys.executable).as_posix(), "-E", "-P", "-m", "plainhook", *arguments)


def hook_command(agent: HookAgent, scope: Scope, config: Path | None) -> tuple[str, ...]:
    """The words that run a hook."""
    if scope == "project":
        return command(scope, "hook", agent.name, "--project")
    # -S and -c halve the time of a hook that has nothing to do, compared with -m.
    start = (Path(sys.executable).as_posix(), "-E", "-P", "-S", "-c", _IMPORT_FROM_FOLDER)
    folder = Path(plainhook.__file__).parents[1].as_posix()
    return (*start, folder, "hook", agent.name, *(("--config", str(config)) if config else ()))


def registrations(
    agent: HookAgent, scope: Scope, adapter: Adapter, config: Path | None
) -> list[Registration]:
    """The hooks to install. Those for a team must not depend on one user's options."""
    is_shared = scope == "project"
    if agent.settings.reloads and not is_shared:
        events = used_events(agent, adapter)
    else:
        events = dict.fromkeys(agent.events, ())
    argv = hook_command(agent, scope, config)
    fails_closed = not is_shared and bool(adapter.host.protected_tools())
    return [
        Registration(
            event=event,
            argv=argv if agent.names_event else (*argv, "--event", event),
            scope=scope,
            timeout=hook_timeout(adapter.host),
            matcher=f"^({'|'.join(tools)})$" if tools else "",
            fails_closed=fails_closed and "execute.before" in agent.events[event].hooks,
        )
        for event, tools in events.items()
    ]


def uncovered(installed: list["Installed"], used: Mapping[str, Sequence[str]]) -> list[str]:
    """The `used` events that have no hook, or one that lacks some of their tools."""
    matchers = {ours.event: str(ours.item.get("matcher") or "") for ours in installed}

    def is_covered(event: str) -> bool:
        if not matchers.get(event):
            return event in matchers
        patterns = matchers[event].removeprefix("^(").removesuffix(")$").split("|")
        return bool(used[event]) and set(used[event]) <= set(patterns)

    return [event for event in used if not is_covered(event)]


def add_missing_hooks(agent: HookAgent, adapter: Adapter, config: Path | None) -> None:
    """Extend this plainhook's own installs to what the plugins use now, and tell the user.

    No hook is taken away, since the user's other projects may have other options.
    """
    for scope in agent.settings.scopes:
        if scope == "project" or not agent.settings.reloads:
            continue
        try:
            target = Settings(agent, scope, adapter.host.root)
        except (PlainhookError, OSError):
            continue  # The agent cannot have started this hook from that file.
        installed = target.installed()
        missing = uncovered(installed, used_events(agent, adapter))
        argv = hook_command(agent, scope, config)
        if not (missing and any(argv_of(ours.hook)[: len(argv)] == argv for ours in installed)):
            continue
        target.set_hooks(
            {
                wanted.event: agent.settings.entry(attrs.evolve(wanted, matcher=""))
                for wanted in registrations(agent, scope, adapter, config)
                if wanted.event in missing
            },
            only_these=True,
        )
        change = f"hooks for {', '.join(missing)} to {target.file}"
        try:
            target.save()
        except OSError as error:
            log.warning("cannot add %s, which your options now need: %s", change, explain(error))
        else:
            log.warning("added %s, since your options now need them", change)


def argv_of(hook: Json) -> tuple[str, ...]:
    """How to run our hook. It has a program and `args`, a list of words, or a shell's command."""
    if isinstance(hook.get("args"), list):
        return tuple(map(str, [hook.get("exec") or hook.get("command"), *hook["args"]]))
    is_windows = sys.platform == "win32"
    usual_keys = ("powershell", "commandWindows", "command") if is_windows else ("bash", "command")
    is_ours = re.compile(_OURS.format(name=r"\S+")).search
    under_any_key = (value for value in hook.values() if is_ours(json.dumps(value)))
    found = next(filter(None, chain(map(hook.get, usual_keys), under_any_key)), "")
    if isinstance(found, list):
        return tuple(map(str, found))
    shell = ("powershell", "-NoProfile", "-Command") if is_windows else ("sh", "-c")
    return (*shell, str(found))


def has_own_install(agent: HookAgent, root: Path) -> bool:
    """Whether this user has installed hooks for the project, besides any that it commits."""
    for scope in agent.settings.scopes:
        with suppress(PlainhookError, OSError):
            if scope != "project" and Settings(agent, scope, root).installed():
                return True
    return False


def read_settings(file: Path) -> Json:
    """The table in any settings file, for `doctor`. The agent reports one that cannot be read."""
    with suppress(OSError, ValueError, TypeError, RecursionError):
        return dict(JsonEditor(file.read_bytes().decode(), allows_comments=True).value)
    return {}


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
        self._agent, self._scope, self._root = agent, scope, root
        self._is_ours = re.compile(_OURS.format(name=re.escape(agent.name))).search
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

    def check_encoding(self) -> None:
        """Raise `PlainhookError` if the agent could not read our hooks in this file."""
        if self._editor.text.startswith(BOM) and not self._agent.settings.allows_bom:
            raise PlainhookError(
                f"{self._agent.title} cannot read {self.file}, since it starts with a byte order"
                " mark: save it as UTF-8 without one"
            )

    def set_hooks(self, wanted: Mapping[str, Json], *, only_these: bool = False) -> None:
        """Make our hooks the `wanted` items, by event. Our others go, unless `only_these`."""
        editor, missing = self._editor, dict(wanted)
        before = editor.text
        # An agent may know a hook by its index, so ours is replaced where it stands.
        for ours in reversed(self.installed()):
            if only_these and ours.event not in wanted:
                continue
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
            with suppress(OSError):  # A folder that holds anything else stays.
                for folder in self.file.relative_to(self._root).parents[:-1]:
                    (self._root / folder).rmdir()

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
