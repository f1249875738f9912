"""One line of the report that `plainhook doctor` prints."""

import shutil
from typing import Self

import attrs
from attrs.validators import instance_of


@attrs.frozen
class Finding:
    """The result of one check. A finding with a `remedy` is a fault, and makes `doctor` exit 1."""

    topic: str = attrs.field(validator=instance_of(str))
    """One word for what was checked, usually the plugin's name."""
    text: str = attrs.field(validator=instance_of(str))
    """What was found, such as "git is at /usr/bin/git"."""
    remedy: str = attrs.field(default="", validator=instance_of(str))
    """What the user should do, worded to follow "To fix it, ", such as "install git"."""

    @classmethod
    def for_program(cls, topic: str, program: str) -> Self:
        """Check that `program`, a name on PATH or a path, can be run."""
        if path := shutil.which(program):
            return cls(topic, f"{program} is at {path}")
        return cls(topic, f"{program} was not found", f"install {program}, or put it on PATH")
