"""What plugins add to an agent host's terminal UI."""

from collections.abc import Callable, Mapping, Sequence

import attrs
from attrs.validators import deep_iterable, instance_of, matches_re

_NAME = matches_re(r"[^\s/]\S*")


@attrs.frozen
class View:
    """A slash command that answers the user at once. The model hears nothing of it."""

    name: str = attrs.field(validator=_NAME)
    title: str = attrs.field(validator=instance_of(str))
    show: "Callable[[], str | Sequence[View]]"
    """Returns a short text, or views to choose from. It is called again once one is chosen."""
    aliases: Sequence[str] = attrs.field(
        default=(), validator=deep_iterable(_NAME, instance_of((list, tuple))), kw_only=True
    )


@attrs.frozen
class Sprite:
    """A drawing, of three lines at most, that floats over the right end of the prompt."""

    poses: Mapping[str, Sequence[str]]
    """The frames of each pose, shown for half a second each. Only `idle` is required.

    `idle`, `busy`, `permission`, `question` and `sleep` repeat while they hold. `done`, `error`
    and a pose that is named after a view play once.
    """
    color: str = attrs.field(
        default="#999999", validator=matches_re("#[0-9a-fA-F]{6}"), kw_only=True
    )
    min_columns: int = attrs.field(default=100, kw_only=True)
    """It is hidden in a narrower terminal."""
    sleep_seconds: float = attrs.field(default=120, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if "idle" not in self.poses:
            raise ValueError("a sprite needs an 'idle' pose")
        for pose, frames in self.poses.items():
            if isinstance(frames, str) or not frames or any(f.count("\n") > 2 for f in frames):
                raise ValueError(f"the pose {pose!r} must be a list of frames of 1 to 3 lines")
