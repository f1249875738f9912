"""How a plugin says which events it can act on."""

import re
from typing import Literal, get_args

import attrs
from attrs.validators import in_, instance_of

Condition = Literal["always", "non-ASCII text", "non-ASCII file", "notes"]


def _compiles(_: object, __: object, pattern: str) -> None:
    re.compile(pattern)


@attrs.frozen
class Trigger:
    """Events of one hook that a plugin can act on: those for which every field holds."""

    hook: str
    """The name of the hookspec, such as `tool_execute_before`."""
    when: Condition = attrs.field(default="always", validator=in_(get_args(Condition)))
    """What the event must have.

    `non-ASCII text` is such a character anywhere in the event, or any text at all while a pass may
    match ASCII. `non-ASCII file` is an argument that names a file with such a byte. `notes` are
    those of the call's before hooks.
    """
    tools: tuple[str, ...] = attrs.field(default=(), kw_only=True, validator=instance_of(tuple))
    """The only tools, by the names that hooks see. Empty means all."""
    other_than: tuple[str, ...] = attrs.field(
        default=(), kw_only=True, validator=instance_of(tuple)
    )
    """The tools that do not count."""
    containing: str = attrs.field(default="", kw_only=True, validator=instance_of(str))
    """Text that must occur in the event."""
    pattern: str = attrs.field(default="", kw_only=True, validator=_compiles)
    """A regular expression that must match in the event. It is tried only after `containing`."""
