"""`--set` and `--config`, which every command takes."""

import json
from collections.abc import Callable, Mapping
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import attrs
import click

from plainhook import _config as config
from plainhook._agent_host import AgentHost
from plainhook._options.adapter_options import AdapterOptions
from plainhook._options.schema import merge, split
from plainhook.errors import OptionsError
from plainhook.files import repository_top
from plainhook.host import Host

P = ParamSpec("P")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


@attrs.define
class Settings:
    """What the command line says about options."""

    overrides: dict[str, Any] = attrs.field(factory=dict)
    file: Path | None = None

    def options(self, root: Path | None = None) -> dict[str, Any]:
        """The options for a `Host`: the config files with the command line laid over them."""
        return _for_host(self._files.options(root or Path.cwd()))

    def host(
        self, *needed: str, root: Path | None = None, agent_host: AgentHost | None = None
    ) -> Host:
        """A host that closes with the command. The `needed` plugins are switched on."""
        host = Host(
            merge(self.options(root), dict.fromkeys(needed, True)),
            root=root,
            agent_host=agent_host or AgentHost("command", lasting=False),
            options_for=self._files.options_for(root or Path.cwd()),
        )
        return click.get_current_context().with_resource(host)

    def project_options(self, directory: Path) -> tuple[Path, dict[str, Any]]:
        """The root and options by which to review a directory's files, the same for everyone.

        The user's own file does not count in a project. A directory that lies in none is treated
        like the working directory.
        """
        shared = self._shared_files
        file = shared.nearest(directory)
        if root := repository_top(directory) or (file and file.parent):
            return root, _for_host(shared.options(directory))
        if directory != Path.cwd():
            return self.project_options(Path.cwd())
        return directory, self.options()

    def own_options(self) -> dict[str, Any]:
        """The options in the user's own file."""
        return config.read(config.user_file()) if config.user_file().exists() else {}

    @cached_property
    def _files(self) -> config.ConfigFiles:
        return config.ConfigFiles(self.file, self.overrides)

    @cached_property
    def _shared_files(self) -> config.ConfigFiles:
        return config.ConfigFiles(self.file, self.overrides, personal=False)


def _for_host(options: Mapping[str, Any]) -> dict[str, Any]:
    return split(AdapterOptions, options)[1]


def with_option_flags(command: F) -> F:
    """Give a click command `--set` and `--config`."""
    command = click.option(
        "--config",
        type=click.Path(path_type=Path),
        metavar="FILE",
        expose_value=False,
        callback=_take_file,
        help="Read options from this TOML file too.",
    )(command)
    return click.option(
        "--set",
        multiple=True,
        metavar="KEY=VALUE",
        expose_value=False,
        callback=_take_assignments,
        help="Set an option, such as emojis=false or patch.addedLines=true.",
    )(command)


def pass_settings(command: Callable[Concatenate[Settings, P], T]) -> Callable[P, T]:
    """Give a click command `--set` and `--config`, and `Settings` as its first argument."""

    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        return command(_settings(click.get_current_context()), *args, **kwargs)

    return with_option_flags(run)


def _settings(context: click.Context) -> Settings:
    return context.find_root().ensure_object(Settings)


def _take_file(context: click.Context, _: click.Parameter, file: Path | None) -> None:
    if file:
        _settings(context).file = file.absolute()


def _take_assignments(context: click.Context, _: click.Parameter, given: tuple[str, ...]) -> None:
    settings = _settings(context)
    for assignment in given:
        key, equals, text = assignment.partition("=")
        if not (key and equals):
            raise OptionsError(f"--set takes KEY=VALUE, not {assignment!a}")
        value = _parse_value(text)
        for name in reversed(key.strip().split(".")):
            value = {name: value}
        settings.overrides = merge(settings.overrides, value)


def _parse_value(text: str) -> Any:
    """JSON if it is JSON, and otherwise the text itself."""
    try:
        return json.loads(text.lower() if text.lower() in ("true", "false") else text)
    except (ValueError, RecursionError):
        return text
