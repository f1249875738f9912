"""The one answer to "how is this file shown to the model?"."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import attrs

from plainhook._text.replacements import Replacement

Rewrite: TypeAlias = Callable[[str], list[Replacement]]
"""Gives the ordered replacements that are made in a text. See `apply_replacements`."""


@attrs.define
class ReadView:
    """The question of how a file is shown, which plugins answer in turn."""

    path: Path | None
    """The file or folder. None stands for text that may quote any file, such as a listing."""
    restorable: bool = False
    """Whether a plugin can put the real characters back when the model quotes the text."""
    rewrite: Rewrite | None = None
    """What is done to the text on its way to the model. None shows it as it is."""
