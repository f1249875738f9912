"""Says how to install an optional dependency that is missing."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from plainhook.errors import PlainhookError


class MissingExtra(PlainhookError, ImportError):
    """An optional dependency is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Put this around imports that only `plainhook[extra]` can satisfy."""
    try:
        yield
    except ModuleNotFoundError as error:
        command = f'{sys.executable} -m pip install "plainhook[{extra}]"'
        raise MissingExtra(f"{error.name} is not installed; run: {command}") from None
