"""Follows a shell text's changes of folder, to tell where each command runs."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import attrs

from plainhook_suite._shared.shell import Script, SimpleCommand

_NOT_IN_SEQUENCE = re.compile(r"[()`]|\|\||(?<![&>])&(?![&>])|\b(?:if|for|while|until|case)\s")
_ELSEWHERE = {"ssh", "docker", "podman", "kubectl", "chroot", "tmux", "find"}
_ONLY_LOOKS = re.compile(
    r"(?:cd|pwd|ls|echo|cat|true|git (?:-C \S+ )?(?:fetch|status|log|diff|show|rev-parse))(?: .*)?"
)
# Steps whose effect is known, if the next command runs only when they succeed.
_STEPS = {
    "stashed": r"git stash(?: push)?(?: -[uq]| --include-untracked)*(?: -m [^-]+)?",
    "backed up": r"git branch \w[\w./-]*",
    "switched": r"git (?:checkout|switch) \w[\w./-]*",
}
_MAX_FOLDERS = 8


@attrs.frozen
class CommandPlace:
    """Where a command will run, and how much of the repository's state then is known now."""

    folders: tuple[Path, ...] = ()
    """Where the command may run. None at all if that is not known."""
    is_current: bool = False
    """Whether the repository will be as it is now, and the command's words as they are written."""
    done: frozenset[str] = frozenset()
    """What earlier commands are known to have done, by the names in `_STEPS`."""

    def within(self, folder: str) -> "CommandPlace":
        """The place after `cd folder`. It is unknown for `cd $DIR` or `cd -`."""
        if re.search(r"[$`*?]|^-", folder):
            return CommandPlace()
        path = os.path.expanduser(folder)  # noqa: PTH111 (it never raises)
        folders = tuple(each / path for each in self.folders)
        return CommandPlace(folders, self.is_current and not self.done)


def with_places(
    text: str, script: Script, start: CommandPlace
) -> Iterator[tuple[SimpleCommand, CommandPlace]]:
    """Each command with its place: in `cd web && git clean -f`, git runs in `web`."""
    here, in_sequence = start, not _NOT_IN_SEQUENCE.search(text)
    for command in script.commands:
        if _ELSEWHERE.intersection(command.wrappers) or "GIT_" in " ".join(command.assignments):
            yield command, CommandPlace()
        else:
            is_plain = command.literal and not command.wrappers and in_sequence and script.parsed
            yield command, attrs.evolve(here, is_current=here.is_current and is_plain)
        if command.program in ("cd", "pushd", "popd"):
            there = here.within(command.words[1] if len(command.words) == 2 else "-")
            # In a branch or a subshell, the change may not hold for what follows.
            earlier = here.folders if there.folders and not in_sequence else ()
            here = attrs.evolve(there, folders=(*there.folders, *earlier)[:_MAX_FOLDERS])
        files = {each.target for each in command.redirects if each.operator != ">&"}
        writes = bool(files - {"/dev/null"})
        line = " ".join(command.words)
        steps = {name for name, step in _STEPS.items() if re.fullmatch(step, line)}
        if steps and not writes and not re.search(r"[;|\n]", text.strip()):
            here = attrs.evolve(here, done=here.done | steps)
        elif writes or not _ONLY_LOOKS.fullmatch(line):
            here = attrs.evolve(here, is_current=False)
