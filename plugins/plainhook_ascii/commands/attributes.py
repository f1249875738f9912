"""The files that a repository's `.gitattributes` puts out of reach, and those that git filters."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import attrs

from plainhook.files import repository_top
from plainhook_ascii.commands import git

_ON = ("set", "true")
_OFF_LIMITS = {
    # What is shown to the user: the attribute, and those of its values that mean "hands off".
    "binary": ("binary", _ON),
    "-text": ("text", ("unset",)),
    "-diff": ("diff", ("unset",)),
    "filter=lfs": ("filter", ("lfs",)),
    "linguist-generated": ("linguist-generated", _ON),
    "linguist-vendored": ("linguist-vendored", _ON),
}
# These say only how git treats line ends and shows changes. Many projects have `* -text`.
_HINTS = ("-text", "-diff")
_ENCODING = "working-tree-encoding"
_NAMES = [*(name for name, _ in _OFF_LIMITS.values()), _ENCODING]


@attrs.frozen
class Attributes:
    """One file's git attributes: `set`, `unset` or a value, for those that are specified."""

    values: Mapping[str, str] = attrs.field(factory=dict)

    def off_limits(self, *, strict: bool = False) -> str | None:
        """The attribute that forbids changing the file, such as `binary`, if there is one.

        A mere hint does not excuse a file that must be ASCII, which `strict` says.
        """
        for shown, (name, forbidding) in _OFF_LIMITS.items():
            if self.values.get(name) in forbidding and not (strict and shown in _HINTS):
                return shown
        encoding = self.values.get(_ENCODING, "unset")
        if encoding.lower() not in ("unset", "", "utf-8", "utf8"):
            return f"{_ENCODING}={encoding}"
        return None

    @property
    def filtered(self) -> bool:
        """Whether a clean and a smudge filter stand between the working file and git's copy."""
        return self.values.get("filter", "unset") != "unset"


def look_up(files: Iterable[Path]) -> dict[Path, Attributes]:
    """Each file's attributes, from one run of git for each repository."""
    found = dict.fromkeys(files, Attributes())
    top_of = cache(lambda folder: repository_top(Path(folder)))
    by_repository: dict[Path, dict[str, Path]] = defaultdict(dict)
    for file in found:
        top = top_of(os.path.dirname(file))  # noqa: PTH120 - pathlib is slow
        # A pattern such as `*` is not meant for a commit message, which lies in `.git`.
        if top and ".git" not in file.parts[len(top.parts) :]:
            by_repository[top]["/".join(file.parts[len(top.parts) :])] = file
    for top, by_name in by_repository.items():
        for name, values in git.attributes(top, by_name, _NAMES).items():
            found[by_name[name]] = Attributes(values)
    return found
