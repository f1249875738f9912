"""Refuses text that may reach a message by a way in which it cannot be substituted.

An example is `body=$(echo "text" | fold); gh pr create --body "$body"`. Nothing happens unless a
plugin such as `asciiOnly` refuses what is left of a review.
"""

from collections.abc import Iterable, Iterator
from pathlib import PurePath

from plainhook import Context, FileChange, Refused, WriteRefused
from plainhook_ascii.writes.shell.command import Command
from plainhook_ascii.writes.shell.messages import PROGRAMS, Message, seems_to_post
from plainhook_ascii.writes.shell.script import Script
from plainhook_ascii.writes.shell.words import Expansion, Literal, Piece, Word

_ADVICE = (
    "[plainhook] This call was not run. It posts a message, and this text may get into it by a way"
    " in which it cannot be converted. Reword the text in ASCII, or give it straight to git, gh or"
    " glab, as in --body '...' or --body-file - <<'EOF'. If it is no part of the message, post the"
    " message in a call of its own."
)
# Their arguments are patterns and names, which only select text that is already there.
_SEARCHES = ("grep", "egrep", "fgrep", "rg", "ag", "find", "fd", "ls", "cd", "test", "[", "[[")
_SETS_VARIABLES = (
    *("read", "mapfile", "readarray", "export", "declare", "local", "typeset", "readonly"),
    *("set", "for", "eval"),
)


def refuse_non_ascii(context: Context, texts: Iterable[str]) -> None:
    """Raise `Refused` if the texts have a character that a review would not let through."""
    path = context.root / "message.md"
    text = "\n".join(each for each in texts if not each.isascii())
    if text and context.for_file(path).reviews_leftovers:
        try:
            context.review(FileChange(path, "", text, substitute=False))
        except WriteRefused as refusal:
            raise Refused("\n".join([_ADVICE, *refusal.places])) from None


def unreviewed_texts(script: Script, messages: list[Message], reviewed: set[Literal]) -> list[str]:
    """The text that is in a message, or may get into one, and is not among the `reviewed`."""
    words = [Word(message.pieces) for message in messages]
    for inner in script.scripts():
        unreadable = (each.script_word for each in inner.commands if each not in inner.inner)
        words += [word for word in unreadable if word and seems_to_post(word.value)]
    if any(_may_hide_text(piece) for word in words for piece in word.pieces):
        words += _possible_sources(script, messages, is_captured=False)
    texts, listed = [], set(reviewed)
    for word in words:
        literals = [each for each in word.pieces if isinstance(each, Literal)]
        texts.append("".join(each.value for each in literals if each not in listed))
        texts += [each.unread for each in word.pieces if isinstance(each, Expansion)]
        listed.update(literals)
    return texts


def _may_hide_text(piece: Piece) -> bool:
    return isinstance(piece, Expansion) and piece.may_hide_text


def _possible_sources(script: Script, messages: list[Message], is_captured: bool) -> Iterator[Word]:
    """The words whose text may end up in a variable, a file or a message's standard input."""
    files = {PurePath(message.file).name for message in messages} - {""}
    posting = {message.command for message in messages}
    piped_on: set[Command | None] = set()
    for command in reversed(script.commands):
        is_kept = is_captured or script.has_indirect_output or command in piped_on
        is_kept = is_kept or _keeps_its_text(command, files)
        if is_kept or command in posting or command in script.inner:
            piped_on.add(command.piped_from)
        words = [*command.words, *filter(None, [command.here_text])]
        if inner := script.inner.get(command):
            yield from _possible_sources(inner, messages, is_kept)
            own = command.script_word
            yield from (word for word in words if own and word.pieces[:1] != own.pieces[:1])
        elif is_kept and command.program not in (*_SEARCHES, *PROGRAMS):
            yield from words


def _keeps_its_text(command: Command, message_files: set[str]) -> bool:
    """False for a command that only prints to the terminal, or works on other files."""
    values = [word.value for word in command.arguments]
    if command.is_substituted or not values or command.program in _SETS_VARIABLES:
        return True
    if command.output and command.output[0] != ">&":
        return not command.output[1].value.startswith("/dev/")
    if command.program in ("echo", "printf"):
        return values[:2] == ["printf", "-v"]
    if command.program == "tee":
        return any(not value.startswith(("-", "/dev/")) for value in values[1:])
    return any(name in value for name in message_files for value in values)
