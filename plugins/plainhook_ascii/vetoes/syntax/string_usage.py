"""What a string is for, told from the code around it.

That code is an outline of the file, with no comments and with each string cut down to `""`, or to
`"word"` if it is one word. Languages spell keys, comparisons and calls so much alike that one set
of patterns serves them all, and no question costs a walk up the tree.
"""

from functools import lru_cache
from typing import Literal, NamedTuple

from plainhook_ascii.vetoes.syntax.rules import either, regex


class Site(NamedTuple):
    before: str
    after: str
    frames: list[str]
    """The outline up to and with each open bracket, innermost first."""
    opener: str
    """The opening delimiter: empty for a bare value, `<<` for a heredoc."""


class Role(NamedTuple):
    use: Literal["data", "command", "text", "printed", "doc"]
    tokens: str = ""
    """What would change the structure around the string."""


DATA, COMMAND, TEXT = Role("data"), Role("command"), Role("text")
PRINTED, DOC = Role("printed"), Role("doc")

# The last word of a variable, key or template tag.
_DATA_NAME = (
    r"pattern|regexp?|re|rx|glob|match|matcher|selector|path|file|filename|dir|directory|folder|cwd"
    r"|ur[il]|href|src|id|sql|query|gql|graphql|sep|separator|delim|delimiter|sentinel|char|charset"
    r"|alphabet|password|secret|token|family|expected|enum|include|exclude|ref|class|classname"
    r"|if|expr|expression"
)
_COMMAND_NAME = r"cmd|command|run|script|sh|bash|shell|exec|entrypoint|argv"

# What is called, in lower case, with dots between its parts and no underscores.
_PRINTS = either(
    r"(?:^|\.)(?:e?print(?:ln|f)?|pprint|puts|s?echo|putstr(?:ln)?|perror|nslog|alert|panicf?|die)$",
    r"(?:^|\.)(?:log\w*|warn(?:ing)?|error|info|debug|trace|fatal|critical|success)(?:f|ln)?$",
    r"(?:error|exception|warning)$",
    r"(?:^|\.)(?:abort|bail|anyhow|todo|unreachable|unimplemented|revert|raise|throw|fail)$",
    r"(?:console|log|logger|logging)\.\w+$|(?:stdout|stderr|console\.\w+)\.write\w*$",
    r"^(?:errors\.new|sys\.exit)$",
)
_RUNS = either(
    r"(?:^|\.)(?:system|popen|exec(?:sync|file\w*|[lv]p?e?)?|spawn\w*|shellexec|passthru|sh|cmd)$",
    r"subprocess\.|shlex\.|os\.execute$|exec\.command|process(?:builder|\.start|\.run)$",
    r"(?:^|\.)(?:check(?:call|output)|command\.new|args?)$",
)
_READS = either(
    r"(?:^|\.)(?:re|regexp?|pattern|path|paths|filepath|fs|files?|shutil|strings|bytes|os)\.\w+$",
    r"(?:regexp?|regularexpression)$|(?:^|\.)(?:preg|assert\w*(?:eq|ne$|in$|match|regex|is$))",
    r"(?:^|\.)(?:compile|(?:full|g)?match(?:es|all|er)?|search|g?subn?|scan|regcomp|fnmatch|glob)$",
    r"(?:^|\.)(?:str)?(?:replace\w*|r?split\w*|r?partition|explode|[lr]?strip\w*|trim\w*|join)$",
    r"(?:^|\.)(?:(?:starts?|ends?)with|(?:has|remove)(?:prefix|suffix|key)|includes?|contains\w*)$",
    r"(?:^|\.)(?:r?find(?:all|iter)?|r?index|(?:last)?indexof|count|equals?\w*|eq|compare\w*)$",
    r"(?:^|\.)(?:strn?(?:case)?cmp|memcmp|strstr|strpos|strtok|[sf]?scanf|\w+equal|inarray)$",
    r"\.(?:to(?:be|contain|match|throw|have)\w*|test)$|(?:^|\.)(?:get|find|query)(?:all)?by\w+$",
    r"(?:^|\.)(?:f?open|path|file|url|fetch|import|load|eval|(?:read|include)(?:file|str)\w*)$",
    r"(?:^|\.)(?:execute\w*|query\w*|prepare\w*|str[fp]time|encode|sha\d+|md5|symbol(?:\.for)?)$",
    r"^$|^t$|\.t$|(?:^|\.)(?:tr|\w*gettext\w*|translate|nslocalizedstring)$",  # `_` has no letters
)
# As it is spelt: `_READS` would take these for a separator and a path.
_TAKES_TEXT = r'(?:""\.join|\b(?:file|path)\.write(?:_text|lines)?)\Z'
_LOOKS_UP = (
    r"(?:^|\.)(?:get|set|has|put|pop|delete|remove|insert|entry|require)"
    r"(?:attr|item|env|\w*default)?$"
)

