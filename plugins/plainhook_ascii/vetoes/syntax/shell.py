"""What a string is for in a shell command, told from the outline that `string_usage` describes."""

from plainhook_ascii.vetoes.syntax import word_lists
from plainhook_ascii.vetoes.syntax.rules import prefix, regex
from plainhook_ascii.vetoes.syntax.string_usage import (
    COMMAND,
    DATA,
    PRINTED,
    TEXT,
    StringUsage,
    Surroundings,
    usage_of_name,
)

_EARLIER_COMMANDS = r"(?s:.*)(?:[\n;|(`{]|(?<!>)&)"
# What may come before a program's name: `if ! sudo LANG=C `.
_PREFIXES = r"(?:[\s@+!-]+|(?:if|then|elif|else|while|until|do|time|sudo|command)\s|\w+=\S*\s)*+"
_LOGS = rf"(?i)printf|(?:\w+_)?{word_lists.PRINTING_PROGRAMS}(?:_\w+)?"  # also `log_step`
_PASSED_ON = r"(?<!\|)\|(?!\|)|>(?!&|\s*/dev/(?:std|tty|null))"  # `| sort`, `> out`; not `>&2`
_TO_SOURCE = r"(?:>|\btee(?: -a)? ) *[^\s<>]*\.(?!(?:txt|md|rst|log)\b)\w+(?!\S)"  # `> app.py`
_OPTION = r"\A-"  # A word that gains a leading hyphen becomes an option.


def in_shell(around: Surroundings) -> StringUsage:
    """A string's usage by the program that gets it: `echo` prints, `grep` reads, `ssh` runs."""
    before = _flattened(around.before)
    in_substitution = any(frame.endswith(("$(", "<(")) for frame in around.frames)
    is_captured = in_substitution or before.count("`") % 2 == 1
    if around.opener == "<<":
        return _in_heredoc(before.rstrip().rpartition("\n")[2], is_captured)

    command = before.removeprefix(prefix(_EARLIER_COMMANDS, before))
    words = command.removeprefix(prefix(_PREFIXES, command)).split()
    in_array = bool(around.frames) and around.frames[0].endswith("=(")
    if not words or command.rstrip().endswith((">", "<", " =", "==", "!=", "=~")):
        return TEXT if in_array else DATA
    # A case label comes before its command, on the same line.
    program = next((word for word in words if not word.endswith(")")), "").rpartition("/")[2]
    if regex(_LOGS).fullmatch(program):
        rest = prefix(r"(?:>&|[^\n;&])*", _flattened(around.after))
        is_reused = is_captured or "-v" in words or regex(_PASSED_ON).search(command + rest)
        return StringUsage(
            "text" if is_reused else "printed", _OPTION if words[-1] == "printf" else ""
        )
    if regex(word_lists.READING_PROGRAMS).fullmatch(program):
        return DATA
    if regex(word_lists.RUNNING_PROGRAMS).fullmatch(program):
        return COMMAND
    if command.endswith("="):  # `LOG_FILE="..."`
        return usage_of_name(words[-1]) or TEXT
    if words[-1].startswith("--"):  # `--output-dir "..."`
        return usage_of_name(words[-1]) or StringUsage("text", _OPTION)
    return TEXT if in_array else StringUsage("text", _OPTION)


def _in_heredoc(command: str, is_captured: bool) -> StringUsage:
    """`cat <<E` prints its body, `cat > notes.txt <<E` stores text, and `python <<E` reads data."""
    copies_it = regex(r"\b(?:cat|tee|read)\b").search(command)
    if not copies_it or regex(rf"\|(?! *tee)|{_TO_SOURCE}").search(command):
        return DATA
    is_stored = is_captured or regex(rf"{_PASSED_ON}|\btee|\bread").search(command)
    return TEXT if is_stored else PRINTED


def _flattened(outline: str) -> str:
    """With continued lines joined, and without the commands nested in finished words."""
    outline, found = regex(r"\\\r?\n").sub(" ", outline), 1
    while found:
        outline, found = regex(r"\([^()]*\)|`[^`\n]*`").subn("", outline)
    return outline
