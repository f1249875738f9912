"""The config files that commands and the OpenCode worker read. A `Host` reads none."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs
import platformdirs

from plainhook._options.adapter_options import AdapterOptions
from plainhook._options.overrides import override_tables
from plainhook._options.schema import merge, option_keys, structure
from plainhook._plugins.discovery import check_keys, discover, select
from plainhook._tools.toolbox import ToolOptions
from plainhook.errors import OptionsError, PlainhookError
from plainhook.files.disk import write_file
from plainhook.files.globs import PathGlobs, anchor_glob
from plainhook.files.walk import is_repository, repository_top

log = logging.getLogger("plainhook")

MAX_BYTES = 1024 * 1024


def user_file() -> Path:
    """Where the user's own options are, whether or not the file exists."""
    return platformdirs.user_config_path("plainhook", appauthor=False) / "config.toml"


def project_file(directory: Path) -> Path | None:
    """The file with the options of the project around a directory. See `ConfigFiles.nearest`."""
    return ConfigFiles().nearest(directory)


def project_root(directory: Path) -> Path | None:
    """Where the project's options are, or else the top of the repository, if there is either."""
    if file := project_file(directory):
        return file.parent
    return repository_top(directory)


def load(root: Path, file: Path | None, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The options for one directory. See `ConfigFiles.options`."""
    return ConfigFiles(file, overrides).options(root)


@attrs.frozen
class ConfigFiles:
    """Finds and merges config files, and remembers what it has read."""

    file: Path | None = None
    """The file that `--config` names."""
    overrides: Mapping[str, Any] = attrs.field(factory=dict)
    """The options of `--set`, or of the agent host's own config."""
    personal: bool = True
    """Whether the user's own file counts."""
    _nearest: dict[Path, Path | None] = attrs.field(factory=dict, init=False)
    _options: dict[Path | None, dict[str, Any]] = attrs.field(factory=dict, init=False)

    def nearest(self, directory: Path) -> Path | None:
        """The nearest project file, looking up as far as the repository's top.

        A file in a folder that an outer file excludes, such as a vendored package's, is skipped.
        """
        if directory not in self._nearest:
            is_top = directory == directory.parent or is_repository(directory)
            outer = None if is_top else self.nearest(directory.parent)
            own = _file_in(directory)
            self._nearest[directory] = own if own and not _excludes(outer, directory) else outer
        return self._nearest[directory]

    def options(self, directory: Path) -> dict[str, Any]:
        """Merge, weakest first: the user's file, the nearest project file, `file`, `overrides`."""
        project = self.nearest(directory)
        if project not in self._options:
            self._options[project] = self._merge(project)
        return self._options[project]

    def options_for(self, root: Path) -> Callable[[Path], dict[str, Any] | None]:
        """The `options_for` argument of a `Host` that was given the options of `root`."""

        def options_for(path: Path) -> dict[str, Any] | None:
            directory = path.resolve().parent
            differs = self.nearest(directory) not in (None, self.nearest(root))
            return self.options(directory) if differs else None

        return options_for

    def _merge(self, project: Path | None) -> dict[str, Any]:
        options = read(user_file()) if self.personal and user_file().exists() else {}
        named = read(self.file) if self.file else {}
        if project:
            own = merge(merge(options, named), self.overrides)
            advice = f"set it in {user_file()}" if self.personal else "use --set or --config"
            for name, setting in _trusted_part(project, own, advice).items():
                if isinstance(setting, list) and isinstance(options.get(name), list):
                    setting = [*options[name], *setting]
                options = merge(options, {name: setting})
        options = merge(options, named)
        if options.pop("plugins", None) is not None:  # It loads code into OpenCode.
            log.warning("'plugins' is ignored in plainhook's files; set it in opencode.json")
        return merge(options, self.overrides)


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
    """The options in one file. Raises `OptionsError`, naming the file, if it cannot be read."""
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


def _file_in(directory: Path) -> Path | None:
    if (own := directory / "plainhook.toml").is_file():
        return own
    shared = directory / "pyproject.toml"
    # A pyproject.toml that does not mention us is not parsed, so its faults are not ours.
    if not (shared.is_file() and b"plainhook" in shared.read_bytes()):
        return None
    with suppress(OptionsError):  # Raised later, if this turns out to be the file that counts.
        if not read(shared):
            return None
    return shared


def _excludes(project: Path | None, directory: Path) -> bool:
    with suppress(OptionsError):
        if project:
            globs = structure(list[str], read(project).get("exclude", []), "exclude")
            return PathGlobs(globs, project.parent).matches(directory)
    return False


def _trusted_part(path: Path, own: Mapping[str, Any], advice: str) -> dict[str, Any]:
    """What a project's file may set, beside the user's `own` options.

    The file could have come with any cloned repository. Its globs are anchored at its folder.
    """
    plugins = discover()
    running = select(plugins, own)
    known = [*plugins, "overrides", *option_keys(ToolOptions), *option_keys(AdapterOptions)]

    def may_set(name: str, setting: object) -> bool:
        plugin = plugins.get(name)
        # Asking a stranger's optional plugin what it allows would run its code.
        if not plugin or not (plugin in running or plugin.distribution == "plainhook"):
            return name in ("plugins", "overrides")
        if setting is False and plugin not in running:  # Only the project can have switched it on.
            return plugin.info.project_options is not None
        return plugin.info.project_may_set(setting)

    def allowed(table: Mapping[str, Any]) -> dict[str, Any]:
        check_keys(table, known)
        kept = {name: setting for name, setting in table.items() if may_set(name, setting)}
        for name in table:
            if name not in kept:
                log.warning("%s may not set %r, so that is ignored; %s", path, name, advice)
            elif name in plugins and kept[name] is not False and not plugins[name].fault:
                plugins[name].read_options(kept[name])  # So that an error names this file.
        return kept

    def anchored(globs: list[str]) -> list[str]:
        return [anchor_glob(glob, path.parent) for glob in globs]

    table = read(path)
    try:
        trusted = allowed(table)
        if not isinstance(trusted.get("exclude", True), bool):
            trusted["exclude"] = anchored(structure(list[str], trusted["exclude"], "exclude"))
        if "overrides" in trusted:
            trusted["overrides"] = [
                {"files": anchored(globs), **allowed(options)}
                for globs, options in override_tables(trusted["overrides"])
            ]
    except OptionsError as error:
        raise OptionsError(f"{path}: {error}") from None
    return trusted