_COMPARED = (
    r"(?:[=!]=|[=!]~|~=|/=|<>|-[ci]?(?:eq|ne|(?:not)?(?:match|like|contains)|replace|split)"
    r"|\b(?:case|when|is|eq|ne|import|from|require(?:_\w+)?|include(?:_once)?|export|LIKE|like))\Z"
)
_COMPARING = (
    r"\s*(?:[=!]=|[=!]~|~=|/=)"
    r"|[ \t]*(?:=(?!>)|\]\s*=(?!>)|-[ci]?(?:eq|ne)\b|(?:not )?in\b|to\b|eq\b|ne\b)"
    r"|\(|\.(?:[eE]quals|compareTo|includes|indexOf|contains|join|r\b|toRegex|encode)"
)
_LABEL = r'(?:\s*[,|]\s*"\w*")*[ \t]*(?:=>|->|:(?![:=]))'
_STATEMENT_PRINTS = either(
    r"\b(?:puts|print|printf|say|echo|warn|die|abort|raise|throw|error|fail|trace|putStr(?:Ln)?"
    r"|[Ll]ogger\.\w+|Write-(?:Host|Output|Warning|Error|Verbose))(?: [^\n;=|]*[,+.$>?:])?\Z",
    r"\b(?:cout|cerr|clog)\b[^;]*<<\Z",
    r"\bassert [^\n;]*[,:]\Z",
)
_STATEMENT_RUNS = r"\b(?:system|exec|sh|eval|Invoke-Expression|iex)\Z"
_TO_A_FILE = r"[^\n]*\bfile=(?!sys\.std)"


def in_code(site: Site) -> Role:
    before = site.before.rstrip()
    if _is_key(site, before):
        return DATA
    if role := _named(before):
        return role
    for frame in site.frames:
        if role := _in_bracket(frame, site, before):
            return role
        if frame.endswith("{"):
            break
    if regex(_STATEMENT_RUNS).search(before[-20:]):
        return COMMAND
    return PRINTED if regex(_STATEMENT_PRINTS).search(before) else TEXT


def in_python(site: Site) -> Role:
    """A string that is a whole statement is a docstring."""
    alone = not site.frames and regex(r"[ \t]*(?:[\r\n;]|\Z)").match(site.after)
    # A raw one on one line is a pattern, which is how parser generators are given their tokens.
    if alone and regex(r"""[uU]?["']+\Z|[rR]["']{3}""").match(site.opener):
        line = site.before.rpartition("\n")
        continued = line[0].rstrip("\r").endswith("\\")
        if regex(r"\s*(?:(?:async +)?(?:def|class) .*:\s*)?\Z").match(line[2]) and not continued:
            return DOC
    return in_code(site)


def in_elixir(site: Site) -> Role:
    return DOC if site.before.endswith(("@doc ", "@moduledoc ", "@typedoc ")) else in_code(site)


def in_hcl(site: Site) -> Role:
    is_label = regex(r'(?:[ \t]+"[\w-]*")*[ \t]*\{').match(site.after)
    return DATA if is_label else in_code(site)


def in_config(site: Site) -> Role:
    if regex(r"[ \t]*[:=.]").match(site.after):
        return DATA
    key = site.before[: max(site.before.rfind(":"), site.before.rfind("=")) + 1]
    frame = site.frames[0] if site.frames else ""
    outer = _named(frame[:-1].rstrip())
    return _named(key) or (outer if outer and (outer is COMMAND or frame[-1] == "[") else TEXT)


_YAML_MARKER = r"^(?:---|\.\.\.)(?!\S)"
_YAML_BLOCK = r"^[ \t]*\r?\n?"  # The first line that is not blank sets the indentation.
_YAML_PLAIN = either(
    r"\A\s*(?i:true|false|null|yes|no|on|off|[yn~=]|<<|[-+]?\.(?:inf|nan)|[-+.]?\d\S*|)\s*\Z",
    r"\A[ \t]*(?:[-?](?!\S)|[,\[\]#&*!|>@])",
    r":(?!\S)|(?<!\S)#",
    _YAML_MARKER,
)


def in_yaml(site: Site) -> Role:
    in_mapping = site.frames and site.frames[0].endswith("{")
    if site.before.endswith("? ") or (in_mapping and site.before.rstrip().endswith(("{", ","))):
        return DATA
    if site.opener:
        tokens = _YAML_BLOCK if site.opener[0] in "|>" else _YAML_MARKER
    else:
        tokens = either(_YAML_PLAIN, r"[,\[\]:?]" if site.frames else "")
    return Role(in_config(site).use, tokens)


