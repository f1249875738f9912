"""Says how to install an optional dependency that is missing."""

import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from plainhook.errors import PlainhookError


class MissingExtra(PlainhookError, ImportError):
    """An optional dependency is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Put this around imports that only `plainhook[extra]` can satisfy."""
    try:
        yield
    except ModuleNotFoundError as error:
        command = install_command(extra)
        raise MissingExtra(f"{error.name} is not installed; run: {command}") from None


def install_command(extra: str) -> str:
    """A command that adds the extra to this very environment."""
    python = shlex.quote(Path(sys.executable).as_posix())
    if find_spec("pip"):
        return f'{python} -m pip install "plainhook[{extra}]"'
    # uv leaves pip out of its environments, and pipx uses uv where there is one.
    return f'uv pip install --python {python} "plainhook[{extra}]"'


def is_installed(extra: str) -> bool:
    """Whether every package of the extra is there. Nothing is imported to find out."""
    pattern = re.compile(rf"([\w.-]+).*extra == .{extra}.")
    wanted = filter(None, map(pattern.fullmatch, metadata.requires("plainhook") or ()))
    return all(any(metadata.distributions(name=match[1])) for match in wanted)
