"""The config files that commands and the OpenCode worker read. A `Host` reads none."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from plainhook._options.adapter_options import AdapterOptions
from plainhook._options.schema import merge, option_keys, unknown_option
from plainhook._plugins.discovery import discover, select
from plainhook._tools.toolbox import ToolOptions
from plainhook.errors import OptionsError, PlainhookError
from plainhook.files.disk import write_file
from plainhook.files.walk import repository_top

log = logging.getLogger("plainhook")

MAX_BYTES = 1024 * 1024


def user_file() -> Path:
    return platformdirs.user_config_path("plainhook", appauthor=False) / "config.toml"


def project_file(root: Path) -> Path | None:
    """The nearest file with a project's options, looking up as far as the repository's top."""
    top = repository_top(root)
    for directory in (root, *root.parents):
        if (own := directory / "plainhook.toml").is_file():
            return own
        shared = directory / "pyproject.toml"
        # A pyproject.toml that does not mention us is not parsed, so its faults are not ours.
        if shared.is_file() and b"plainhook" in shared.read_bytes() and read(shared):
            return shared
        if directory == top:
            break
    return None


def project_root(directory: Path) -> Path | None:
    """Where the project's options are, or else the top of the repository, if there is either."""
    if file := project_file(directory):
        return file.parent
    return repository_top(directory)


def load(root: Path, file: Path | None, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Options from, weakest first: the user's file, the project's, `file` and `overrides`."""
    options = read(user_file()) if user_file().exists() else {}
    if project := project_file(root):
        options = merge(options, _trusted_part(project, options))
    options = merge(options, read(file) if file else {})
    if options.pop("plugins", None) is not None:  # It loads code into OpenCode.
        log.warning("'plugins' is ignored in plainhook's files; set it in opencode.json")
    return merge(options, overrides)


def protected(file: Path | None, overrides: Mapping[str, Any]) -> dict[str, str]:
    """The tools to refuse, by plugin, when options are bad: a typo must not switch a guard off."""
    options: dict[str, Any] = {}
    for path in filter(None, (user_file(), file)):
        with suppress(OptionsError):  # The fault may be in this very file.
            options = merge(options, read(path))
    try:
        plugins = select(discover(), merge(options, overrides))
    except PlainhookError:
        return {}
    return {tool: plugin.name for plugin in plugins for tool in plugin.info.protects}


def read(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)  # A pipe or a device has no size to ask for.
        if len(text.encode()) > MAX_BYTES:
            raise ValueError("it is over 1 MiB")
        table = tomllib.loads(text)
    except OSError as error:
        raise OptionsError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise OptionsError(f"cannot read {path}: it is not UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise OptionsError(f"cannot read {path}: {error}") from None
    if path.name == "pyproject.toml":
        table = table.get("tool", {}).get("plainhook", {})
    if not isinstance(table, dict):
        raise OptionsError(f"cannot read {path}: tool.plainhook must be a table")
    return table


def save(options: Mapping[str, Any]) -> Path:
    """Lay options over the user's file, keeping its comments, and return its path."""
    import tomlkit

    def update(table: Any, new: Mapping[str, Any]) -> None:
        for key, value in new.items():
            if isinstance(value, Mapping) and isinstance(table.get(key), Mapping):
                update(table[key], value)
            elif table.get(key) != value:
                table.pop(key, None)
                table[key] = value

    path = user_file().resolve()
    document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    try:
        update(document, merge(document.unwrap(), options))
    except (TypeError, ValueError) as error:
        raise OptionsError(f"cannot save these options as TOML: {error}") from None
    write_file(path, document.as_string().encode())
    return path


def _trusted_part(path: Path, user: Mapping[str, Any]) -> dict[str, Any]:
    """What a project's file may set. It could have come with any cloned repository."""
    plugins = discover()
    running = select(plugins, user)
    known = [*plugins, *option_keys(ToolOptions), *option_keys(AdapterOptions)]
    trusted = {}
    for name, setting in read(path).items():
        if name not in known:
            raise OptionsError(f"{path}: {unknown_option(name, known)}")
        plugin = plugins.get(name)
        # Asking a stranger's optional plugin what it allows would run its code.
        loadable = plugin and (plugin in running or plugin.distribution == "plainhook")
        if name == "plugins" or (plugin and loadable and plugin.info.project_may_set(setting)):
            extends = isinstance(setting, list) and isinstance(user.get(name), list)
            trusted[name] = [*user[name], *setting] if extends else setting
        else:
            log.warning(
                "%s may not set %r, so that is ignored; set it in %s", path, name, user_file()
            )
    return trusted
