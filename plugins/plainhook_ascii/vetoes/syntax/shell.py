"""What a string is for in a shell command, told from the same outline as in `roles`."""

from plainhook_ascii.vetoes.syntax.rules import regex
from plainhook_ascii.vetoes.syntax.string_usage import (
    COMMAND,
    DATA,
    PRINTED,
    TEXT,
    Role,
    Site,
    role_of_name,
)

_START = r"(?s:.*)(?:[\n;|(`{]|(?<!>)&)"
_PREFIXES = r"(?:[\s@+!-]+|(?:if|then|elif|else|while|until|do|time|sudo|command)\s|\w+=\S*\s)*+"
_READS = (
    r"\[\[?|test|case|[ef]?grep|rg|sed|g?awk|jq|yq|tr|cut|find|expr|date|cd|pushd|ls|cp|mv|rm|ln|cat"
    r"|tee|touch|mkdir|rmdir|chmod|chown|stat|tar|zip|unzip|rsync|head|tail|wc|diff|source|\.|open"
    r"|python[\d.]*|node|perl|ruby|psql|mysql|sqlite3"
)
_RUNS = r"(?:ba|z|da|k)?sh|eval|ssh|su|trap|alias|watch|xargs"
_LOGS = r"(?i)(?:\w+_)?(?:echo|log|print|say|die|info|warn(?:ing)?|error|fail|success)(?:_\w+)?"
_PASSED_ON = r"(?<!\|)\|(?!\|)|>(?!&|\s*/dev/(?:std|tty|null))"
_TO_SOURCE = r"(?:>|\btee(?: -a)? ) *[^\s<>]*\.(?!(?:txt|md|rst|log)\b)\w+(?!\S)"
_OPTION = r"\A-"


def in_shell(site: Site) -> Role:
    before = _flattened(site.before)
    after = regex(r"(?:>&|[^\n;&])*").match(_flattened(site.after))[0]  # type: ignore[index]
    captured = any(frame.endswith(("$(", "<(")) for frame in site.frames) or before.count("`") % 2
    if site.opener == "<<":
        line = before.rstrip().rpartition("\n")[2]
        if not regex(r"\b(?:cat|tee|read)\b").search(line) or regex(r"\|(?! *tee)").search(line):
            return DATA
        if regex(_TO_SOURCE).search(line):
            return DATA
        return TEXT if captured or regex(rf"{_PASSED_ON}|\btee|\bread").search(line) else PRINTED

    start = regex(_START).match(before)
    command = before[start.end() if start else 0 :]
    words = regex(_PREFIXES).sub("", command, count=1).split()
    if not words or command.rstrip().endswith((">", "<", " =", "==", "!=", "=~")):
        is_item = site.frames and site.frames[0].endswith("=(")
        return TEXT if is_item else DATA
    # A case label comes before its command, on the same line.
    program = next((word for word in words if not word.endswith(")")), "").rpartition("/")[2]
    if regex(_LOGS).fullmatch(program) or program == "printf":
        printed = not (captured or "-v" in words or regex(_PASSED_ON).search(command + after))
        tokens = _OPTION if words[-1] == "printf" else ""
        return Role("printed" if printed else "text", tokens)
    if regex(_READS).fullmatch(program):
        return DATA
    if regex(_RUNS).fullmatch(program):
        return COMMAND
    if command.endswith("=") or words[-1].startswith("--"):
        return role_of_name(words[-1]) or (TEXT if command.endswith("=") else Role("text", _OPTION))
    return TEXT if site.frames and site.frames[0].endswith("=(") else Role("text", _OPTION)


def _flattened(outline: str) -> str:
    """With continued lines joined, and without the commands nested in finished words."""
    outline, found = regex(r"\\\r?\n").sub(" ", outline), 1
    while found:
        outline, found = regex(r"\([^()]*\)|`[^`\n]*`").subn("", outline)
    return outline