@lru_cache(maxsize=4096)
def role_of_name(name: str) -> Role | None:
    """What the name of a variable, key or attribute says of its value, if anything."""
    words = [word.lower() for word in regex(r"[A-Z]?[a-z]+|[A-Z]+").findall(name)]
    if words[-1:] == ["name"]:  # As in `className`.
        words.pop()
    last = words[-1] if words else ""
    # Alone, `key` is as often a placeholder as a name.
    if regex(f"(?:{_DATA_NAME})s?").fullmatch(last) or (last == "key" and len(words) > 1):
        return DATA
    return COMMAND if regex(f"(?:{_COMMAND_NAME})s?").fullmatch(last) else None


def _is_key(site: Site, before: str) -> bool:
    """Whether the string is a key or a case label, or is compared or imported."""
    if _compares(before) or regex(_COMPARING).match(site.after):
        return True
    if _in_compound_key(site):
        return True
    if not before or before[-1] in "{[(,;|" or "\n" in site.before[len(before) :]:
        is_value = before.endswith(("?", "=>", "->", "+", "="))
        listed = before.endswith(('",', '" |')) and regex(r'\b(?:case|when) [\w",| ]*\Z').search(
            before
        )
        return bool(listed or (not is_value and regex(_LABEL).match(site.after)))
    return False


def _in_compound_key(site: Site) -> bool:
    """As in Python's `{("a", 1): x}` and JavaScript's `{["a"]: x}`."""
    if len(site.frames) < 2 or not site.frames[1].endswith("{"):
        return False
    starts_entry = site.frames[0][:-1].rstrip().endswith(("{", ","))
    return starts_entry and bool(regex(r"[^()\[\]{}\n]*[)\]] *:").match(site.after))


def _compares(before: str) -> bool:
    if before.endswith(" in"):
        return not regex(r"\bfor [\w, ()]+\Z").search(before)
    return bool(regex(_COMPARED).search(before[-14:]))


def _named(before: str) -> Role | None:
    """The role given by a name that the string is assigned to or tagged with."""
    # Matched backwards: an operator, perhaps a type, then the name.
    name = regex(r'(?:(?:>?=[:+]?|:)\s*(?:[\w&\[\]]+ ?:)?(?:\]\d*\[)?"?)?([\w-]+)').match(
        before[:-65:-1]
    )
    return role_of_name(name[1][::-1]) if name else None


def _in_bracket(frame: str, site: Site, before: str) -> Role | None:
    """The role given by an open bracket, or None if it passes its text on."""
    bracket, head = frame[-1], frame[:-1]
    callee = regex(r"[\w.:>$@?!-]*").match(head[::-1])[0][::-1]  # type: ignore[index]
    if bracket == "[" and (callee[-1:] not in "!:>" or head.endswith((")", "]", "?."))):
        return DATA
    if bracket == "(" and regex(_TAKES_TEXT).search(head[-20:]):
        return None
    if bracket == "(" and regex(r"\w[!?]?\Z").search(callee[-2:]):
        role = _role_of_callee(callee, before.endswith("("))
        if role is TEXT and regex(r"(?i)regex \w+\Z").search(head):
            return DATA
        if role is TEXT and regex(r"\b(?:raise|throw(?: new)?) [\w.:]+\Z").search(head):
            return PRINTED
        if role is TEXT and regex(r"(?i)printf?(?:ln)?\((?:os\.)?std(?:err|out),\Z").search(before):
            return PRINTED
        return TEXT if role is PRINTED and regex(_TO_A_FILE).match(site.after) else role
    head = head.rstrip()
    if _compares(head):
        return DATA
    if bracket == "{":
        return _named(head) if head.endswith(("=", ":")) else None
    return _named(head) or (_role_of_spaced_call(head) if bracket == "(" else None)


def _role_of_spaced_call(head: str) -> Role | None:
    """As in `printf ("...")`, where the word may just as well be `return`."""
    word = regex(r"[\w.]*").match(head[::-1])[0][::-1]  # type: ignore[index]
    role = _role_of_callee(word, first=True) if word else TEXT
    return None if role is TEXT else role


@lru_cache(maxsize=4096)
def _role_of_callee(callee: str, first: bool) -> Role:
    name = ".".join(regex(r"\w+").findall(callee.lower())).replace("_", "")
    name = f".{name}" if callee.startswith(".") else name
    if regex(_PRINTS).search(name):
        return PRINTED
    if regex(_RUNS).search(name):
        return COMMAND
    if regex(_READS).search(name) or (first and regex(_LOOKS_UP).search(name)):
        return DATA
    return TEXT
